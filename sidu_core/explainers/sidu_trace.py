"""Record what SIDU does on the way to a heatmap, mask by mask."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sidu_core.explainers import sidu_csmc, sidu_phmc
from sidu_core.explainers.sidu import SiduOptions
from sidu_core.models.card import Record

if TYPE_CHECKING:
    from sidu_core.models.scorer import Scorer

VERSION = 1
METHODS = {
    sidu_csmc.SIDU_CSMC.name: sidu_csmc.masks,
    sidu_phmc.SIDU_PHMC.name: sidu_phmc.masks,
}


class MaskTrace(Record):
    """Mask j keeps the tokens whose strength reaches threshold j."""

    tokens: tuple[tuple[int, int], ...]
    strengths: tuple[float, ...]
    thresholds: tuple[float, ...]
    original: dict[str, float]  # by label
    masked: dict[str, tuple[float, ...]]
    deaths: tuple[float, ...]  # PHMC's: the angle at which each component joins another


def trace_masks(
    scorer: Scorer, labels: tuple[str, ...], method: str, options: SiduOptions
) -> MaskTrace:
    strengths, thresholds = METHODS[method](scorer, options)
    scorer.expect(len(thresholds))
    logits = scorer.logits(strengths >= thresholds[:, None], options.masking, full_precision=True)
    masked, original = map(scorer.head.probabilities, (logits, scorer.unmasked_logits()))
    is_phmc = method == sidu_phmc.SIDU_PHMC.name
    deaths = [death for death, _ in sidu_phmc.merges(scorer.similarities())] if is_phmc else []
    return MaskTrace(
        tokens=scorer.document.tokens.ranges.tolist(),
        strengths=strengths.tolist(),
        thresholds=thresholds.tolist(),
        original=dict(zip(labels, original.tolist(), strict=True)),
        masked=dict(zip(labels, masked.T.tolist(), strict=True)),
        deaths=np.sort(deaths).tolist(),
    )
