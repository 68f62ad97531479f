"""Measure how far a project's annotators agree on labels and words, and find their disputes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import NamedTuple, TypeVar

import numpy as np

from annotations.projects.people import Author
from annotations.projects.projects import ProjectInfo
from annotations.spans.gold import marking_people
from annotations.spans.layers import LayerState
from annotations.store import Store
from annotations.team.raters import Rater, SharedDocument, shared_documents
from sidu_core.metrics.ratings import GroupAgreement, Pair, Ratings
from sidu_core.text.ranges import Flags, Ranges, as_ranges, touched
from sidu_core.text.segments import words

KeyT = TypeVar("KeyT")


class Question(NamedTuple):
    """Whether a label applies, or else which one of a group does."""

    label_id: int | None
    group: str | None = None


@dataclass(frozen=True)
class Dispute:
    """Each is the mean over the pairs, from 0 for the same to 1 for nothing in common."""

    document_id: int
    name: str
    annotators: tuple[Author, ...]
    on_labels: float | None
    on_words: float | None

    @property
    def degree(self) -> float:
        return fmean([x for x in (self.on_labels, self.on_words) if x is not None] or [0.0])


class Agreement:
    """Only finished work counts, and neither the gold nor a model's.

    A question or label that no two annotators rated on one document has no entry.
    """

    def __init__(
        self, store: Store, project: ProjectInfo, without: Collection[Author] = ()
    ) -> None:
        self.annotators: set[Author] = set()
        self.disputes: list[Dispute] = []
        self.shared: Counter[Pair] = Counter()  # documents that both finished
        tally = _Tally(project)
        for document in shared_documents(store, project):
            self.annotators |= {rater.layer.author for rater in document.raters}
            raters = [rater for rater in document.raters if rater.layer.author not in without]
            if len(raters) > 1:
                self.shared.update(combinations((rater.name for rater in raters), 2))
                self.disputes.append(tally.add(document, raters))
        self.on_labels = _measured(tally.on_labels)
        self.on_words = _measured(tally.on_words)

    def most_disputed(self, done: Collection[int]) -> list[Dispute]:
        """The documents that are done come last."""
        return sorted(
            self.disputes, key=lambda x: (x.document_id in done, -x.degree, x.document_id)
        )


class _Tally:
    """Turns layers into ratings. Retired labels are left out: not everyone was offered them."""

    def __init__(self, project: ProjectInfo) -> None:
        self.on_labels: dict[Question, Ratings] = defaultdict(Ratings)
        self.on_words: dict[int, Ratings] = defaultdict(Ratings)
        self._offered = {label.id for label in project.labels if not label.is_retired}
        self._free = {label.id for label in project.labels if not label.group} & self._offered
        self._groups: dict[str, set[int]] = defaultdict(set)
        for label in project.labels:
            if label.group:
                self._groups[label.group].add(label.id)

    def add(self, document: SharedDocument, raters: Sequence[Rater]) -> Dispute:
        authors = tuple(rater.layer.author for rater in raters)
        on_labels, on_words = self._add_labels(raters), self._add_words(document.text, raters)
        return Dispute(document.id, document.name, authors, on_labels, on_words)

    def _add_labels(self, raters: Sequence[Rater]) -> float | None:
        for group, classes in self._groups.items():
            chosen = {
                x.name: label for x in raters for label in x.layer.label_ids if label in classes
            }
            self.on_labels[Question(None, group)].add_answers(chosen)
        answers = {rater.name: self._answers(rater) for rater in raters}
        for label_id in self._offered:
            given = {name: own[label_id] for name, own in answers.items() if label_id in own}
            self.on_labels[Question(label_id)].add_answers(given)
        apart = [_labels_apart(one, other) for one, other in combinations(answers.values(), 2)]
        defined = [distance for distance in apart if distance is not None]
        return fmean(defined) if defined else None

    def _answers(self, rater: Rater) -> dict[int, bool]:
        """Evidence for a free label says that it applies. Choosing no class is no answer."""
        layer = rater.layer
        given = {*layer.label_ids, *(self._free & {span.label_id for span in layer.spans})}
        answered = (self._free & rater.on_labels).union(
            *(classes for classes in self._groups.values() if classes & given)
        )
        return {label_id: label_id in given for label_id in answered}

    def _add_words(self, text: str, raters: Sequence[Rater]) -> float | None:
        """A label counts where someone marked it; elsewhere unmarked words would swamp it."""
        raters = [rater for rater in raters if marking_people([rater.layer])]
        differing, marked = Counter[Pair](), Counter[Pair]()
        for label_id in self._offered & {s.label_id for x in raters for s in x.layer.spans}:
            if len(rating := [rater for rater in raters if label_id in rater.on_words]) < 2:
                continue
            marks = {x.name: _marked(words(text), x.layer, label_id) for x in rating}
            self.on_words[label_id].add_words(marks)
            for pair in combinations(marks, 2):
                first, second = marks[pair[0]], marks[pair[1]]
                differing[pair] += int(np.count_nonzero(first ^ second))
                marked[pair] += int(np.count_nonzero(first) + np.count_nonzero(second))
        apart = [differing[pair] / count for pair, count in marked.items() if count]
        return fmean(apart) if apart else None


def _marked(units: Ranges, layer: LayerState, label_id: int) -> Flags:
    return touched(
        units, as_ranges((s.start, s.end) for s in layer.spans if s.label_id == label_id)
    )


def _labels_apart(one: Mapping[int, bool], other: Mapping[int, bool]) -> float | None:
    """The Jaccard distance, over the labels that both rated."""
    given = [label for label in one.keys() & other.keys() if one[label] or other[label]]
    return fmean(one[label] != other[label] for label in given) if given else None


def _measured(ratings: Mapping[KeyT, Ratings]) -> dict[KeyT, GroupAgreement]:
    return {key: found for key, own in ratings.items() if (found := own.measure())}
