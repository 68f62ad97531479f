"""List who changed what and when, and restore an earlier state as a new change."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session, aliased

from annotations.projects.people import GOLD, Author
from annotations.schema import (
    Document,
    Event,
    FrozenText,
    Label,
    LabelRevision,
    Layer,
    Person,
    SpanRevision,
)
from annotations.spans.event_remedies import ProjectEvents
from annotations.spans.layers import SUBMITTED
from annotations.spans.provenance import Provenance
from annotations.spans.revisions import (
    SpanState,
    last_labelling,
    last_span_revision,
    revise_labels,
    revise_span,
)
from annotations.store import Store
from sidu_core.errors import SiduError

_QUOTED = 160
_BY_A_COMMAND = "The command line"


@dataclass(frozen=True)
class Change:
    kind: Literal["span", "labels", "event"]
    id: int
    at: datetime
    who: str
    what: str
    document_id: int | None
    document: str | None
    remedy: str | None  # what `restore` would do, if anything


@dataclass(frozen=True)
class Search:
    """An import or a merge is one change of the project's. A document lists its own part of it."""

    project_id: int | None  # None asks for the server's own changes
    document_id: int | None = None
    person: str | None = None


def changes(store: Store, search: Search, offset: int, limit: int) -> list[Change]:
    """The newest first."""
    with store.reading() as session:
        readers = (_spans, _labellings, _events) if search.project_id else (_events,)
        found = [change for read in readers for change in read(session, search, offset + limit)]
    found.sort(key=lambda change: (change.at, change.id), reverse=True)
    return found[offset : offset + limit]


def people_in(store: Store, project_id: int) -> list[str]:
    owners = select(Layer.person_id).join(Document).where(Document.project_id == project_id)
    actors = select(Event.actor_id).filter_by(project_id=project_id)
    query = select(Person.name).where(Person.id.in_(owners) | Person.id.in_(actors))
    with store.reading() as session:
        return sorted(set(session.scalars(query)))


def restore(store: Store, project_id: int, change: Change) -> None:
    assert store.actor
    if change.kind == "event":
        _undo(store, project_id, change)
        return
    with store.writing() as session:
        old = session.get(SpanRevision if change.kind == "span" else LabelRevision, change.id)
        if not isinstance(old, SpanRevision | LabelRevision):
            raise SiduError("its document has been purged")
        layer = session.get_one(Layer, old.layer_id)
        document = session.get_one(Document, layer.document_id)
        if (document.id, document.project_id) != (change.document_id, project_id):
            raise SiduError("its document has been purged")
        if layer.state == SUBMITTED:
            raise SiduError("that layer is submitted or finished; reopen it under Adjudicate first")
        actor, operation = Author(store.actor), uuid.uuid4().hex
        if isinstance(old, LabelRevision):
            base = (last_labelling(session, layer.id) or old).operation
            revise_labels(
                session, layer, actor, operation, base, [choice.label_id for choice in old.choices]
            )
        else:
            quote = session.get_one(FrozenText, document.text_hash).content[old.start : old.end]
            state = SpanState(old.span, old.start, old.end, quote, old.label_id, old.note)
            new = revise_span(
                session,
                layer,
                actor,
                operation,
                (last_span_revision(session, old.span) or old).operation,
                state,
            )
            new.saw_heatmap, new.provenance = old.saw_heatmap, old.provenance


def _undo(store: Store, project_id: int, change: Change) -> None:
    with store.reading() as session:
        event = session.scalar(select(Event).filter_by(id=change.id, project_id=project_id))
        if event is None or event.before is None:
            raise SiduError("this change cannot be undone")
        remedy = ProjectEvents(session, project_id).remedy(event)
    if remedy is None or remedy.title != change.remedy:
        raise SiduError("it has been undone or changed again since; see the top of the history")
    remedy.apply(store)


def _revisions(
    table: type[SpanRevision | LabelRevision], search: Search
) -> Select[*tuple[Any, ...]]:
    owner, actor = aliased(Person), aliased(Person)
    query = (
        select(table, Document.id, Document.name, owner.name, owner.is_model, actor.name)
        .join(Layer, table.layer_id == Layer.id)
        .join(Document)
        .join(owner, Layer.person_id == owner.id)
        .outerjoin(actor, table.actor_id == actor.id)
        .where(Document.project_id == search.project_id, table.visible())
    )
    if search.person:
        query = query.where((owner.name == search.person) | (actor.name == search.person))
    if search.document_id:
        return query.where(Document.id == search.document_id).order_by(
            table.created_at.desc(), table.id.desc()
        )
    return query.where(table.import_id.is_(None), ~table.by_merge).order_by(table.id.desc())


def _spans(session: Session, search: Search, limit: int) -> Iterator[Change]:
    labels = _labels(session, search)
    for span, *place in session.execute(_revisions(SpanRevision, search).limit(limit)).all():
        length = min(span.end - span.start, _QUOTED)
        piece = select(func.substr(FrozenText.content, span.start + 1, length)).join(Document)
        quote = " ".join(str(session.scalar(piece.where(Document.id == place[0]))).split())
        quote += "…" if length < span.end - span.start else ""
        verb = "deleted" if span.deleted else "marked" if span.number == 1 else "changed a span to"
        what = f"{verb} “{quote}” as {labels[span.label_id].name}"
        what += f", with the note “{span.note}”" if span.note else ""
        if span.provenance and not span.deleted:
            what += f" ({Provenance.model_validate(span.provenance)})"
        last = last_span_revision(session, span.span)
        assert last
        remedy = "Bring back" if last.deleted else "Restore" if _differs(span, last) else None
        remedy = None if labels[span.label_id].is_deleted else remedy
        yield _change("span", span, what, remedy, *place)


def _differs(one: SpanRevision, other: SpanRevision) -> bool:
    return any(getattr(one, x) != getattr(other, x) for x in ("start", "end", "label_id", "note"))


def _labellings(session: Session, search: Search, limit: int) -> Iterator[Change]:
    labels = _labels(session, search)
    for labelling, *place in session.execute(_revisions(LabelRevision, search).limit(limit)).all():
        own, last = (
            {labels[choice.label_id] for choice in one.choices}
            for one in (labelling, last_labelling(session, labelling.layer_id) or labelling)
        )
        names = ", ".join(sorted(label.name for label in own))
        what = f"labelled the document {names}" if own else "cleared the document's labels"
        can_return = own != last and not any(label.is_deleted for label in own)
        yield _change("labels", labelling, what, "Restore" if can_return else None, *place)


def _change(
    kind: Literal["span", "labels"], revision: Any, what: str, remedy: str | None, *place: Any
) -> Change:
    document_id, document, name, is_model, actor = place
    owner = Author(name, is_model)
    if actor:
        what += " in the gold" if owner == GOLD else f" in the layer of {owner}"
    what += " (imported)" if revision.import_id else ""
    what += " (by merging labels)" if revision.by_merge else ""
    who = actor or str(owner)
    return Change(kind, revision.id, revision.created_at, who, what, document_id, document, remedy)


def _events(session: Session, search: Search, limit: int) -> Iterator[Change]:
    query = select(Event, Person.name, Document.name).select_from(Event)
    query = query.outerjoin(Person).outerjoin(Document).where(Event.project_id == search.project_id)
    if search.person:
        query = query.where(Person.name == search.person)
    if search.document_id:
        query = query.where(Event.document_id == search.document_id)
    events = ProjectEvents(session, search.project_id or 0)
    for event, who, document in session.execute(query.order_by(Event.id.desc()).limit(limit)).all():
        remedy = events.remedy(event)
        yield Change(
            "event",
            event.id,
            event.created_at,
            who or _BY_A_COMMAND,
            events.what(event),
            event.document_id,
            document,
            remedy.title if remedy else None,
        )


def _labels(session: Session, search: Search) -> dict[int, Label]:
    """Deleted ones too, which past states may have."""
    own = select(Label).filter_by(project_id=search.project_id)
    return {label.id: label for label in session.scalars(own)}
