"""Collect everything that people have said about a project's labels, as lessons for a model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from annotations.projects.documents import in_project
from annotations.projects.people import GOLD, MODEL_SUGGESTED, Author
from annotations.projects.projects import LabelInfo, ProjectInfo
from annotations.schema import Document, Event, Judgement, LabelRevision, Layer, SpanRevision
from annotations.spans.layers import LayerState, is_by, layers_by_document
from annotations.store import Store
from sidu_core.teaching.lessons import Answer, Lessons, Place

_BATCH = 500


@dataclass
class _Annotated:
    """What finished layers say about one label."""

    spans: list[Place] = field(default_factory=list)
    applies: set[str] = field(default_factory=set)
    lacks: set[str] = field(default_factory=set)
    labelled: set[str] = field(default_factory=set)


def lessons_of(store: Store, project: ProjectInfo, label: LabelInfo) -> Lessons:
    """A verdict outranks annotations, and a later verdict an earlier one."""
    rivals = [x.id for x in project.labels if label.group and x.group == label.group and x != label]
    verdicts = (
        select(Document.text_hash, Judgement.start, Judgement.end, Judgement.label_id)
        .add_columns(Judgement.is_valid, Judgement.guess)
        .join(Document)
        .where(in_project(project.id), Judgement.label_id.in_([label.id, *rivals]))
        .order_by(Judgement.created_at, Judgement.document_id, Judgement.start, Judgement.end)
    )
    with store.reading() as session:
        rows = session.execute(verdicts).all()
        state = _annotation_state(session, project.id)
    by_label = _annotated(store.unguarded, project, state)
    own = by_label[label.id]
    answers = {place: Answer(place, True, is_span=True) for place in own.spans}
    elsewhere = [place for rival in rivals for place in by_label[rival].spans]
    applies, lacks = set(own.applies), set(own.lacks)
    for text_hash, start, end, label_id, is_valid, guess in rows:
        place = Place(text_hash, start, end)
        if end and label_id == label.id:
            answers.pop(place, None)
            answers[place] = Answer(place, is_valid, guess)
            if is_valid and not label.group:  # a class may have evidence in another's document
                lacks.discard(text_hash)
        elif end and is_valid:
            elsewhere.append(place)
        elif not end and is_valid and label_id == label.id:
            applies.add(text_hash)
            lacks.discard(text_hash)
        elif not end and (is_valid or label_id == label.id):
            applies.discard(text_hash)
            lacks.add(text_hash)
            if not label.group:
                overruled = (
                    x for x in answers.values() if x.is_yes and x.place.text_hash == text_hash
                )
                for answer in list(overruled):
                    del answers[answer.place]
    return Lessons(
        answers=tuple(answers.values()),
        elsewhere=tuple(elsewhere),
        applies=frozenset(applies),
        lacks=frozenset(lacks),
        labelled=frozenset(own.labelled),
    )


def state_of_lessons(store: Store, project_id: int) -> tuple[object, ...]:
    """Changes whenever the project's documents do, or anything that people have said."""
    judged = select(func.count(), func.max(Event.created_at)).where(
        Event.project_id == project_id, Event.kind == "judgement"
    )
    with store.reading() as session:
        return *_annotation_state(session, project_id), tuple(session.execute(judged).one())


def _annotation_state(session: Session, project_id: int) -> tuple[object, ...]:
    """Changes with the documents and with people's layers, but not with a verdict."""
    layers = select(Layer.id).join(Document).where(in_project(project_id), ~is_by(MODEL_SUGGESTED))
    events = (Event.project_id == project_id) & (Event.kind != "judgement")
    logs = [
        select(func.count(), func.max(Document.created_at)).where(in_project(project_id)),
        select(func.count(), func.max(Event.created_at)).where(events),
        *(
            select(func.count(), func.max(log.created_at)).where(
                log.layer_id.in_(layers), log.visible()
            )
            for log in (SpanRevision, LabelRevision)
        ),
    ]
    return tuple(tuple(session.execute(query).one()) for query in logs)


@lru_cache(maxsize=4)
def _annotated(store: Store, project: ProjectInfo, _state: object) -> dict[int, _Annotated]:
    documents = list(_peoples_layers(store, project.id))
    # Leaving a label out says no only for someone who uses it; it may be newer than their work.
    used: dict[Author, set[int]] = defaultdict(set)
    for layer in (layer for _, layers in documents for layer in layers):
        used[layer.author] |= {*layer.label_ids, *(span.label_id for span in layer.spans)}
    found = {label.id: _Annotated() for label in project.labels}
    for label in project.labels:
        own = found[label.id]
        classes = {x.id for x in project.labels if label.group and x.group == label.group}
        for text_hash, layers in documents:
            spans = {(s.start, s.end) for x in layers for s in x.spans if s.label_id == label.id}
            own.spans += [Place(text_hash, *span) for span in sorted(spans)]
            if classes:
                voters = [x for x in layers if classes & {*x.label_ids}]
            else:
                voters = [
                    x for x in layers if (x.label_ids or x.state) and label.id in used[x.author]
                ]
            votes = sum(label.id in layer.label_ids for layer in voters)
            if voters:
                own.labelled.add(text_hash)
            if votes and 2 * votes >= len(voters):
                own.applies.add(text_hash)
            elif voters and (classes or not spans):
                own.lacks.add(text_hash)
    return found


def _peoples_layers(store: Store, project_id: int) -> Iterator[tuple[str, Sequence[LayerState]]]:
    """Each text's gold or else its finished work. Work in progress teaches nothing yet."""
    annotated = select(Document.id, Document.text_hash).where(
        in_project(project_id), Document.id.in_(select(Layer.document_id))
    )
    with store.reading() as session:
        rows = session.execute(annotated.order_by(Document.id)).all()
        for first in range(0, len(rows), _BATCH):
            some = rows[first : first + _BATCH]
            layers = layers_by_document(session, [row.id for row in some])
            for document_id, text_hash in some:
                people = [x for x in layers[document_id] if x.is_finished and not x.author.is_model]
                yield text_hash, [x for x in people if x.author == GOLD] or people
