"""Zaidan's movie reviews, whose rationales stand between `<POS>` or `<NEG>` tags."""

import re
from collections.abc import Iterator

from annotations.exchange.formats.common.archives import Members
from annotations.exchange.records import DocumentRecord, Remarks, SpanRecord
from annotations.projects.people import Author
from annotations.projects.schemes import SENTIMENT
from sidu_core.errors import SiduError
from sidu_core.text.files import read_text
from sidu_core.text.freezing import freeze

AUTHOR = Author("Zaidan, Eisner and Piatko 2007")
REVIEW_NAME = re.compile(r"(neg|pos)R?_\d+\.txt")

# A tag stands between spaces like a word, so it takes the one on its inner side with it.
_TAG = re.compile(r"<(POS|NEG)>\s*|\s*</(POS|NEG)>")


def read_zaidan(
    members: Members, remarks: Remarks, encoding: str | None
) -> Iterator[DocumentRecord]:
    for path, stream in members():
        if any(part.startswith("noRats") for part in path.parts):
            remarks.add("Copies without rationales skipped", path.name)
        elif REVIEW_NAME.fullmatch(path.name):
            with remarks.checking(path):
                content = read_text(stream, remarks.about_file(path), encoding)
                yield read_review(path.name, content, remarks)
        else:
            remarks.add("Files skipped because they are not named like Zaidan's reviews", path.name)


def read_review(name: str, content: str, remarks: Remarks) -> DocumentRecord:
    named = REVIEW_NAME.fullmatch(name)
    if not named:
        raise SiduError("a review's name gives its class, as in negR_000.txt or pos_900.txt")
    text, spans = _without_tags(freeze(content))
    if freeze(text) != text:
        raise SiduError("a tag stands inside a character")
    kept = [span for span in spans if span.start < span.end]
    for _ in range(len(spans) - len(kept)):
        remarks.add("Empty spans skipped", name)
    return DocumentRecord(name, name, text, None, {AUTHOR: [named[1].upper()]}, kept, SENTIMENT)


def _without_tags(tagged: str) -> tuple[str, list[SpanRecord]]:
    spans, removed = [], 0
    opened: tuple[str, int] | None = None
    for tag in _TAG.finditer(tagged):
        place = tag.start() - removed
        removed += len(tag[0])
        if tag[1] and not opened:
            opened = tag[1], place
        elif opened and tag[2] == opened[0]:
            spans.append(SpanRecord(opened[1], place, opened[0], AUTHOR))
            opened = None
        else:
            raise SiduError(f"the tag {tag[0].strip()} at character {tag.start():,} has no partner")
    if opened:
        raise SiduError(f"the last <{opened[0]}> is never closed")
    return _TAG.sub("", tagged), spans
