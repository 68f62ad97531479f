"""Did the model rely on the highlighted words? Unlike agreement, this needs the model."""

import numpy as np

from sidu_core.metrics import top_k
from sidu_core.models.scorer import Scorer
from sidu_core.text.ranges import Floats, Ranges, touched

TOP_SHARES = (0.01, 0.05, 0.1, 0.2, 0.5)


def comprehensiveness(scorer: Scorer, label: int, units: Ranges, scores: Floats) -> float:
    """How far the probability falls without the top units, averaged over `TOP_SHARES` (ERASER)."""
    read = int((~np.isnan(scores)).sum())
    tops = [top_k(scores, max(1, round(share * read))) for share in TOP_SHARES]
    words = scorer.document.features("word")
    removed = [touched(words.ranges, units[top]) for top in tops]
    masks = ~np.array([np.zeros(len(words), dtype=bool), *removed])
    probabilities = scorer.probabilities(masks, label, "attention", words)
    return float(probabilities[0] - probabilities[1:].mean())
