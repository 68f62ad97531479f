"""Options and helpers that are shared by the explainers that remove text."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from sidu_core.explainers.interface import Attribution, Options

if TYPE_CHECKING:
    from sidu_core.models.features import Features
    from sidu_core.models.scorer import Scorer

_PREVIEW_DIVISORS = (32, 8, 4, 2)
_SMALLEST_ATTEMPT = 10


class MaskingOptions(Options):
    masking: Literal["attention", "zeroing"] = Field(
        default="attention",
        title="Masking",
        description="How a token is removed. Attention: no other token may look at it. "
        "Zeroing: its word embedding becomes zero and its position stays.",
    )

    def cost_of_mask(self, share_kept: float) -> float:
        """In plain passes. Suppressed tokens are left out of the computation; zeroed ones not."""
        return share_kept if self.masking == "attention" else 1.0


class FeatureOptions(MaskingOptions):
    unit: Literal["word", "sentence"] = Field(
        default="word",
        title="Unit",
        description="What is removed, and so scored, as one piece. Sentences need fewer runs.",
    )


def choose_features(scorer: Scorer, options: FeatureOptions) -> tuple[Features, tuple[str, ...]]:
    """The features to remove, and a warning if they are not the ones asked for."""
    features = scorer.document.features(options.unit)
    if options.unit == "sentence" and len(features) == 1:
        warning = "The text is a single sentence, so its words were scored instead."
        return scorer.document.features("word"), (warning,)
    return features, ()


def refine(
    scorer: Scorer, budget: int, noun: str, attempt: Callable[[int], Attribution]
) -> Attribution:
    """Make an attempt with the whole budget, after smaller ones if someone is watching.

    A smaller attempt's masks come first in the larger ones too, so the model runs no more often.
    """
    smaller = [budget // divisor for divisor in _PREVIEW_DIVISORS if scorer.progress.is_watched]
    for size in filter(lambda size: size >= _SMALLEST_ATTEMPT, smaller):
        scorer.expect(budget)
        early = attempt(size)
        scorer.progress.show(early.ranges, early.scores, f"From {size:,} of {budget:,} {noun}.")
    scorer.expect(budget)
    return attempt(budget)


def sample_warnings(samples: int, features: Features) -> tuple[str, ...]:
    if samples >= len(features):
        return ()
    return (
        f"{samples:,} samples are too few to tell {len(features):,} pieces of text apart; "
        "expect noise. Raise the samples or score sentences.",
    )
