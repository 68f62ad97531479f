"""Ask pdfium for a page's words. Each call costs, so most are made per word, not per character."""

import ctypes
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, repeat
from typing import Any, TypeAlias

import numpy as np
import pypdfium2.raw as pdfium

from sidu_core.readers.blocks import as_read
from sidu_core.readers.pdf import quick_calls
from sidu_core.readers.pdf.accents import LOOSE_ACCENT, with_accents_in_place
from sidu_core.readers.pdf.artwork import Artwork
from sidu_core.readers.pdf.geometry import Box, turned, turned_box, word_box
from sidu_core.readers.pdf.lines import TOUCHING, Page, Rule, Word, are_level, pieces_of
from sidu_core.readers.pdf.overprint import without_doubles
from sidu_core.readers.pdf.styles import Style, Styles
from sidu_core.readers.symbols import PRIVATE, glyph_shown, with_symbols
from sidu_core.text.word_boxes import SLANTED

# pdfium writes either of these for a hyphen at a line's end, and no space after it.
_HYPHENS = "\x02\ufffe"
_WORD = re.compile(rf"[^ \t\r\n\xa0\u2000-\u200a\u3000{_HYPHENS}]+[{_HYPHENS}]?|[{_HYPHENS}]")
_UNMAPPED = re.compile("[\x00-\x1f\x7f-\x9f\ufffd\uffff]")
# Where TeX's bitmap fonts, which have no name, keep them.
_TEX_LIGATURES = dict(enumerate(("ff", "fi", "fl", "ffi", "ffl"), 0x1B)) | {0xFF: "ß"}

_Run: TypeAlias = tuple[int, int, Style]  # the start and the end of a word, or of a part of one


@dataclass(frozen=True)
class PageText:
    page: Page
    characters: int
    unmapped: int  # glyphs for which the file names no character
    unseen: list[Word]  # white on white, or off the page


def text_of(page: Any, number: int, artwork: Artwork) -> PageText:
    """pdfium orders a line's parts as the page is shown, so one on its side is turned upright."""
    text, turn = _text_as_shown(page, number, artwork)
    rotation = page.get_rotation()
    if text.characters and turn != SLANTED and rotation != 90 * turn:
        page.set_rotation(90 * turn)
        text, _ = _text_as_shown(page, number, artwork)
        page.set_rotation(rotation)  # for OCR, if the text was only a stamp on a scan
    return text


def _text_as_shown(page: Any, number: int, artwork: Artwork) -> tuple[PageText, int]:
    """With the way in which most of it runs."""
    text_page = page.get_textpage()
    try:
        glyphs = _Glyphs(text_page.raw, page.get_bbox(), artwork)
        words = without_doubles(glyphs.words())
    finally:
        text_page.close()
    by_turn: dict[int, list[Word]] = defaultdict(list)
    for word in words:
        by_turn[word.turn].append(word)
    sizes = Counter({turn: sum([len(x.text) for x in own]) for turn, own in by_turn.items()})
    main = max(sizes, key=lambda turn: (turn != SLANTED, sizes[turn]), default=0)
    _, top, _, bottom = turned_box(page.get_bbox(), main)
    rules = (turned_box(rule, main) for rule in artwork.rules)
    read = Page(
        number,
        top,
        bottom - top,
        pieces_of(by_turn.pop(main, ())),
        [Rule(u, other_u, v) for u, v, other_u, other_v in rules if other_u - u > other_v - v],
        [piece for own in by_turn.values() for piece in pieces_of(own)],
    )
    return PageText(read, sizes.total(), glyphs.unmapped, glyphs.unseen), main


class _Glyphs:
    def __init__(self, text_page: Any, bounds: Box, artwork: Artwork) -> None:
        self.unmapped = 0
        self.unseen: list[Word] = []
        self._text_page = text_page
        self._handle = ctypes.cast(text_page, ctypes.c_void_p)
        self._bounds = bounds
        self._artwork = artwork
        self._styles = Styles(self._handle)
        self._text = quick_calls.characters(self._handle)
        places = range(len(self._text))
        self._faults = list(map(quick_calls.is_unmapped_at, repeat(self._handle), places))

    def words(self) -> list[Word]:
        """Those that can be seen, in the order in which they are drawn."""
        runs, words, last_end = list(self._runs()), list[Word](), 0
        for (start, end, style), (left, right, base, box, is_seen) in zip(
            runs, self._places(runs), strict=True
        ):
            text, unmapped = self._written(start, end, style)
            if not text:
                continue
            size, turn, is_bold, is_typewritten, is_faint = style[:5]
            word = Word(text, left, right, base, size, is_bold, box, turn, is_typewritten, is_faint)
            if not is_seen or (style.is_white and not self._is_backed(start)):
                self.unseen.append(word)
                continue
            if words and left - words[-1].right <= 2 * TOUCHING * size and start > last_end:
                words[-1] = self._before_a_space(words[-1], last_end, word)
            words.append(word)
            self.unmapped += unmapped
            last_end = end
        return words

    def _runs(self) -> Iterator[_Run]:
        """A word is parted where its type changes, as before an exponent or a symbol."""
        spans = [found.span() for found in _WORD.finditer(self._text)]
        firsts = map(quick_calls.shape_at, repeat(self._handle), [start for start, _ in spans])
        lasts = map(quick_calls.shape_at, repeat(self._handle), [end - 1 for _, end in spans])
        for (start, end), first, last in zip(spans, firsts, lasts, strict=True):
            if first == last:
                yield start, end, self._styles.of(first, start)
                continue
            for _, own in groupby(range(start, end), self._kind_of_type):
                places = list(own)
                yield places[0], places[-1] + 1, self._styles.at(places[0])

    def _kind_of_type(self, index: int) -> object:
        style = self._styles.at(index)
        return style.size, style.turn, style.has_symbols and style.font

    def _places(self, runs: Sequence[_Run]) -> Iterator[tuple[float, float, float, Box, bool]]:
        """Each run's left, right, baseline and box, and whether it is on the page."""
        starts, lasts = [run[0] for run in runs], [run[1] - 1 for run in runs]
        sizes = np.array([run[2].size for run in runs])
        turns = np.array([run[2].turn for run in runs])
        x, y = quick_calls.origins_at(self._handle, starts)
        first, last = (quick_calls.boxes_at(self._handle, own) for own in (starts, lasts))
        low, high = np.minimum(first, last), np.maximum(first, last)
        edges, boxes = np.zeros((3, len(runs))), np.array([low[0], low[3], high[2], high[1]])
        for turn in set(turns.tolist()):
            own = turns == turn
            origin, base = turned(x[own], y[own], turn)
            left, _, right, _ = turned_box(tuple(boxes[:, own]), turn)
            # The tail of an italic f or j reaches back over the space before its word.
            left = np.where(origin - left < 0.3 * sizes[own], origin, left)
            edges[:, own] = left, right, base
            if turn != SLANTED:
                boxes[:, own] = word_box(left, right, base, sizes[own], turn)
        left, bottom, right, top = self._bounds
        is_on_page = (left - 2 <= x) & (x <= right + 2) & (bottom - 2 <= y) & (y <= top + 2)
        own_boxes = zip(*boxes.tolist(), strict=True)
        return zip(*edges.tolist(), own_boxes, is_on_page.tolist(), strict=True)

    def _before_a_space(self, word: Word, end: int, following: Word) -> Word:
        """Narrowed, if the hook of an f or the like hides the space that comes after it."""
        is_next = word.turn == following.turn != SLANTED and word.left < following.left
        if self._text[end] in "\r\n" or not (is_next and are_level(word, following)):
            return word
        if pdfium.FPDFText_IsGenerated(self._text_page, end):
            # pdfium has seen a gap between the two. It also sees some in spaced-out words.
            left, right, bottom, top = ink = [ctypes.c_double() for _ in range(4)]
            pdfium.FPDFText_GetCharBox(self._text_page, end - 1, *ink)
            reach = turned_box((left.value, bottom.value, right.value, top.value), word.turn)[2]
            # Formulas have such gaps after a slanted letter, as in "V(f)".
            is_prose = following.text[0].isalnum() or word.text[-2:-1].islower()
            is_overhanging = reach > word.right - 0.01 * word.size
            is_parted = is_overhanging and is_prose and word.size == following.size
        else:
            x, y = quick_calls.origins_at(self._handle, [end])[:, 0].tolist()
            is_parted = following.left - turned(x, y, word.turn)[0] > 0.08 * word.size
        edge = min(word.right, following.left - 1.5 * TOUCHING * max(word.size, following.size))
        if not is_parted or edge <= word.left:
            return word
        return word._replace(
            right=edge, box=word_box(word.left, edge, word.base, word.size, word.turn)
        )

    def _is_backed(self, index: int) -> bool:
        x, y = quick_calls.origins_at(self._handle, [index])[:, 0].tolist()
        return self._artwork.backs(x, y)

    def _written(self, start: int, end: int, style: Style) -> tuple[str, int]:
        """A run's text, and for how many of its glyphs the file names no character."""
        raw, faults = self._text[start:end], self._faults[start:end].count(1)
        if raw.isascii() and raw.isprintable() and "`" not in raw and not style.has_symbols:
            return raw, faults
        if raw[-1] in f"{_HYPHENS}\xad" and self._faults[end - 1] != 1:
            raw = f"{raw[:-1]}-"
        if style.has_symbols:
            widths = [right - left for left, right in self._extents(range(start, end), style)]
            raw = "".join(
                glyph_shown(character, style.font, width / style.size)
                for character, width in zip(raw, widths, strict=True)
            )
        else:
            raw = with_symbols(raw, style.font)
        if LOOSE_ACCENT.search(raw) and len(raw) > 1:
            raw = with_accents_in_place(raw, self._extents(range(start, end), style))
        if not style.font and any(map(str.isalpha, raw)):
            raw = raw.translate(_TEX_LIGATURES)
        paired = raw.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        written, replaced = _UNMAPPED.subn("\ufffd", paired.replace("\ufffe", "\ufffd"))
        unmapped = max(replaced + len(PRIVATE.findall(written)), faults)
        return "".join(as_read(written).split()), unmapped

    def _extents(self, places: range, style: Style) -> list[tuple[float, float]]:
        """Where each glyph starts and ends along its line."""
        left, top, right, bottom = quick_calls.boxes_at(self._handle, places)
        starts, _, ends, _ = turned_box((left, bottom, right, top), style.turn)
        return list(zip(starts.tolist(), ends.tolist(), strict=True))
