"""A project's encoded passages in memory, with a learner for each of its labels. Loads no torch."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from annotations.projects.documents import DocumentInfo, all_documents, get_text
from annotations.projects.originals import layout_of
from annotations.projects.projects import LabelInfo, ProjectInfo
from annotations.store import Store
from annotations.teaching.hints import read_hints
from annotations.teaching.said import lessons_of
from sidu_core.models.card import ModelLabel, entries
from sidu_core.outline.named_sections import in_named_sections
from sidu_core.outline.quoting import Quoting
from sidu_core.teaching.learner import Learner
from sidu_core.teaching.lessons import Lessons, Place
from sidu_core.teaching.pool import EncodedText, Pool, Vector
from sidu_core.teaching.start import Start, make_start, phrases_of
from sidu_core.text.ranges import Flags
from sidu_core.text.structure import Structure
from sidu_workbench.teaching.course import as_model_label, rivals_of, statement_of
from sidu_workbench.teaching.encoded import Encoded


@dataclass(frozen=True, eq=False)
class Seat:
    """A text of the pool, and the first of the project's documents that has it."""

    document: DocumentInfo
    text: str
    structure: Structure
    encoded: EncodedText

    @cached_property
    def quoting(self) -> Quoting:
        return Quoting(self.text, self.structure)

    @cached_property
    def lowered(self) -> str:
        """With the same offsets: İ is the only letter that would become two."""
        return self.text.replace("İ", "I").lower()


class Classroom:
    """It never gains or loses a text; `gather` makes a new one from an earlier one's seats."""

    def __init__(self, store: Store, cache_name: str, seats: Mapping[str, Seat]) -> None:
        self.store = store
        self.cache_name = cache_name
        self.seats = seats
        self.pool = Pool([seat.encoded for seat in seats.values()])
        self._starts: dict[int, tuple[list[ModelLabel], Start]] = {}
        self._learners: dict[int, Learner] = {}

    def learner(
        self, project: ProjectInfo, label: LabelInfo, labels: Sequence[LabelInfo]
    ) -> Learner | None:
        """With all that has been said by now. None until its description has been encoded."""
        lessons = all_lessons(self.store, project, label)
        return self.learner_with(label, rivals_of(label, labels), lessons)

    def learner_with(
        self, label: LabelInfo, rivals: Sequence[LabelInfo], lessons: Lessons
    ) -> Learner | None:
        if (start := self._start(label, rivals)) is None:
            return None
        known = self._learners.get(label.id)
        if known is None or known.start is not start or known.lessons != lessons:
            known = self._learners[label.id] = Learner(start, lessons)
        return known

    def quotable(self, place: Place) -> Place | None:
        """As the Brief would quote this sentence."""
        passage = self.seats[place.text_hash].quoting.passage(place.start, place.end)
        return Place(place.text_hash, *passage) if passage else None

    def _start(self, label: LabelInfo, rivals: Sequence[LabelInfo]) -> Start | None:
        group = list(map(as_model_label, [label, *rivals]))
        if (known := self._starts.get(label.id)) and known[0] == group:
            return known[1]
        meanings: dict[str, Vector] = {}
        for one in group:
            if (found := Encoded(self.store, self.cache_name).meanings(phrases_of(one))) is None:
                return None
            meanings |= found
        start = make_start(self.pool, group[0], group[1:], meanings, self._allowed(label))
        self._starts[label.id] = group, start
        return start

    def _allowed(self, label: LabelInfo) -> Flags:
        names = entries(label.sections)
        seats = self.seats.values()
        return np.concatenate([in_named_sections(x.text, x.encoded.ranges, names) for x in seats])


def all_lessons(store: Store, project: ProjectInfo, label: LabelInfo) -> Lessons:
    """People's, with the entailment model's hints."""
    hints = read_hints(store, project.id, statement := statement_of(label))
    is_statement = bool(label.description) and "?" not in statement
    return replace(lessons_of(store, project, label), hints=hints, is_statement=is_statement)


def distinct_texts(store: Store, project_id: int) -> dict[str, DocumentInfo]:
    """The project's texts by their hashes, each with the first document that has it."""
    found: dict[str, DocumentInfo] = {}
    for document in all_documents(store, project_id):
        found.setdefault(document.text_hash, document)
    return found


def gather(
    store: Store,
    documents: Mapping[str, DocumentInfo],
    cache_name: str,
    earlier: Classroom | None = None,
    seconds: float = float("inf"),
) -> Classroom | None:
    """Of those that are encoded, as far as the time allows. None if not one is."""
    encoded, deadline = Encoded(store, cache_name), time.monotonic() + seconds
    before = earlier.seats if earlier and earlier.cache_name == cache_name else {}
    kept = {x: seat for x, seat in before.items() if documents.get(x) == seat.document}
    new = [text_hash for text_hash in documents if text_hash not in kept]
    if not (kept and seconds <= 0):
        for text_hash in sorted({*new} - {*encoded.lacking(new)}):
            if kept and time.monotonic() > deadline:
                break
            if passages := encoded.passages(text_hash):
                text = get_text(store, text_hash)
                own = EncodedText.of(text_hash, text, passages.ranges, passages.features)
                structure = layout_of(store, documents[text_hash].id).structure
                kept[text_hash] = Seat(documents[text_hash], text, structure, own)
    if before and kept == before:
        return earlier
    seats = {text_hash: kept[text_hash] for text_hash in documents if text_hash in kept}
    return Classroom(store, cache_name, seats) if seats else None
