"""Store what a document keeps of its file: pages, headings and, for a PDF, the file itself."""

import hashlib
import time
from dataclasses import dataclass

from sqlalchemy import select

from annotations.schema import Document, OriginalPart
from annotations.store import Store
from sidu_core.text.structure import Structure

_PART_BYTES = 2 * 1024**2


@dataclass(frozen=True)
class Layout:
    structure: Structure
    original: str | None


def layout_of(store: Store, document_id: int) -> Layout:
    query = select(Document.structure, Document.original).filter_by(id=document_id)
    with store.reading() as session:
        structure, original = session.execute(query).one()
    return Layout(Structure.from_json(structure), original)


def original_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def save_original(store: Store, content: bytes, pause: float) -> None:
    digest = original_hash(content)
    with store.reading() as session:
        stored = set(session.scalars(select(OriginalPart.number).filter_by(hash=digest)))
    for number, start in enumerate(range(0, len(content), _PART_BYTES)):
        if number not in stored:
            with store.writing() as session:
                part = content[start : start + _PART_BYTES]
                session.add(OriginalPart(hash=digest, number=number, content=part))
            time.sleep(pause)


def load_original(store: Store, digest: str) -> bytes:
    parts = select(OriginalPart.content).filter_by(hash=digest).order_by(OriginalPart.number)
    with store.reading() as session:
        return b"".join(session.scalars(parts))
