"""Coefficients of agreement between annotators, and people's ceiling for explainers.

The coefficients take counts, so that a corpus need not be held in memory. Each count is an array
with an entry for each sample of the documents. A coefficient is NaN where it is undefined.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from sidu_core.metrics import eraser, plausibility
from sidu_core.metrics.metric_table import AVERAGE_PRECISION, PROX_TOP_1, TOKEN_F1, TOP_1
from sidu_core.text.ranges import Floats, Ranges, touched

Votes: TypeAlias = frozenset[tuple[Hashable, int]]  # how many gave each answer to one item


def cohen_kappa(items: Mapping[tuple[Hashable, Hashable], Floats]) -> Floats:
    """For two annotators, from how many items got each combination of their answers."""
    first, second = _sums(), _sums()
    for (one, other), times in items.items():
        first[one] += times
        second[other] += times
    total = sum(items.values())
    same = sum(times for (one, other), times in items.items() if one == other)
    expected = sum(first[answer] * second[answer] for answer in first)
    return _beyond_chance(ratio(same, total), ratio(expected, total**2))


def fleiss_kappa(items: Mapping[Votes, Floats]) -> Floats:
    """For any number of annotators. Each item counts the same, however many rated it."""
    shares = _sums()
    for votes, times in items.items():
        for answer, n in votes:
            shares[answer] += times * n / _raters(votes)
    total = sum(items.values())
    agreeing = sum(times * _agreeing_share(votes) for votes, times in items.items())
    expected = sum(share**2 for share in shares.values())
    return _beyond_chance(ratio(agreeing, total), ratio(expected, total**2))


def krippendorff_alpha(items: Mapping[Votes, Floats]) -> Floats:
    """For any number of annotators and nominal answers. Each rating counts the same."""
    answers = _sums()
    for votes, times in items.items():
        for answer, n in votes:
            answers[answer] += times * n
    total = sum(answers.values())
    agreeing = sum(
        times * _raters(votes) * _agreeing_share(votes) for votes, times in items.items()
    )
    expected = sum(n * (n - 1) for n in answers.values())
    return _beyond_chance(ratio(agreeing, total), ratio(expected, total * (total - 1)))


def ratio(part: Floats | float, whole: Floats | float) -> Floats:
    """NaN where the whole is nothing."""
    return np.divide(part, np.where(np.greater(whole, 1e-12), whole, np.nan))


def ceiling(units: Ranges, people: Sequence[Ranges], w: int) -> dict[str, float]:
    """Each annotator's marks, scored like a heatmap against what the others marked; the mean.

    Marks have no ranking, so the top-1 rates are those of a marked unit picked at random.
    Empty where nobody has others' evidence to be scored against.
    """
    scores = []
    for index, own in enumerate(people if len(people) > 1 else ()):
        others = np.concatenate([*people[:index], *people[index + 1 :]])
        marked, gold = touched(units, own), touched(units, others)
        if gold.any() and not gold.all():
            picks = marked if marked.any() else ~marked
            scores.append(
                {
                    AVERAGE_PRECISION.name: plausibility.average_precision(
                        marked.astype(float), gold
                    ).value,
                    TOKEN_F1.name: eraser.token_f1(marked, gold),
                    TOP_1.name: gold[picks].mean(),
                    PROX_TOP_1.name: plausibility.near(units, others, w)[picks].mean(),
                }
            )
    return {name: float(np.mean([x[name] for x in scores])) for name in next(iter(scores), ())}


def _sums() -> dict[Hashable, Floats | float]:
    return defaultdict(float)


def _raters(votes: Votes) -> int:
    return sum(n for _, n in votes)


def _agreeing_share(votes: Votes) -> float:
    """Of the pairs of an item's annotators."""
    return sum(n * (n - 1) for _, n in votes) / (_raters(votes) * (_raters(votes) - 1))


def _beyond_chance(observed: Floats, expected: Floats) -> Floats:
    return ratio(observed - expected, 1 - expected)
