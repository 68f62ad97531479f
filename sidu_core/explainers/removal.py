"""What the explainers that remove text have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from sidu_core.explainers.contract import Options

if TYPE_CHECKING:
    from sidu_core.models.reading import Features
    from sidu_core.models.scorer import Scorer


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


def sample_warnings(samples: int, features: Features) -> tuple[str, ...]:
    if samples >= len(features):
        return ()
    return (
        f"{samples:,} samples are too few to tell {len(features):,} pieces of text apart; "
        "expect noise. Raise the samples or score sentences.",
    )
