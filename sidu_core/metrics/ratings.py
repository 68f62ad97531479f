"""Gather annotators' answers to one question, document by document, and measure their agreement."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np

from sidu_core.metrics import eraser
from sidu_core.metrics.annotator_agreement import (
    cohen_kappa,
    fleiss_kappa,
    krippendorff_alpha,
    ratio,
)
from sidu_core.metrics.plausibility import Undefined
from sidu_core.metrics.resampling import interval, resampled_sums
from sidu_core.text.ranges import Flags, Floats

NO_VARIATION = Undefined("Everyone gave the same answer every time, as chance would too.")
NO_SPANS = Undefined("Neither annotator marked a span.")

Pair: TypeAlias = tuple[str, str]  # two annotators' names, in order
_Key: TypeAlias = tuple[str, Pair | None, Hashable]  # what is counted, whose, and which of them
_ANSWERS, _VOTES, _SPANS, _DOCUMENTS = "answers", "votes", "spans", "documents"


@dataclass(frozen=True)
class Coefficient:
    value: float
    interval: tuple[float, float] | None  # at 95%


@dataclass(frozen=True)
class PairAgreement:
    documents: int
    cohen_kappa: Coefficient | Undefined
    span_f1: Coefficient | Undefined


@dataclass(frozen=True)
class GroupAgreement:
    """Cohen's κ and span F1 are means over the pairs for which they are defined."""

    documents: int
    cohen_kappa: Coefficient | Undefined
    fleiss_kappa: Coefficient | Undefined
    krippendorff_alpha: Coefficient | Undefined
    span_f1: Coefficient | Undefined
    pairs: dict[Pair, PairAgreement]


class Ratings:
    """The annotators need not be the same from document to document."""

    def __init__(self) -> None:
        # Documents that were rated alike are kept once, with their number.
        self._answered: Counter[tuple[tuple[str, Hashable], ...]] = Counter()
        self._marked: Counter[tuple[tuple[_Key, ...], tuple[int, ...]]] = Counter()
        self._keys: dict[_Key, _Key] = {}  # so that all documents share one copy of each

    def add_answers(self, answers: Mapping[str, Hashable]) -> None:
        """A document that is one item. With fewer than two answers, it says nothing."""
        if len(answers) > 1:
            self._answered[tuple(sorted(answers.items()))] += 1

    def add_words(self, marks: Mapping[str, Flags]) -> None:
        """A document in which each word is an item that an annotator marked or did not."""
        if len(marks) > 1:
            counts = {self._keys.setdefault(key, key): n for key, n in _count_words(marks) if n}
            self._marked[tuple(counts), tuple(counts.values())] += 1

    def measure(self) -> GroupAgreement | None:
        """None if no document was rated twice."""
        if not (documents := self._answered.total() + self._marked.total()):
            return None
        sums: dict[tuple[str, Pair | None], dict[Any, Floats]] = defaultdict(dict)
        for (what, pair, which), values in resampled_sums(self._kinds()).items():
            sums[what, pair][which] = values
        pairs, kappas, f1s = {}, [], []
        for pair in sorted({pair for _, pair in sums if pair}):
            shared = int(sums[_DOCUMENTS, pair][None][0])
            kappas.append(kappa := cohen_kappa(sums[_ANSWERS, pair]))
            spans, nothing = sums[_SPANS, pair], np.zeros_like(kappa)
            f1s.append(f1 := ratio(spans.get("matched", nothing), spans.get("all", nothing)))
            pairs[pair] = PairAgreement(
                shared, _coefficient(kappa, shared), _coefficient(f1, shared, NO_SPANS)
            )
        return GroupAgreement(
            documents=documents,
            cohen_kappa=_coefficient(_mean(kappas), documents),
            fleiss_kappa=_coefficient(fleiss_kappa(sums[_VOTES, None]), documents),
            krippendorff_alpha=_coefficient(krippendorff_alpha(sums[_VOTES, None]), documents),
            span_f1=_coefficient(_mean(f1s), documents, NO_SPANS),
            pairs=pairs,
        )

    def _kinds(self) -> Iterator[tuple[dict[_Key, int], int]]:
        for answers, documents in self._answered.items():
            yield dict(_count_answers(dict(answers))), documents
        for (keys, counts), documents in self._marked.items():
            yield dict(zip(keys, counts, strict=True)), documents


def _count_answers(answers: Mapping[str, Hashable]) -> Iterator[tuple[_Key, int]]:
    yield (_VOTES, None, frozenset(Counter(answers.values()).items())), 1
    for pair in combinations(answers, 2):
        yield (_DOCUMENTS, pair, None), 1
        yield (_ANSWERS, pair, (answers[pair[0]], answers[pair[1]])), 1


def _count_words(marks: Mapping[str, Flags]) -> Iterator[tuple[_Key, int]]:
    for marking, words in enumerate(np.bincount(np.sum(list(marks.values()), axis=0)).tolist()):
        yield (_VOTES, None, frozenset({(True, marking), (False, len(marks) - marking)})), words
    runs = {name: eraser.fragments(own) for name, own in marks.items()}
    for pair in combinations(sorted(marks), 2):
        one, other = pair
        yield (_DOCUMENTS, pair, None), 1
        for index, words in enumerate(np.bincount(2 * marks[one] + marks[other]).tolist()):
            yield (_ANSWERS, pair, divmod(index, 2)), words
        # Runs never touch, so none can share half of its words with two others.
        yield (_SPANS, pair, "matched"), 2 * int(eraser.share_half(runs[one], runs[other]).sum())
        yield (_SPANS, pair, "all"), len(runs[one]) + len(runs[other])


def _mean(of_pairs: Sequence[Floats]) -> Floats:
    return ratio(np.nansum(of_pairs, axis=0), np.sum(~np.isnan(of_pairs), axis=0))


def _coefficient(
    values: Floats, documents: int, otherwise: Undefined = NO_VARIATION
) -> Coefficient | Undefined:
    """The first value is that of the documents as they are, and the others are the resamples'."""
    if np.isnan(values[0]):
        return otherwise
    return Coefficient(float(values[0]), interval(values[1:], documents))
