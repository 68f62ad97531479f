"""Measure how far a project's annotators agree on labels and words, and find their disputes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean
from typing import NamedTuple, TypeAlias

import numpy as np
from sqlalchemy import func, select

from annotations.projects.documents import in_project
from annotations.projects.people import GOLD, Author
from annotations.projects.projects import ProjectInfo
from annotations.schema import Document, FrozenText, Layer, Person
from annotations.spans.gold import marking_people
from annotations.spans.layers import SUBMITTED, LayerState, layers_by_document
from annotations.store import Store
from sidu_core.metrics.annotator_agreement import GroupTally, PairTally
from sidu_core.text.ranges import Flags, as_ranges, touched
from sidu_core.text.segments import words

Pair: TypeAlias = tuple[Author, Author]
_BATCH = 50


class Question(NamedTuple):
    """Whether a label applies, or else which one of a group does."""

    label_id: int | None
    group: str | None = None


@dataclass
class Tallies:
    documents: int = 0
    everyone: GroupTally = field(default_factory=GroupTally)
    pairs: dict[Pair, PairTally] = field(default_factory=lambda: defaultdict(PairTally))
    shared: Counter[Pair] = field(default_factory=Counter)  # documents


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
    """Only finished work counts, and neither the gold nor a model's."""

    def __init__(
        self, store: Store, project: ProjectInfo, without: Collection[Author] = ()
    ) -> None:
        self.on_labels: dict[Question, Tallies] = defaultdict(Tallies)
        self.on_words: dict[int, Tallies] = defaultdict(Tallies)
        self.annotators: set[Author] = set()
        self.disputes: list[Dispute] = []
        self._labels = project.labels
        for document_id, name, text, layers in _shared_documents(store, project.id):
            people = [x for x in layers if x.is_an_annotators and x.is_finished]
            self.annotators |= {layer.author for layer in people}
            if len(people := [x for x in people if x.author not in without]) > 1:
                on_labels = self._add_labels(people)
                on_words = self._add_words(text, marking_people(people))
                authors = tuple(layer.author for layer in people)
                self.disputes.append(Dispute(document_id, name, authors, on_labels, on_words))

    def most_disputed(self, done: Collection[int]) -> list[Dispute]:
        """The documents that are done come last."""
        return sorted(
            self.disputes, key=lambda x: (x.document_id in done, -x.degree, x.document_id)
        )

    def _add_labels(self, people: Sequence[LayerState]) -> float | None:
        """Evidence for a free label says that it applies. Choosing no class is no answer."""
        free = {label.id for label in self._labels if not label.group}
        given = {x.author: {*x.label_ids, *(free & {s.label_id for s in x.spans})} for x in people}
        for label_id in free:
            self._add_answers(Question(label_id), {who: label_id in x for who, x in given.items()})
        for group in {label.group for label in self._labels if label.group}:
            classes = {label.id for label in self._labels if label.group == group}
            chosen = {who: min(own & classes) for who, own in given.items() if own & classes}
            self._add_answers(Question(None, group), chosen)
            for label_id in classes:
                self._add_answers(Question(label_id), {w: x == label_id for w, x in chosen.items()})
        apart = [len(a ^ b) / len(a | b) for a, b in combinations(given.values(), 2) if a | b]
        return fmean(apart) if apart else None

    def _add_answers(self, question: Question, answers: Mapping[Author, Hashable]) -> None:
        if len(answers) < 2:
            return
        tallies = self.on_labels[question]
        tallies.documents += 1
        tallies.everyone.add(Counter(answers.values()))
        for pair in combinations(answers, 2):
            tallies.pairs[pair].answers[answers[pair[0]], answers[pair[1]]] += 1
            tallies.shared[pair] += 1

    def _add_words(self, text: str, people: Sequence[LayerState]) -> float | None:
        """A label counts where someone marked it; elsewhere unmarked words would swamp it."""
        used = {span.label_id for layer in people for span in layer.spans}
        if len(people) < 2 or not used:
            return None
        units, differing, marked = words(text), Counter[Pair](), Counter[Pair]()
        for label_id in used:
            marks: dict[Author, Flags] = {
                x.author: touched(
                    units, as_ranges((s.start, s.end) for s in x.spans if s.label_id == label_id)
                )
                for x in people
            }
            tallies = self.on_words[label_id]
            tallies.documents += 1
            tallies.everyone.add_words(list(marks.values()))
            for pair in combinations(marks, 2):
                first, second = marks[pair[0]], marks[pair[1]]
                tallies.pairs[pair].add_words(first, second)
                tallies.shared[pair] += 1
                differing[pair] += int(np.sum(first ^ second))
                marked[pair] += int(first.sum() + second.sum())
        return fmean([differing[pair] / count for pair, count in marked.items() if count] or [0.0])


def _shared_documents(
    store: Store, project_id: int
) -> Iterator[tuple[int, str, str, list[LayerState]]]:
    finished = (
        select(Layer.document_id).join(Person).where(~Person.is_model, Person.name != GOLD.name)
    )
    finished = finished.where(Layer.state.is_(None) | (Layer.state == SUBMITTED))
    several = finished.group_by(Layer.document_id).having(func.count() > 1)
    query = select(Document.id, Document.name, FrozenText.content).join(FrozenText)
    query = query.where(in_project(project_id), Document.id.in_(several))
    with store.reading() as session:
        for rows in session.execute(query.execution_options(yield_per=_BATCH)).partitions():
            layers = layers_by_document(session, [row.id for row in rows])
            yield from ((row.id, row.name, row.content, layers[row.id]) for row in rows)
