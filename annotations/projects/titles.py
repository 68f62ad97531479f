"""Look up the titles that documents give themselves."""

from collections.abc import Collection

from sqlalchemy import func, select

from annotations.schema import Document, FrozenText
from annotations.store import Store
from sidu_core.outline.document_title import TITLE_REACH, title_of
from sidu_core.text.structure import Structure


def titles_of(store: Store, document_ids: Collection[int]) -> dict[int, str]:
    """Empty for a document that has none, or whose name says the same."""
    top = func.substr(FrozenText.content, 1, TITLE_REACH)
    query = select(Document.id, Document.name, Document.structure, top).join(FrozenText)
    with store.reading() as session:
        rows = session.execute(query.where(Document.id.in_(document_ids))).all()
    titles = {}
    for document_id, name, structure, text in rows:
        title = title_of(text, Structure.from_json(structure))
        titles[document_id] = "" if title.casefold() in name.casefold() else title
    return titles
