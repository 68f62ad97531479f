"""Find, list and remove a project's documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from sqlalchemy import ColumnElement, bindparam, exists, func, select, update

from annotations.layers import LayerState, is_current_labelling, is_live_span, layers_by_document
from annotations.people import Author
from annotations.store import Store
from annotations.tables import (
    Document,
    FrozenText,
    LabelChoice,
    LabelRevision,
    Layer,
    Person,
    SpanRevision,
    now,
)

Status: TypeAlias = Literal["all", "mine", "not mine", "rationales", "no rationales", "removed"]


@dataclass(frozen=True)
class DocumentInfo:
    id: int
    project_id: int
    name: str
    split: str | None
    text_hash: str
    word_count: int


@dataclass(frozen=True)
class Query:
    project_id: int
    me: Author
    search: str = ""
    split: str | None = None
    label_id: int | None = None
    status: Status = "all"


DOCUMENT_INFO = select(
    Document.id,
    Document.project_id,
    Document.name,
    Document.split,
    Document.text_hash,
    FrozenText.word_count,
).join(FrozenText)
_TEXT = select(FrozenText.content).where(FrozenText.hash == bindparam("hash"))


def in_project(project_id: int, *, removed: bool = False) -> ColumnElement[bool]:
    state = Document.removed_at.is_not(None) if removed else Document.removed_at.is_(None)
    return (Document.project_id == project_id) & Document.visible() & state


def get_document(store: Store, document_id: int) -> DocumentInfo | None:
    with store.reading() as session:
        row = session.execute(
            DOCUMENT_INFO.where(Document.id == document_id, Document.visible())
        ).first()
    return DocumentInfo(*row) if row else None


def get_text(store: Store, text_hash: str) -> str:
    row = store.one_row(_TEXT, hash=text_hash)
    assert row, "a text stays for as long as anything refers to it"
    return str(row.content)


def count_documents(store: Store, query: Query) -> int:
    with store.reading() as session:
        return session.scalar(select(func.count(Document.id)).where(*_conditions(query))) or 0


def count_words(store: Store, project_id: int) -> int:
    total = select(func.sum(FrozenText.word_count)).join(Document).where(in_project(project_id))
    with store.reading() as session:
        return session.scalar(total) or 0


def list_documents(
    store: Store, query: Query, offset: int, limit: int
) -> list[tuple[DocumentInfo, list[LayerState]]]:
    page = (
        DOCUMENT_INFO.where(*_conditions(query)).order_by(Document.id).offset(offset).limit(limit)
    )
    with store.reading() as session:
        documents = [DocumentInfo(*row) for row in session.execute(page)]
        layers = layers_by_document(session, [document.id for document in documents])
    return [(document, layers[document.id]) for document in documents]


def document_names(store: Store, project_id: int) -> dict[int, str]:
    names = select(Document.id, Document.name).where(in_project(project_id)).order_by(Document.id)
    with store.reading() as session:
        return {row.id: row.name for row in session.execute(names)}


def next_document(store: Store, query: Query, after: int) -> int | None:
    """The next match, starting over at the top when there is none further down."""
    others = select(Document.id).where(*_conditions(query), Document.id != after)
    with store.reading() as session:
        return session.scalar(others.order_by(Document.id < after, Document.id).limit(1))


def splits(store: Store, project_id: int) -> list[str]:
    with store.reading() as session:
        found = session.scalars(select(Document.split).where(in_project(project_id)).distinct())
        return sorted(split for split in found if split)


def set_removed(store: Store, ids: Sequence[int], *, removed: bool) -> None:
    """Hide documents or bring them back. Their annotations stay as they are."""
    with store.writing() as session:
        session.execute(
            update(Document)
            .where(Document.id.in_(ids))
            .values(removed_at=now() if removed else None)
        )


def _conditions(query: Query) -> list[ColumnElement[bool]]:
    conditions = [in_project(query.project_id, removed=query.status == "removed")]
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
        conditions.append(
            _has_labels(LabelRevision.choices.any(LabelChoice.label_id == query.label_id))
        )
    if query.status in ("mine", "not mine"):
        me = select(Person.id).filter_by(name=query.me.name, is_model=query.me.is_model)
        mine = Layer.person_id.in_(me)
        worked_on = _has_spans(mine) | _has_labels(mine, LabelRevision.choices.any())
        conditions.append(worked_on if query.status == "mine" else ~worked_on)
    if query.status in ("rationales", "no rationales"):
        conditions.append(_has_spans() if query.status == "rationales" else ~_has_spans())
    return conditions


def _has_spans(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    return exists().where(
        Layer.document_id == Document.id,
        SpanRevision.layer_id == Layer.id,
        is_live_span(),
        *conditions,
    )


def _has_labels(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    return exists().where(
        Layer.document_id == Document.id,
        LabelRevision.layer_id == Layer.id,
        is_current_labelling(),
        *conditions,
    )
