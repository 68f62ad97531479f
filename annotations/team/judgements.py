"""Reviewers' verdicts on passages that an explainer ranked highest and nobody had marked."""

import hashlib
import uuid
from dataclasses import dataclass
from textwrap import shorten

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from annotations.events import record_event
from annotations.layers import ensure_layer
from annotations.people import MODEL_SUGGESTED, Author, ensure_person
from annotations.provenance import Provenance
from annotations.revising import SpanState, last_span_revision, revise_span
from annotations.store import Store
from annotations.tables import Document, FrozenText, Judgement, Label
from sidu_core.errors import SiduError


@dataclass(frozen=True, order=True)
class Passage:
    document_id: int
    start: int
    end: int
    label_ids: tuple[int, ...]  # several, where the model's label is a topic that merges them


class Verdicts:
    def __init__(self, store: Store, project_id: int) -> None:
        key = (Judgement.document_id, Judgement.start, Judgement.end, Judgement.label_id)
        query = select(Judgement.is_valid, *key).join(Document).filter_by(project_id=project_id)
        with store.reading() as session:
            self._known = {tuple(row[1:]): row.is_valid for row in session.execute(query)}

    def __len__(self) -> int:
        return len(self._known)

    def of(self, passage: Passage) -> bool | None:
        place = (passage.document_id, passage.start, passage.end)
        found = [self._known.get((*place, label)) for label in passage.label_ids]
        return True if any(found) else None if None in found else False


def judge(store: Store, passage: Passage, is_valid: bool | None) -> None:
    """None takes a verdict back. A valid passage goes into the model-suggested layer."""
    assert store.actor
    judge = Author(store.actor)
    with store.writing() as session:
        document = session.get(Document, passage.document_id)
        if document is None:
            raise SiduError("its document has been purged")
        quote = session.get_one(FrozenText, document.text_hash).content[passage.start : passage.end]
        for label_id in passage.label_ids:
            key = {"document_id": document.id, "label_id": label_id}
            key |= {"start": passage.start, "end": passage.end}
            session.execute(delete(Judgement).filter_by(**key))
            if is_valid is not None:
                person_id = ensure_person(session, judge).id
                session.add(Judgement(**key, is_valid=is_valid, person_id=person_id))
            span = hashlib.sha256(repr([document.text_hash, *key.values()]).encode()).hexdigest()[
                :32
            ]
            state = SpanState(
                span, passage.start, passage.end, quote, label_id, deleted=not is_valid
            )
            _suggest(session, document.id, judge, state)
        names = " or ".join(session.get_one(Label, label).name for label in passage.label_ids)
        verdict = {True: "valid", False: "no valid", None: "undecided as"}[is_valid]
        what = f"judged “{shorten(quote, 160, placeholder='…')}” {verdict} evidence for {names}"
        record_event(session, "judgement", what, document.project_id, document.id)


def _suggest(session: Session, document_id: int, judge: Author, state: SpanState) -> None:
    last = last_span_revision(session, state.span)
    if state.deleted == (last is None or last.deleted):
        return
    layer = ensure_layer(session, document_id, ensure_person(session, MODEL_SUGGESTED).id)
    revision = revise_span(
        session, layer, judge, uuid.uuid4().hex, last.operation if last else None, state
    )
    revision.saw_heatmap = True
    revision.provenance = Provenance(how="model-suggested", by=judge.name).model_dump(mode="json")
