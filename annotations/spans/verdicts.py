"""Store reviewers' verdicts on the labels and passages that a model proposed."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from textwrap import shorten

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from annotations.projects.events import record_event
from annotations.projects.people import MODEL_SUGGESTED, Author, ensure_person
from annotations.projects.projects import labels_of
from annotations.schema import Document, FrozenText, Judgement, Label, Layer, Person, SpanRevision
from annotations.spans.layers import ensure_layer, is_by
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


@dataclass(frozen=True, order=True)
class Passage:
    document_id: int
    start: int
    end: int  # 0 stands for the label itself
    label_ids: tuple[int, ...]  # several, where the model's label is a topic that merges them


@dataclass(frozen=True)
class Verdict:
    passage: Passage
    is_valid: bool | None
    model: str = ""  # the version that proposed the passage
    guess: float | None = None  # a taught model's log-odds of a yes, before it learns from this
    operation: str | None = None  # the sender's id, which makes resending harmless


class Verdicts:
    def __init__(self, store: Store, project_id: int) -> None:
        key = (Judgement.document_id, Judgement.start, Judgement.end, Judgement.label_id)
        query = select(Judgement.is_valid, *key).join(Document).filter_by(project_id=project_id)
        with store.reading() as session:
            rows = session.execute(query.where(Judgement.end > 0))
            self._known = {tuple(row[1:]): row.is_valid for row in rows}

    def __len__(self) -> int:
        return len(self._known)

    def of(self, passage: Passage) -> bool | None:
        place = (passage.document_id, passage.start, passage.end)
        found = [self._known.get((*place, label)) for label in passage.label_ids]
        return True if any(found) else None if None in found else False


def verdicts_on(store: Store, document_id: int) -> dict[tuple[int, int, int], tuple[bool, str]]:
    """By label, start and end, each with its judge's name."""
    query = select(Judgement, Person.name).join(Person).where(Judgement.document_id == document_id)
    with store.reading() as session:
        return {
            (one.label_id, one.start, one.end): (one.is_valid, name)
            for one, name in session.execute(query)
        }


def judge(store: Store, passage: Passage, is_valid: bool | None, *, model: str = "") -> None:
    """None takes one's own verdict back. What is accepted goes into the model-suggested layer."""
    judge_all(store, [Verdict(passage, is_valid, model)])


def judge_all(store: Store, verdicts: Sequence[Verdict]) -> None:
    """Stores all of them, or none."""
    assert store.actor
    with store.writing() as session:
        for verdict in verdicts:
            store_verdict(session, Author(store.actor), verdict)


def store_verdict(session: Session, judge: Author, verdict: Verdict) -> None:
    passage, is_valid = verdict.passage, verdict.is_valid
    start, end = passage.start, passage.end
    document = session.get(Document, passage.document_id)
    if document is None:
        raise SiduError("its document has been purged")
    if document.removed_at and is_valid is not None:
        raise SiduError("its document has been removed")
    if not {*passage.label_ids} <= {x.id for x in labels_of(session, document.project_id)}:
        raise SiduError("its label has been deleted or merged into another")
    text = session.get_one(FrozenText, document.text_hash).content
    quote = text[start:end]
    if (start or end) and not (0 <= start < end <= len(text) and quote.strip()):
        raise SiduError(f"characters {start} to {end} are no passage of {document.name}")
    person_id = ensure_person(session, judge).id
    for label_id in passage.label_ids:
        key = {"document_id": document.id, "label_id": label_id, "start": start, "end": end}
        present = session.scalar(select(Judgement.person_id).filter_by(**key))
        if is_valid is None and present not in (None, person_id):
            raise SiduError("someone else has given this verdict since; give yours instead")
        session.execute(delete(Judgement).filter_by(**key))
        if is_valid is not None:
            about = {"is_valid": is_valid, "model": verdict.model, "guess": verdict.guess}
            session.add(Judgement(**key, **about, person_id=person_id))
        if end:
            state = SpanState(uuid.uuid4().hex, start, end, quote, label_id, deleted=not is_valid)
            _suggest(session, document.id, judge, state)
    names = " or ".join(session.get_one(Label, label).name for label in passage.label_ids)
    if end:
        found = {True: "valid", False: "no valid", None: "undecided as"}[is_valid]
        what = f"judged “{shorten(quote, 160, placeholder='…')}” {found} evidence for {names}"
    else:
        verb = {True: "accepted", False: "rejected", None: "took back the verdict on"}[is_valid]
        what = f"{verb} the model's label {names}"
        if len(passage.label_ids) == 1:  # a topic does not say which of its labels applies
            _suggest_label(session, document, judge, *passage.label_ids, is_valid=bool(is_valid))
    what += f" (model {verdict.model})" if verdict.model else ""
    record_event(
        session, "judgement", what, document.project_id, document.id, operation=verdict.operation
    )


def _suggest_label(
    session: Session, document: Document, judge: Author, label_id: int, *, is_valid: bool
) -> None:
    """An accepted label takes the place of one that it excludes, and of that one's verdict."""
    suggested = ensure_person(session, MODEL_SUGGESTED).id
    layer = session.scalar(select(Layer).filter_by(document_id=document.id, person_id=suggested))
    last = last_labelling(session, layer.id) if layer else None
    before = {choice.label_id for choice in last.choices} if last else set()
    after = before - {label_id}
    if is_valid:
        groups = {label.id: label.group for label in labels_of(session, document.project_id)}
        rivals = {x for x in after if groups[label_id] and groups[x] == groups[label_id]}
        own = delete(Judgement).filter_by(document_id=document.id, end=0)
        session.execute(own.where(Judgement.label_id.in_(rivals)))
        after = after - rivals | {label_id}
    if after != before:
        layer = ensure_layer(session, document.id, suggested)
        revise_labels(
            session, layer, judge, uuid.uuid4().hex, last.operation if last else None, sorted(after)
        )


def _suggest(session: Session, document_id: int, judge: Author, state: SpanState) -> None:
    """The layer's earlier span at this place, imported or not, is the one that is revised."""
    alike = select(SpanRevision.span).filter_by(
        start=state.start, end=state.end, label_id=state.label
    )
    own = alike.join(Layer).where(Layer.document_id == document_id, is_by(MODEL_SUGGESTED))
    state = replace(
        state, span=session.scalar(own.where(SpanRevision.visible()).limit(1)) or state.span
    )
    last = last_span_revision(session, state.span)
    if state.deleted == (last is None or last.deleted):
        return
    layer = ensure_layer(session, document_id, ensure_person(session, MODEL_SUGGESTED).id)
    revision = revise_span(
        session, layer, judge, uuid.uuid4().hex, last.operation if last else None, state
    )
    revision.saw_heatmap = True
    revision.provenance = Provenance(how="model-suggested", by=judge.name).model_dump(mode="json")
