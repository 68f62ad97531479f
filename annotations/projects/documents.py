"""Look up and remove a project's documents."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, bindparam, func, select

from annotations.projects.events import record_event
from annotations.schema import Document, FrozenText, now
from annotations.store import Store
from sidu_core.errors import SiduError


@dataclass(frozen=True)
class DocumentInfo:
    id: int
    project_id: int
    name: str
    split: str | None
    text_hash: str
    word_count: int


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


def all_documents(store: Store, project_id: int) -> list[DocumentInfo]:
    with store.reading() as session:
        rows = session.execute(DOCUMENT_INFO.where(in_project(project_id)).order_by(Document.id))
        return [DocumentInfo(*row) for row in rows]


def find_by_text(store: Store, project_id: int, text_hash: str) -> int | None:
    alike = select(Document.id).where(in_project(project_id), Document.text_hash == text_hash)
    with store.reading() as session:
        return session.scalar(alike.order_by(Document.id).limit(1))


def get_text(store: Store, text_hash: str) -> str:
    row = store.one_row(_TEXT, hash=text_hash)
    if row is None:
        raise SiduError("the document has been purged")
    return str(row.content)


def count_words(store: Store, project_id: int) -> int:
    total = select(func.sum(FrozenText.word_count)).join(Document).where(in_project(project_id))
    with store.reading() as session:
        return session.scalar(total) or 0


def splits(store: Store, project_id: int) -> list[str]:
    with store.reading() as session:
        found = session.scalars(select(Document.split).where(in_project(project_id)).distinct())
        return sorted(split for split in found if split)


def set_removed(store: Store, ids: Sequence[int], *, removed: bool) -> None:
    """Hide documents or bring them back. Their annotations stay as they are."""
    with store.writing() as session:
        for document in session.scalars(select(Document).where(Document.id.in_(ids))).all():
            if bool(document.removed_at) != removed:
                document.removed_at = now() if removed else None
                what = "removed this document" if removed else "brought this document back"
                record_event(
                    session,
                    "removal",
                    what,
                    document.project_id,
                    document.id,
                    before={} if removed else None,
                )
