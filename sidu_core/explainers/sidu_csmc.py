"""SIDU with cosine similarity mask crafting."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sidu_core.explainers import sidu
from sidu_core.explainers.interface import Attribution, Explainer
from sidu_core.text.ranges import Floats

if TYPE_CHECKING:
    from sidu_core.models.scorer import Scorer


def thresholds(similarities: Floats, masks: int | None) -> Floats:
    """From the highest similarity, which keeps one token, to the lowest, which keeps all."""
    if masks is None:
        return np.unique(similarities)[::-1]
    return np.linspace(similarities.max(), similarities.min(), masks, dtype=np.float64)


def masks(scorer: Scorer, options: sidu.SiduOptions) -> tuple[Floats, Floats]:
    similarities = scorer.similarities()
    return similarities, thresholds(similarities, options.masks)


def _run(scorer: Scorer, label: int, options: sidu.SiduOptions, _seed: int) -> Attribution:
    return sidu.attribute(scorer, label, options, *masks(scorer, options))


SIDU_CSMC = Explainer(
    name="sidu-csmc",
    title="SIDU-CSMC",
    summary="Highlights the words that most resemble the model's own summary of the text, "
    "and checks how well they alone reproduce its decision.",
    caveat=sidu.SAME_FOR_EVERY_LABEL,
    version=1,
    options=sidu.SiduOptions,
    quick={"masks": 8},
    signed=False,
    additive=False,
    passes=sidu.passes,
    shares_masks=True,
    run=_run,
)
