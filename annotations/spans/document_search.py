"""Search a project's documents by their text, and by the work that one user may see."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import aliased

from annotations.projects.documents import DOCUMENT_INFO, DocumentInfo, in_project
from annotations.projects.people import GOLD
from annotations.projects.rights import Right, User
from annotations.schema import Document, FrozenText, Label, LabelChoice, Layer
from annotations.spans.access import is_at_work, is_blind, open_to, texts_at_work, visible_layers
from annotations.spans.layers import (
    OPEN,
    SUBMITTED,
    LayerState,
    holds_label,
    holds_span,
    holds_work,
    is_by,
    is_finished,
    layers_by_document,
)
from annotations.store import Store

Status: TypeAlias = Literal[
    "all",
    "to do",
    "submitted",
    "mine",
    "not mine",
    "rationales",
    "no rationales",
    "gold",
    "removed",
]


@dataclass(frozen=True)
class Query:
    project_id: int
    user: User
    search: str = ""
    split: str | None = None
    label_id: int | None = None
    status: Status = "all"


def count_documents(store: Store, query: Query) -> int:
    with store.reading() as session:
        return session.scalar(select(func.count(Document.id)).where(*_conditions(query))) or 0


def ids_of(store: Store, query: Query) -> set[int]:
    with store.reading() as session:
        return set(session.scalars(select(Document.id).where(*_conditions(query))))


def list_documents(
    store: Store, query: Query, offset: int, limit: int
) -> list[tuple[DocumentInfo, list[LayerState]]]:
    page = (
        DOCUMENT_INFO.where(*_conditions(query)).order_by(Document.id).offset(offset).limit(limit)
    )
    with store.reading() as session:
        documents = [DocumentInfo(*row) for row in session.execute(page)]
        layers = layers_by_document(session, [document.id for document in documents])
        user, project_id = query.user, query.project_id
        at_work = texts_at_work(session, user, project_id, [x.text_hash for x in documents])

    def visible(document: DocumentInfo) -> list[LayerState]:
        state = next((x.state for x in layers[document.id] if x.author == user.author), None)
        blind = is_blind(user, project_id, state, document.text_hash in at_work)
        return visible_layers(user, project_id, layers[document.id], is_blind=blind)

    return [(document, visible(document)) for document in documents]


def around(store: Store, query: Query, document_id: int, reach: int) -> tuple[int, dict[int, str]]:
    """How many matches come before a document, and the names of those within reach of it."""
    names = select(Document.id, Document.name).where(*_conditions(query)).limit(reach)
    is_before = Document.id < document_id
    with store.reading() as session:
        before = session.execute(names.where(is_before).order_by(Document.id.desc())).all()
        after = session.execute(names.where(~is_before).order_by(Document.id)).all()
        place = session.scalar(
            select(func.count(Document.id)).where(*_conditions(query), is_before)
        )
    return place or 0, {row.id: row.name for row in (*reversed(before), *after)}


def next_document(store: Store, query: Query, after: int) -> int | None:
    """The next match, starting over at the top when there is none further down."""
    first = select(Document.id).where(*_conditions(query)).order_by(Document.id).limit(1)
    with store.reading() as session:
        below = session.scalar(first.where(Document.id > after))
        return below or session.scalar(first.where(Document.id < after))


def _conditions(query: Query) -> list[ColumnElement[bool]]:
    user, project_id, mine = query.user, query.project_id, is_by(query.user.author)
    if query.status == "removed":
        user.require(Right.REVIEW, project_id)
    conditions = [
        in_project(project_id, removed=query.status == "removed"),
        *open_to(user, project_id),
    ]
    # A filter must not tell what the rows hide.
    seen: list[ColumnElement[bool]] = []
    if not user.may(Right.SEE_ALL, project_id):
        seen = [mine]
    elif not user.may(Right.REVIEW, project_id):
        seen = [is_finished(), ~is_at_work(user)]
    if needle := query.search.strip().lower():
        in_text = exists().where(
            FrozenText.hash == Document.text_hash,
            func.lower(FrozenText.content).contains(needle, autoescape=True),
        )
        in_name = func.lower(Document.name).contains(needle, autoescape=True)
        conditions.append(in_name | in_text.correlate(Document))
    if query.split:
        conditions.append(Document.split == query.split)
    if query.label_id:
        conditions.append(_has_layer(holds_label(LabelChoice.label_id == query.label_id), *seen))
    if query.status in ("mine", "not mine"):
        annotated = _has_layer(mine, _is_annotated(project_id))
        conditions.append(annotated if query.status == "mine" else ~annotated)
    if query.status in ("rationales", "no rationales"):
        marked = _has_layer(holds_span(), *seen)
        conditions.append(marked if query.status == "rationales" else ~marked)
    if query.status in ("to do", "submitted"):
        state = OPEN if query.status == "to do" else SUBMITTED
        conditions.append(
            Document.id.in_(select(Layer.document_id).where(mine, Layer.state == state))
        )
    if query.status == "gold":
        user.require(Right.SEE_ALL, project_id)
        conditions.append(_has_layer(is_by(GOLD), is_finished(), *seen))
    return conditions


def _has_layer(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    return exists().where(Layer.document_id == Document.id, *conditions).correlate(Document)


def _is_annotated(project_id: int) -> ColumnElement[bool]:
    """Submitted, or else holding work that includes a class of each group that is on offer."""
    offered, chosen = aliased(Label), aliased(Label)
    classes = select(chosen.id).where(chosen.group == offered.group).correlate(offered)
    lacks_a_class = exists().where(
        offered.project_id == project_id,
        offered.group.is_not(None),
        ~offered.is_retired,
        ~holds_label(LabelChoice.label_id.in_(classes)),
    )
    return (Layer.state == SUBMITTED) | (holds_work() & ~lacks_a_class.correlate(Layer))
