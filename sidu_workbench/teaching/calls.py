"""The Teach page's requests for a question and for a search. Answers are saved as spans are."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from pydantic import BaseModel, Field

from annotations.projects.documents import DocumentInfo
from annotations.projects.people import record_heatmap_view
from annotations.projects.projects import LabelInfo, ProjectInfo, list_projects
from annotations.projects.rights import Right, User
from annotations.runs import job_rows
from annotations.spans.verdicts import verdicts_on
from annotations.store import Store
from sidu_core.errors import SiduError
from sidu_core.teaching.asking import questions
from sidu_core.teaching.learner import Learner
from sidu_core.teaching.lessons import Place
from sidu_core.teaching.pool import Vector
from sidu_core.teaching.start import phrases_of
from sidu_workbench.jobs.queue import job_queue
from sidu_workbench.teaching import searching
from sidu_workbench.teaching.classroom import Classroom, distinct_texts
from sidu_workbench.teaching.course import Course, Preparation, course_of, preparation_of
from sidu_workbench.teaching.encoded import Encoded
from sidu_workbench.teaching.plans import plan_meanings
from sidu_workbench.teaching.shown_passages import ShownPassage, show
from sidu_workbench.teaching.sittings import SITTINGS
from sidu_workbench.web.calls import Answer

_HITS_AT_ONCE = 8
_WAIT_SECONDS, _LOOK_SECONDS = 1.5, 0.02


@dataclass(frozen=True)
class Sitting:
    """One label of one project, as it is at the time of a call."""

    project: ProjectInfo
    course: Course
    label: LabelInfo
    documents: dict[str, DocumentInfo]
    preparation: Preparation | None
    classroom: Classroom | None  # None until a text is encoded
    learner: Learner | None  # None until the description is, too


class AboutLabel(BaseModel):
    project: int = Field(ge=0, lt=2**31)
    label: int

    def sitting(self, store: Store, user: User, gathering_seconds: float = 0.0) -> Sitting:
        user.require(Right.REVIEW, self.project)
        project = next((x for x in list_projects(store) if x.id == self.project), None)
        course = course_of(store, self.project)
        labels = course.labels(project) if project and course else []
        label = next((x for x in labels if x.id == self.label), None)
        if not (project and course and label):
            raise SiduError("this label is no longer taught; reload the page")
        documents = distinct_texts(store, project.id)
        preparation = preparation_of(store, project.id, course)
        classroom = learner = None
        if preparation:
            cache = preparation.cache
            classroom = SITTINGS.classroom(store, project.id, documents, cache, gathering_seconds)
            learner = classroom.learner(project, label, labels) if classroom else None
        return Sitting(project, course, label, documents, preparation, classroom, learner)


class Stretch(BaseModel):
    document: int
    start: int = Field(ge=0, lt=2**31)
    end: int = Field(ge=0, lt=2**31)


class QuestionCall(AboutLabel):
    tab: str = Field(max_length=64)
    skipped: list[Stretch] = Field(default=[], max_length=2000)


class SearchCall(AboutLabel):
    by: Literal["words", "meaning", "likeness", "answers"]
    query: str = Field(default="", max_length=1000, pattern=r"^[^\x00]*$")
    like: Stretch | None = None
    offset: int = Field(default=0, ge=0, lt=2**31)


class Found(Answer):
    is_ready: bool = True  # or else the same call should come again in a moment
    passages: list[ShownPassage] = Field(default=[])
    total: int | None = None  # where a search has an end
    next_offset: int | None = None
    unread: int = 0  # texts that it could not look at yet


def question(store: Store, user: User, call: QuestionCall) -> Found:
    """The next one, after learning from every answer so far. It has none if all are answered."""
    sitting = call.sitting(store, user)
    if not (sitting.classroom and sitting.learner):
        return Found(is_ready=False)
    avoided = [*_places(sitting, call.skipped), *SITTINGS.held_by_others(call.tab, call.label)]
    asked = questions(sitting.learner, sitting.classroom.quotable, avoided)
    places = [one.place for one in islice(asked, 1)]
    for place in places:
        SITTINGS.hold(call.tab, call.label, place)
    is_ready = bool(places) or len(sitting.classroom.seats) >= _readable(sitting)
    return Found(is_ready=is_ready, passages=_shown(store, user, sitting, places))


def search(store: Store, user: User, call: SearchCall) -> Found:
    sitting = call.sitting(store, user)
    classroom, learner = sitting.classroom, sitting.learner
    if not (classroom and learner):
        return Found(is_ready=False)
    page = slice(call.offset, call.offset + _HITS_AT_ONCE)
    if call.by == "answers":
        said = dict.fromkeys(answer.place for answer in reversed(learner.lessons.answers))
        answered = [place for place in said if place.text_hash in classroom.seats]
        places, total = answered[page], len(answered)
    else:
        if call.by == "words":
            found = searching.by_words(classroom, call.query, learner.current.scores)
        elif call.by == "likeness":
            if not (alike := _places(sitting, [call.like] if call.like else [])):
                raise SiduError("that passage's document is no longer in the project")
            found = searching.like(classroom, alike[0])
        elif meanings := _meanings(store, sitting.project.id, classroom, call.query):
            found = searching.by_meaning(classroom, call.query, meanings)
        else:
            return Found(is_ready=False)
        sentences = map(classroom.pool.place, found[page])
        places, total = [classroom.quotable(x) or x for x in sentences], len(found)
    return Found(
        passages=_shown(store, user, sitting, list(dict.fromkeys(places))),
        total=total if call.by in ("words", "answers") else None,
        next_offset=page.stop if page.stop < total else None,
        unread=max(0, _readable(sitting) - len(classroom.seats)),
    )


def _readable(sitting: Sitting) -> int:
    unreadable = sitting.preparation.unreadable if sitting.preparation else {}
    return len(sitting.documents.keys() - unreadable.keys())


def _places(sitting: Sitting, stretches: Iterable[Stretch]) -> list[Place]:
    seats = sitting.classroom.seats if sitting.classroom else {}
    hashes = {seat.document.id: text_hash for text_hash, seat in seats.items()}
    return [Place(hashes[x.document], x.start, x.end) for x in stretches if x.document in hashes]


def _shown(store: Store, user: User, sitting: Sitting, places: list[Place]) -> list[ShownPassage]:
    """Whoever sees what the model points to no longer marks that text unprompted."""
    assert sitting.classroom
    assert sitting.learner
    record_heatmap_view(store, user.author, *(place.text_hash for place in places))
    shown = []
    for place in places:
        given = verdicts_on(store, sitting.documents[place.text_hash].id).items()
        own = {(a, b): verdict for (label, a, b), verdict in given if label == sitting.label.id}
        shown.append(show(sitting.classroom, sitting.learner, place, own))
    return shown


def _meanings(
    store: Store, project_id: int, classroom: Classroom, query: str
) -> dict[str, Vector] | None:
    """A worker encodes the query. This waits a moment, since it usually takes less."""
    if not query.strip():
        raise SiduError("say what to search for")
    encoded, phrases = Encoded(store, classroom.cache_name), phrases_of(searching.as_label(query))
    job = plan_meanings(store, project_id, encoded, phrases)
    job_queue(store).submit(job)
    deadline = time.monotonic() + _WAIT_SECONDS
    while (status := job_rows.status(store, job.key)) and time.monotonic() < deadline:
        if status.state == job_rows.DONE:
            return encoded.meanings(phrases)
        if status.state not in job_rows.ACTIVE:
            raise SiduError(status.message or "the search was stopped")
        time.sleep(_LOOK_SECONDS)
    return None
