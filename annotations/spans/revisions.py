"""Append a revision to a layer, once it is checked against the text, the labels and its base."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from annotations.projects.people import GOLD, Author, ensure_person, has_seen_heatmap
from annotations.projects.projects import LabelInfo, check_exclusive, labels_of
from annotations.schema import (
    Document,
    FrozenText,
    LabelChoice,
    LabelRevision,
    Layer,
    Person,
    Revision,
    SpanRevision,
)
from annotations.spans.layers import is_live_span
from annotations.spans.provenance import Provenance, Source, trace
from sidu_core.errors import SiduError


class StaleError(SiduError):
    def __init__(self, current: str | None) -> None:
        super().__init__("it was changed in another tab or by someone else")
        self.current = current


@dataclass(frozen=True)
class SpanState:
    span: str
    start: int
    end: int
    quote: str
    label: int
    note: str = ""
    deleted: bool = False


def revise_span(
    session: Session,
    layer: Layer,
    actor: Author,
    operation: str,
    base: str | None,
    state: SpanState,
    sources: Sequence[str] | None = None,
) -> SpanRevision:
    """Append a span's new state, and give its current revision. Only the gold has `sources`."""
    document = session.get_one(Document, layer.document_id)
    [label] = _find_labels(session, document, [state.label])
    text = session.get_one(FrozenText, document.text_hash).content
    start, end = state.start, state.end
    if not start < end <= len(text) or text[start:end] != state.quote:
        raise SiduError(f"characters {start} to {end} of the document are not the selected text")
    if not state.quote.strip():
        raise SiduError("the selection holds only whitespace")
    last = last_span_revision(session, state.span)
    if last and last.layer_id != layer.id:
        raise SiduError("the span belongs to someone else")
    if label.is_retired and not sources and not (last and last.label_id == label.id):
        raise _retired(label)
    if stored := _already_stored(session, layer, state, last, base):
        return stored
    revision = SpanRevision(
        span=state.span,
        start=start,
        end=end,
        label_id=state.label,
        note=state.note,
        deleted=state.deleted,
    )
    # A heatmap can bias where a span lies and what it is called, but not a note about it.
    if last and (last.start, last.end, last.label_id) == (start, end, state.label):
        revision.saw_heatmap, revision.provenance = last.saw_heatmap, last.provenance
    else:
        revision.saw_heatmap = has_seen_heatmap(session, actor, document.text_hash)
        if sources is not None:
            _trace(session, revision, last, document, sources, actor)
    _append(session, revision, last, layer, actor, operation, base)
    return revision


def revise_labels(
    session: Session, layer: Layer, actor: Author, operation: str, base: str | None, ids: list[int]
) -> None:
    chosen = _find_labels(session, session.get_one(Document, layer.document_id), ids)
    check_exclusive(chosen)
    # An import never replaces its author's own labels, so what it has staged here gives way.
    session.execute(
        delete(LabelRevision).filter_by(layer_id=layer.id).where(~LabelRevision.visible())
    )
    last = last_labelling(session, layer.id)
    before = {choice.label_id for choice in last.choices} if last else set()
    if last and base != last.operation and before == set(ids):
        return  # someone else has just chosen the same, which is no conflict
    is_gold = session.get_one(Person, layer.person_id).name == GOLD.name
    for label in chosen:
        if label.is_retired and label.id not in before and not is_gold:
            raise _retired(label)
    revision = LabelRevision(choices=[LabelChoice(label_id=label.id) for label in chosen])
    _append(session, revision, last, layer, actor, operation, base)


def last_span_revision(session: Session, span: str) -> SpanRevision | None:
    history = select(SpanRevision).filter_by(span=span)
    return session.scalar(history.order_by(SpanRevision.number.desc()).limit(1))


def last_labelling(session: Session, layer_id: int) -> LabelRevision | None:
    history = select(LabelRevision).filter_by(layer_id=layer_id)
    return session.scalar(history.order_by(LabelRevision.number.desc()).limit(1))


def _already_stored(
    session: Session, layer: Layer, state: SpanState, last: SpanRevision | None, base: str | None
) -> SpanRevision | None:
    """The revision in which another tab or reviewer has just saved the same, if there is one."""
    place = (state.start, state.end, state.label)
    is_in_place = last is not None and (last.start, last.end, last.label_id) == place
    if last and base != last.operation:
        is_same = is_in_place and (last.note, last.deleted) == (state.note, state.deleted)
        return last if is_same else None
    if state.deleted or (last and is_in_place and not last.deleted):
        return None
    alike = select(SpanRevision).filter_by(
        layer_id=layer.id, start=state.start, end=state.end, label_id=state.label
    )
    twin = session.scalar(alike.where(is_live_span()).limit(1))
    if twin and (last or state.note not in ("", twin.note)):
        raise SiduError("these words are already marked with this label")
    return twin


def _retired(label: LabelInfo) -> SiduError:
    return SiduError(f"the label {label.name} is retired, and takes no new annotations")


def _append(
    session: Session,
    revision: Revision,
    last: Revision | None,
    layer: Layer,
    actor: Author,
    operation: str,
    base: str | None,
) -> None:
    if base != (current := last.operation if last else None):
        raise StaleError(current)
    person_id = ensure_person(session, actor).id
    revision.actor_id = None if person_id == layer.person_id else person_id
    revision.operation, revision.layer_id = operation, layer.id
    revision.number = last.number + 1 if last else 1
    session.add(revision)


def _trace(
    session: Session,
    revision: SpanRevision,
    last: SpanRevision | None,
    document: Document,
    wanted: Sequence[str],
    actor: Author,
) -> None:
    """A span keeps the sources that it began with."""
    if last:
        first = session.scalars(select(SpanRevision).filter_by(span=last.span, number=1)).one()
        sources = Provenance.model_validate(first.provenance).sources if first.provenance else ()
        labels, seen = {first.label_id}, [first.saw_heatmap]
    else:
        query = select(SpanRevision, Person).join(Layer, SpanRevision.layer_id == Layer.id)
        query = query.join(Person, Layer.person_id == Person.id).order_by(
            Person.name, SpanRevision.start
        )
        own = query.where(Layer.document_id == document.id, SpanRevision.operation.in_(wanted))
        rows = session.execute(own).all() if wanted else []
        if len(rows) != len(set(wanted)):
            raise SiduError("the span that it takes up is not in this document")
        sources = tuple(
            Source(annotator=who.name, model_labelled=who.is_model, start=span.start, end=span.end)
            for span, who in rows
        )
        labels, seen = {span.label_id for span, _ in rows}, [span.saw_heatmap for span, _ in rows]
    is_relabelled = labels != {revision.label_id}
    found = trace(revision.start, revision.end, sources, actor.name, is_relabelled=is_relabelled)
    if found.how in ("edited", "marked"):
        seen.append(revision.saw_heatmap)
    revision.saw_heatmap = True if any(seen) else None if None in seen else False
    revision.provenance = found.model_dump(mode="json")


def _find_labels(session: Session, document: Document, ids: Sequence[int]) -> list[LabelInfo]:
    found = [label for label in labels_of(session, document.project_id) if label.id in ids]
    if len(found) != len(set(ids)):
        raise SiduError("the label is not one of this project's")
    return found
