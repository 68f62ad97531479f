"""Integrated Gradients, through Captum, from a baseline of padding tokens.

Captum integrates over one gate per token, which moves its embedding from padding to the word.
By the chain rule that equals the embedding's attribution summed over its dimensions, and it
needs a number per token in memory instead of a vector.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from sidu_core.explainers.interface import Attribution, Explainer, Options
from sidu_core.explanation import Prediction
from sidu_core.models.settings import pools_linearly
from sidu_core.text.ranges import Floats

if TYPE_CHECKING:
    from torch import Tensor

    from sidu_core.models.gradients import Part
    from sidu_core.models.scorer import Scorer

_TOLERATED_SHARE = 0.05
_TOLERATED_LOG_ODDS = 0.01


class GradientOptions(Options):
    steps: int = Field(
        default=50,
        ge=2,
        le=2000,
        title="Steps",
        description="Points on the way from an empty text to the real one. More are more exact.",
    )


def _integrate(part: Part, steps: int, watch: Callable[[Floats, int], None]) -> Floats:
    """`watch` is given the sum of the gradients so far, and how many they are."""
    import torch
    from captum.attr import IntegratedGradients

    total, done = np.zeros(part.tokens.stop - part.tokens.start), 0

    def tangent(gates: Tensor) -> Tensor:
        """Captum wants only the gradient, which the scorer finds within its memory."""
        nonlocal total, done
        slopes = part.slopes(gates.detach().numpy())
        total, done = total + slopes.sum(axis=0), done + len(slopes)
        watch(total, done)
        return (gates * torch.from_numpy(slopes)).sum(dim=1)

    values = IntegratedGradients(tangent).attribute(
        torch.ones(1, len(total), dtype=torch.float64),
        baselines=0.0,
        n_steps=steps,
        internal_batch_size=part.points_at_once(),
    )
    scores: Floats = values[0].detach().numpy()
    return scores


def _run(scorer: Scorer, label: int, options: GradientOptions, _seed: int) -> Attribution:
    ranges = scorer.document.tokens.ranges
    scores = np.zeros(len(ranges))
    parts = scorer.gradient_parts(label)
    scorer.expect(options.steps * parts[0].runs_per_point + 1)
    difference = float(scorer.head.log_odds(scorer.unmasked_logits(), label))

    def watch(total: Floats, steps: int) -> None:
        if len(parts) == 1 and steps < options.steps:
            scorer.progress.show(
                ranges, total / options.steps, f"{steps} of {options.steps} steps."
            )

    for done, part in enumerate(parts, 1):
        scores[part.tokens] = _integrate(part, options.steps, watch)
        difference -= float(part.log_odds(np.zeros_like(scores[None, part.tokens]))[0])
        if done < len(parts):
            scorer.progress.show(ranges, scores, f"{done:,} of {len(parts):,} windows.")
    error = float(scores.sum()) - difference
    warnings: tuple[str, ...] = ()
    if abs(error) > max(_TOLERATED_SHARE * abs(difference), _TOLERATED_LOG_ODDS):
        warnings = (
            f"Not converged: the scores add up to {scores.sum():.2f} where they should reach "
            f"{difference:.2f} (completeness error {error:+.2f}). Raise the steps.",
        )
    diagnostics = {"completeness_error": error, "log_odds_difference": difference}
    return Attribution(ranges, scores, warnings, diagnostics)


def _passes(options: GradientOptions, prediction: Prediction) -> float:
    labels, windows = len(prediction.probabilities), prediction.window_count
    pooling, multi_label = prediction.pooling, prediction.multi_label
    if windows == 1 or pools_linearly(pooling, labels, multi_label=multi_label):
        return 2 * options.steps + 1
    with_a_say = windows if pooling != "max" else 1 if multi_label else labels
    return options.steps * (1 + 2 * min(with_a_say / windows, 1)) + 1


INTEGRATED_GRADIENTS = Explainer(
    name="ig",
    title="Integrated Gradients",
    summary="Fades the text in from blanks and adds up how much each word moves the decision "
    "on the way.",
    version=1,
    options=GradientOptions,
    quick={"steps": 12},
    signed=True,
    additive=True,
    passes=_passes,
    run=_run,
)
