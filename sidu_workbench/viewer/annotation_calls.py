"""The viewer's requests for a document and its annotations."""

import threading
from base64 import b64encode
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, Field

from annotations.projects import documents
from annotations.projects.originals import layout_of, load_original
from annotations.projects.people import GOLD
from annotations.projects.rights import User
from annotations.spans.access import Access, access_to
from annotations.spans.layers import read_layers
from annotations.spans.operations import apply_operations
from annotations.store import Store
from sidu_core.errors import SiduError
from sidu_core.readers.any_document import page_picture
from sidu_core.text.display_rows import block_starts
from sidu_core.text.outline import as_cited, outline
from sidu_core.text.segments import sentences, words
from sidu_core.text.structure import Heading
from sidu_workbench.viewer.arrays import as_integers

_laying_out = threading.Lock()


class AboutDocument(BaseModel):
    document: int = Field(ge=0, lt=2**31)

    def access(self, store: Store, user: User) -> Access:
        return access_to(store, user, self.document)


class Ping(BaseModel):
    pass


class LayersCall(AboutDocument):
    only_mine: bool


class PageCall(AboutDocument):
    page: int = Field(ge=1)


class SaveCall(BaseModel):
    operations: list[Any] = Field(max_length=100)  # each is checked alone, and refused alone


def me(_store: Store, user: User, _call: Ping) -> object:
    """Lets a page notice that its sign-in has ended."""
    return user.author.name


def document(store: Store, user: User, call: AboutDocument) -> object:
    text_hash = call.access(store, user).text_hash
    own = layout_of(store, call.document)
    return _layout(store, text_hash) | {
        "pages": own.structure.pages,
        "sections": _sections(store, text_hash, own.structure.headings),
        "notes": own.structure.notes,
        "hasOriginal": bool(own.original),
    }


def page(store: Store, user: User, call: PageCall) -> object:
    call.access(store, user)
    if not (original := layout_of(store, call.document).original):
        raise SiduError("the workspace does not have this document's PDF")
    picture, pages = page_picture(load_original(store, original), call.page)
    return {"picture": b64encode(picture).decode(), "pages": pages}


@lru_cache(maxsize=4)
def _sections(
    store: Store, text_hash: str, headings: tuple[Heading, ...]
) -> list[tuple[int, int, str, str]]:
    found = outline(documents.get_text(store, text_hash), headings)
    return [(*own, cited.title) for own, cited in zip(found, as_cited(found), strict=True)]


def prepare_document(store: Store, text_hash: str) -> None:
    """Split a long text while the browser is still fetching the viewer's scripts."""
    threading.Thread(target=_layout, args=(store, text_hash), daemon=True).start()


def _layout(store: Store, text_hash: str) -> dict[str, object]:
    with _laying_out:  # or a request would repeat what is being prepared
        return _laid_out(store, text_hash)


@lru_cache(maxsize=4)
def _laid_out(store: Store, text_hash: str) -> dict[str, object]:
    text = documents.get_text(store, text_hash)
    return {
        "text": text,
        "words": as_integers(words(text)),
        "sentences": as_integers(sentences(text)),
        "blocks": block_starts(text),
    }


def layers(store: Store, user: User, call: LayersCall) -> object:
    access = call.access(store, user)
    found = read_layers(store, call.document, user.author if call.only_mine else None)
    return [
        {
            "author": str(layer.author),
            "mine": layer.author == user.author,
            "gold": layer.author == GOLD,
            "state": layer.state,
            "reason": layer.reason,
            "model": layer.author.is_model,
            "labels": layer.label_ids,
            "labelRevision": layer.label_revision,
            "spans": [
                {
                    "span": span.id,
                    "revision": span.revision,
                    "start": span.start,
                    "end": span.end,
                    "label": span.label_id,
                    "note": span.note,
                    "sawHeatmap": span.saw_heatmap,
                    "savedAt": span.saved_at.isoformat(),
                    "provenance": span.provenance and str(span.provenance),
                    "suggested": bool(span.provenance and span.provenance.is_model_suggested),
                }
                for span in layer.spans
            ],
        }
        for layer in access.visible(found)
    ]


def save(store: Store, user: User, call: SaveCall) -> object:
    return [asdict(outcome) for outcome in apply_operations(store, user, call.operations)]
