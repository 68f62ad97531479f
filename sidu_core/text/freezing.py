"""Freeze text at import (NFC, `\\n` line ends) and carry offsets through that change."""

import hashlib
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator

import regex

from sidu_core.errors import SiduError
from sidu_core.limits import MAX_DOCUMENT_CHARACTERS

_LINE_END = re.compile(r"\r\n?")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Cf}]")
# ASCII never composes with what precedes it, so only these stretches can change.
_MAY_CHANGE = re.compile(r"\r\n?|[^\r]?[^\x00-\x7f]+")
_GRAPHEME = regex.compile(r"\X")


def freeze(raw: str) -> str:
    """The text as it is stored and explained. Refuses what cannot be a document."""
    if found := _NOT_TEXT.search(raw):
        raise SiduError(
            f"this is not text: character {found.start() + 1} is U+{ord(found.group()):04X}"
        )
    text = _normalised(raw)
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise SiduError(
            f"the text has {len(text):,} characters; the limit is {MAX_DOCUMENT_CHARACTERS:,}"
        )
    if not _VISIBLE.search(text):
        raise SiduError("the text is empty")
    return text


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class OffsetMap:
    """Turns a range of raw text into the range of frozen text with the same characters."""

    def __init__(self, raw: str) -> None:
        self._raw_starts: list[int] = []
        self._changes: list[tuple[int, int, int]] = []  # raw end, frozen start, frozen end
        shift = 0
        for start, piece in _changing_pieces(raw):
            length = len(_normalised(piece))
            self._raw_starts.append(start)
            self._changes.append((start + len(piece), start + shift, start + shift + length))
            shift += length - len(piece)

    def range(self, start: int, end: int) -> tuple[int, int]:
        """An edge inside a character that was composed moves outward to include it."""
        return self._offset(start, outward_is_end=False), self._offset(end, outward_is_end=True)

    def _offset(self, offset: int, *, outward_is_end: bool) -> int:
        index = bisect_right(self._raw_starts, offset - 1) - 1
        if index < 0:
            return offset
        raw_end, frozen_start, frozen_end = self._changes[index]
        if offset >= raw_end:
            return frozen_end + offset - raw_end
        return frozen_end if outward_is_end else frozen_start


def _normalised(raw: str) -> str:
    return unicodedata.normalize("NFC", _LINE_END.sub("\n", raw))


def _changing_pieces(raw: str) -> Iterator[tuple[int, str]]:
    if _normalised(raw) == raw:
        return
    for stretch in _MAY_CHANGE.finditer(raw):
        for grapheme in _GRAPHEME.finditer(stretch.group()):
            if _normalised(grapheme.group()) != grapheme.group():
                yield stretch.start() + grapheme.start(), grapheme.group()
