"""Ask pdfium for a page's words. Each call costs, so most are made per word, not per character."""

import ctypes
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, repeat
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from sidu_core.readers.blocks import as_read
from sidu_core.readers.pdf.artwork import Artwork, is_white
from sidu_core.readers.pdf.geometry import Box, turned, turned_box, word_box
from sidu_core.readers.pdf.lines import Page, Rule, Word, pieces_of
from sidu_core.readers.symbols import PRIVATE, with_symbols
from sidu_core.text.word_boxes import SLANTED

# pdfium writes either of these for a hyphen at a line's end, and no space after it.
_HYPHENS = "\x02\ufffe"
_WORD = re.compile(rf"[^ \t\r\n\xa0\u2000-\u200a\u3000{_HYPHENS}]+[{_HYPHENS}]?|[{_HYPHENS}]")
_UNMAPPED = re.compile("[\x00-\x1f\x7f-\x9f\ufffd\uffff]")
_BOLD = re.compile(rb"bold|black|heavy|demi|bx\d|sfsx|-medi\b|-bd", re.I)
# Where TeX's bitmap fonts, which have no name, keep them.
_TEX_LIGATURES = dict(enumerate(("ff", "fi", "fl", "ffi", "ffl"), 0x1B)) | {0xFF: "ß"}


def _unchecked(function: Any, returns: Any = ctypes.c_int) -> Any:
    """Converting arguments and releasing the interpreter's lock take longer than these calls."""
    address = ctypes.cast(function, ctypes.c_void_p).value
    assert address
    quick: Any = ctypes.PYFUNCTYPE(returns)(address)
    quick.argtypes = None
    return quick


_code_at = _unchecked(pdfium.FPDFText_GetUnicode, ctypes.c_uint)
_is_unmapped_at = _unchecked(pdfium.FPDFText_HasUnicodeMapError)
_origin_at = _unchecked(pdfium.FPDFText_GetCharOrigin)
_box_at = _unchecked(pdfium.FPDFText_GetLooseCharBox)
_shape_at = _unchecked(pdfium.FPDFText_GetTextObject, ctypes.c_void_p)


class _Style(NamedTuple):
    size: float
    turn: int
    is_bold: bool
    is_white: bool
    font: str


@dataclass(frozen=True)
class PageText:
    page: Page
    characters: int
    unmapped: int  # glyphs for which the file names no character
    unseen: int  # words that are white on white, or off the page


def text_of(page: Any, number: int, artwork: Artwork) -> PageText:
    text_page = page.get_textpage()
    try:
        return _Glyphs(text_page.raw, page.get_bbox(), artwork).read(number)
    finally:
        text_page.close()


class _Glyphs:
    def __init__(self, text_page: Any, bounds: Box, artwork: Artwork) -> None:
        self._text_page = text_page
        self._bounds = bounds
        self._artwork = artwork
        self._styles: dict[int, _Style] = {}
        self._x, self._y, self._box = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()
        self._to_x, self._to_y, self._to_box = map(ctypes.byref, (self._x, self._y, self._box))
        self._handle = ctypes.cast(text_page, ctypes.c_void_p)
        self._name = ctypes.create_string_buffer(128)
        self._unmapped = self._unseen = 0

    def read(self, number: int) -> PageText:
        places = range(pdfium.FPDFText_CountChars(self._text_page))
        codes = map(_code_at, repeat(self._handle), places)
        text = "".join([chr(code) if code < 0x110000 else "\ufffd" for code in codes])
        faults = list(map(_is_unmapped_at, repeat(self._handle), places))
        by_turn: dict[int, list[Word]] = defaultdict(list)
        for turn, word in self._words(text, faults):
            by_turn[turn].append(word)
        sizes = Counter({turn: sum(len(x.text) for x in own) for turn, own in by_turn.items()})
        main = max(sizes, key=sizes.__getitem__, default=0)
        _, top, _, bottom = turned_box(self._bounds, main)
        rules = (turned_box(rule, main) for rule in self._artwork.rules)
        page = Page(
            number,
            top,
            bottom - top,
            pieces_of(by_turn.pop(main, ())),
            [Rule(u, other_u, v) for u, v, other_u, other_v in rules if other_u - u > other_v - v],
            [piece for words in by_turn.values() for piece in pieces_of(words)],
        )
        return PageText(page, sizes.total(), self._unmapped, self._unseen)

    def _words(self, text: str, faults: list[int]) -> Iterator[tuple[int, Word]]:
        for found in _WORD.finditer(text):
            start, end = found.span()
            style = self._style(start)
            runs = [(style, start, end)]
            if (
                end - start > 1 and self._style(end - 1).size != style.size
            ):  # as with a footnote's mark
                by_style = ((x, list(own)) for x, own in groupby(range(start, end), self._style))
                runs = [(own_style, own[0], own[-1] + 1) for own_style, own in by_style]
            for style, first, stop in runs:
                if (place := self._place(first, stop - 1, style)) is None:
                    self._unseen += 1
                elif written := self._written(text[first:stop], faults[first:stop], style.font):
                    size, turn = style.size, style.turn
                    box = (
                        self._around(first, stop)
                        if turn == SLANTED
                        else word_box(*place, size, turn)
                    )
                    yield turn, Word(written, *place, size, style.is_bold, box, turn)

    def _around(self, first: int, stop: int) -> Box:
        box, xs, ys = self._box, list[float](), list[float]()
        for index in (first, stop - 1):
            _box_at(self._handle, index, self._to_box)
            xs += box.left, box.right
            ys += box.bottom, box.top
        return min(xs), min(ys), max(xs), max(ys)

    def _written(self, raw: str, faults: list[int], font: str) -> str:
        if raw.isascii() and raw.isprintable():
            self._unmapped += faults.count(1)
            return raw
        if raw[-1] in f"{_HYPHENS}\xad" and faults[-1] != 1:
            raw = f"{raw[:-1]}-"
        if not font and any(map(str.isalpha, raw)):
            raw = raw.translate(_TEX_LIGATURES)
        paired = raw.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        written, replaced = _UNMAPPED.subn("\ufffd", paired.replace("\ufffe", "\ufffd"))
        written = with_symbols(written, font)
        self._unmapped += max(replaced + len(PRIVATE.findall(written)), faults.count(1))
        return "".join(as_read(written).split())

    def _place(self, first: int, last: int, style: _Style) -> tuple[float, float, float] | None:
        """Left, right and baseline, unless nobody can see the word."""
        box, bounds, ends = self._box, self._bounds, list[float]()
        _origin_at(self._handle, first, self._to_x, self._to_y)
        x, y = self._x.value, self._y.value
        is_on_page = bounds[0] - 2 <= x <= bounds[2] + 2 and bounds[1] - 2 <= y <= bounds[3] + 2
        if not is_on_page or (style.is_white and not self._artwork.backs(x, y)):
            return None
        for index in {first, last}:
            _box_at(self._handle, index, self._to_box)
            ends += (box.bottom, box.top) if style.turn % 2 else (box.left, box.right)
        left, right = (-max(ends), -min(ends)) if style.turn in (2, 3) else (min(ends), max(ends))
        return left, right, turned(x, y, style.turn)[1]

    def _style(self, index: int) -> _Style:
        if (style := self._styles.get(key := _shape_at(self._handle, index))) is None:
            style = self._styles[key] = self._look_up(index)
        return style

    def _look_up(self, index: int) -> _Style:
        shape = pdfium.FPDFText_GetTextObject(self._text_page, index)
        matrix, name = pdfium.FS_MATRIX(), self._name
        name.value = b""
        pdfium.FPDFText_GetMatrix(self._text_page, index, matrix)
        pdfium.FPDFText_GetFontInfo(self._text_page, index, name, len(name), ctypes.c_int())
        nominal = pdfium.FPDFText_GetFontSize(self._text_page, index)
        quarters = math.atan2(nominal * matrix.b, nominal * matrix.a) / (math.pi / 2)
        turn = round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else SLANTED
        # The height at right angles to the baseline, which slanting does not change.
        area, along = matrix.a * matrix.d - matrix.b * matrix.c, math.hypot(matrix.a, matrix.b)
        size = abs(nominal * area) / (along or 1)
        if size < 2:  # a bitmap font has a scale of its own
            pdfium.FPDFText_GetLooseCharBox(self._text_page, index, self._box)
            size = max(size, self._box.top - self._box.bottom, 0.1)
        is_filled = pdfium.FPDFTextObj_GetTextRenderMode(shape) == pdfium.FPDF_TEXTRENDERMODE_FILL
        is_bold = bool(_BOLD.search(name.value))
        return _Style(
            round(size, 1),
            turn,
            is_bold,
            is_filled and is_white(shape),
            name.value.decode("latin-1"),
        )
