"""Measure a heatmap without rationales: how diffuse it is, and how much like another."""

import numpy as np
import scipy

from sidu_core.text.ranges import Floats


def entropy(scores: Floats) -> float:
    """Of the absolute scores, as a share of the most that so many can have: 1 is flat."""
    shares = np.abs(scores) / np.abs(scores).sum()
    shares = shares[shares > 0]
    return float(-(shares * np.log(shares)).sum() / np.log(len(scores)))


def gini(scores: Floats) -> float:
    """Of the absolute scores: 0 is flat, and it nears 1 when one unit has everything."""
    rising, n = np.sort(np.abs(scores)), len(scores)
    return float((2 * np.arange(1, n + 1) - n - 1) @ rising / (n * rising.sum()))


def standard_ranks(scores: Floats) -> Floats:
    """The dot product of two of these is Spearman's correlation. Scores must not all be equal."""
    centred: Floats = scipy.stats.rankdata(scores) - (len(scores) + 1) / 2
    return centred / float(np.linalg.norm(centred))
