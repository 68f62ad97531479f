"""Measure whether the model relied on the highlighted words, by running it without them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sidu_core.metrics.plausibility import top_k
from sidu_core.text.ranges import Floats, Ranges, touched

if TYPE_CHECKING:
    from sidu_core.models.scorer import Scorer

VERSION = 1  # raise it when results change, so that stored ones are not reused
TOP_SHARES = (0.01, 0.05, 0.1, 0.2, 0.5)
PASSES = len(TOP_SHARES)  # each share's two masks keep every word once between them


@dataclass(frozen=True)
class Faithfulness:
    """ERASER's: how far the probability falls, averaged over `TOP_SHARES`."""

    comprehensiveness: float  # without the top units
    sufficiency: float  # with only them


def faithfulness(scorer: Scorer, label: int, units: Ranges, scores: Floats) -> Faithfulness:
    read = int((~np.isnan(scores)).sum())
    tops = [top_k(scores, max(1, round(share * read))) for share in TOP_SHARES]
    words = scorer.document.features("word")
    only = np.array([touched(words.ranges, units[top]) for top in tops])
    masks = np.concatenate([np.ones((1, len(words)), dtype=bool), ~only, only])
    scorer.expect(PASSES + 1)
    probabilities = scorer.probabilities(masks, label, "attention", words)
    falls = (probabilities[0] - probabilities[1:]).reshape(2, -1).mean(axis=1)
    return Faithfulness(*falls.tolist())
