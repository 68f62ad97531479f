"""Integrated Gradients, through Captum, from a baseline of padding tokens.

Captum integrates over one gate per token, which moves its embedding from padding to the word.
By the chain rule that equals the embedding's attribution summed over its dimensions, and it
needs a number per token in memory instead of a vector.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from sidu_core.explainers.contract import Attribution, Explainer, Options
from sidu_core.explanation import Prediction

if TYPE_CHECKING:
    from torch import Tensor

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


def _integrate(scorer: Scorer, part: list[slice], label: int, steps: int, batch: int) -> Tensor:
    from captum.attr import IntegratedGradients

    log_odds = partial(scorer.gated_log_odds, part=part, label=label)
    gates = _gates(scorer, part, 1.0)
    values: Tensor = IntegratedGradients(log_odds).attribute(
        gates, baselines=0.0, n_steps=steps, internal_batch_size=batch
    )
    return values[0].detach().cpu()


def _gates(scorer: Scorer, part: list[slice], value: float) -> Tensor:
    import torch

    return torch.full((1, part[-1].stop - part[0].start), value, device=scorer.device)


def _run(scorer: Scorer, label: int, options: GradientOptions, _seed: int) -> Attribution:
    scorer.expect(options.steps + 1)
    pieces = []
    difference = float(scorer.head.log_odds(scorer.unmasked_logits(), label))
    for part in scorer.gradient_parts():
        integrate = partial(_integrate, scorer, part, label, options.steps)
        pieces.append(scorer.with_gradient_batches(part, integrate).numpy())
        difference -= float(scorer.gated_log_odds(_gates(scorer, part, 0.0), part, label))
    scores = np.concatenate(pieces).astype(np.float64)
    error = float(scores.sum()) - difference
    warnings: tuple[str, ...] = ()
    if abs(error) > max(_TOLERATED_SHARE * abs(difference), _TOLERATED_LOG_ODDS):
        warnings = (
            f"Not converged: the scores add up to {scores.sum():.2f} where they should reach "
            f"{difference:.2f} (completeness error {error:+.2f}). Raise the steps.",
        )
    diagnostics = {"completeness_error": error, "log_odds_difference": difference}
    return Attribution(scorer.document.tokens.ranges, scores, warnings, diagnostics)


def _passes(options: GradientOptions, prediction: Prediction) -> float:
    together = prediction.pooling != "mean" or len(prediction.probabilities) > 2
    return options.steps * (3.2 if together and prediction.window_count > 1 else 2.2) + 1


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
