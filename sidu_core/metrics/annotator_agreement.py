"""Agreement between annotators, from counts alone, so that a corpus need not be held in memory."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from sidu_core.metrics import eraser, plausibility
from sidu_core.metrics.metric_table import AVERAGE_PRECISION, PROX_TOP_1, TOKEN_F1, TOP_1
from sidu_core.metrics.plausibility import Undefined
from sidu_core.text.ranges import Flags, Ranges, touched

NOTHING_SHARED = Undefined("No document was finished by two annotators.")
NO_VARIATION = Undefined("Everyone gave the same answer every time, as chance would too.")
NO_SPANS = Undefined("Nobody marked a span.")


@dataclass
class PairTally:
    """Two annotators, on the items that both rated."""

    answers: Counter[tuple[Hashable, Hashable]] = field(default_factory=Counter)
    matched_spans: int = 0
    spans: int = 0  # of both

    def add_words(self, first: Flags, second: Flags) -> None:
        for index, count in enumerate(np.bincount(2 * first + second, minlength=4).tolist()):
            self.answers[bool(index // 2), bool(index % 2)] += count
        own, other = eraser.fragments(first), eraser.fragments(second)
        self.matched_spans += _matches(own, other)
        self.spans += len(own) + len(other)

    def cohen_kappa(self) -> float | Undefined:
        if not (total := self.answers.total()):
            return NOTHING_SHARED
        first, second = Counter[Hashable](), Counter[Hashable]()
        for (one, other), count in self.answers.items():
            first[one] += count
            second[other] += count
        same = sum(count for (one, other), count in self.answers.items() if one == other)
        return _beyond_chance(same / total, sum(first[x] * second[x] for x in first) / total**2)

    def span_f1(self) -> float | Undefined:
        """Spans match if they share half of their words. It is the same either way round."""
        if not self.answers.total():
            return NOTHING_SHARED
        return 2 * self.matched_spans / self.spans if self.spans else NO_SPANS


@dataclass
class GroupTally:
    """Any number of annotators, who need not be the same from item to item."""

    items: Counter[frozenset[tuple[Hashable, int]]] = field(default_factory=Counter)  # by votes

    def add(self, votes: Mapping[Hashable, int], times: int = 1) -> None:
        if times and sum(votes.values()) > 1:
            self.items[frozenset((answer, n) for answer, n in votes.items() if n)] += times

    def add_words(self, marks: Sequence[Flags]) -> None:
        for marking, count in enumerate(np.bincount(np.sum(marks, axis=0)).tolist()):
            self.add({True: marking, False: len(marks) - marking}, count)

    def fleiss_kappa(self) -> float | Undefined:
        """Each item counts the same, however many rated it."""
        if not (total := self.items.total()):
            return NOTHING_SHARED
        observed, shares = 0.0, dict[Hashable, float]()
        for votes, times in self.items.items():
            raters = sum(n for _, n in votes)
            observed += times * sum(n * (n - 1) for _, n in votes) / (raters * (raters - 1))
            for answer, n in votes:
                shares[answer] = shares.get(answer, 0.0) + times * n / raters
        return _beyond_chance(observed / total, sum((x / total) ** 2 for x in shares.values()))

    def krippendorff_alpha(self) -> float | Undefined:
        """Nominal. Each rating counts the same."""
        if not self.items:
            return NOTHING_SHARED
        agreeing, answers = 0.0, Counter[Hashable]()
        for votes, times in self.items.items():
            agreeing += times * sum(n * (n - 1) for _, n in votes) / (sum(n for _, n in votes) - 1)
            answers.update({answer: times * n for answer, n in votes})
        total = answers.total()
        expected = sum(n * (n - 1) for n in answers.values()) / (total * (total - 1))
        return _beyond_chance(agreeing / total, expected)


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


def _matches(own: Ranges, other: Ranges) -> int:
    """Runs never touch, so none can share half with two others."""
    return int(eraser.share_half(own, other).sum())


def _beyond_chance(observed: float, expected: float) -> float | Undefined:
    return NO_VARIATION if expected > 1 - 1e-12 else (observed - expected) / (1 - expected)
