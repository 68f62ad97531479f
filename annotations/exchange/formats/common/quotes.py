"""Find quoted evidence in a text, for corpora that give no offsets."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from annotations.exchange.records import Remarks, SpanRecord
from annotations.projects.people import Author

_Place = tuple[int, int]


class _Squeezed:
    """A text without its whitespace or, if `loose`, without its case and punctuation too."""

    def __init__(self, text: str, *, loose: bool) -> None:
        self._table = {ord(c): _squeeze(c, loose) for c in set(text)}
        self._loose = loose
        self._squeezed = text.translate(self._table)
        codes = np.frombuffer(text.encode("utf-32-le"), dtype="<u4")
        lengths = np.zeros(codes.max() + 1, dtype=np.int8)
        lengths[list(self._table)] = [len(kept) for kept in self._table.values()]
        self._offsets = np.repeat(np.arange(len(text)), lengths[codes])

    def places(self, quote: str) -> list[_Place]:
        needle = "".join(_squeeze(c, self._loose) for c in unicodedata.normalize("NFC", quote))
        found, at = [], self._squeezed.find(needle) if needle else -1
        while at >= 0:
            found.append((int(self._offsets[at]), int(self._offsets[at + len(needle) - 1]) + 1))
            at = self._squeezed.find(needle, at + len(needle))
        return found


def _squeeze(character: str, loose: bool) -> str:
    if loose:
        return "".join(filter(str.isalnum, character.casefold()))
    return "" if character.isspace() else character


class QuoteFinder:
    """Turns the quotes of one document into spans, and counts those that it is unsure of."""

    def __init__(self, name: str, text: str, remarks: Remarks) -> None:
        self._name = name
        self._text = text
        self._remarks = remarks
        self._taken: set[tuple[str, _Place]] = set()

    def places(self, quote: str) -> tuple[list[_Place], str]:
        """Where it fits best, and what is doubtful about that."""
        found, doubt = self._strict.places(quote), ""
        if not found:
            found, doubt = self._loose.places(quote), "only if case and punctuation are ignored"
        whole = [place for place in found if not any(map(self._cuts_word, place))]
        return whole or found, doubt if whole else "only inside a word"

    def _cuts_word(self, offset: int) -> bool:
        return 0 < offset < len(self._text) and self._text[offset - 1 : offset + 1].isalnum()

    def spans(self, pieces: Sequence[str], label: str, author: Author) -> list[SpanRecord]:
        """A span for each piece of one quote."""
        candidates = [self.places(piece) for piece in pieces if piece.strip()]
        anchor = next((places[0] for places, _ in candidates if len(places) == 1), None)
        spans = []
        for places, doubt in candidates:
            if not places:
                self._remarks.add("Quotes skipped because their text lacks them", self._name)
                continue
            # A quote that is listed twice means two of its places.
            unused = [place for place in places if (label, place) not in self._taken] or places
            place = min(unused, key=lambda place: abs(place[0] - (anchor[0] if anchor else 0)))
            notes = []
            if doubt:
                self._remarks.add(f"Quotes that match {doubt}", self._name)
                notes.append(f"This quote matches {doubt}.")
            if len(places) > 1:
                where = "nearest to their other pieces" if anchor else "where they first occur"
                self._remarks.add(f"Ambiguous quotes, marked {where}", self._name)
                notes.append(f"Ambiguous: this quote occurs {len(places):,} times in the text.")
            if (label, place) not in self._taken:
                spans.append(SpanRecord(*place, label, author, " ".join(notes)))
            self._taken.add((label, place))
            anchor = anchor or place
        return spans

    @cached_property
    def _strict(self) -> _Squeezed:
        return _Squeezed(self._text, loose=False)

    @cached_property
    def _loose(self) -> _Squeezed:
        return _Squeezed(self._text, loose=True)
