"""How a PDF's characters are set: their size, direction, font and colour."""

import ctypes
import math
import re
from functools import lru_cache
from typing import NamedTuple

import pypdfium2.raw as pdfium

from sidu_core.readers.pdf import quick_calls
from sidu_core.readers.pdf.artwork import NEARLY_WHITE
from sidu_core.readers.symbols import symbol_font
from sidu_core.text.word_boxes import SLANTED

_BOLD = re.compile(r"bold|black|heavy|demi|bx\d|sfsx|-medi\b|-bd", re.I)
_TYPEWRITER = re.compile(r"courier|mono(?!type)|consolas|menlo|nimbusmon|(?:cm|sf)tt\d", re.I)
_FAINT = 0.55  # of the way from black to white


class Style(NamedTuple):
    size: float
    turn: int
    is_bold: bool
    is_typewritten: bool
    is_faint: bool
    is_white: bool
    font: str
    has_symbols: bool


class Styles:
    """The styles on one page. All characters of one of pdfium's text objects share theirs."""

    def __init__(self, text_page: ctypes.c_void_p) -> None:
        self._text_page = text_page
        self._known: dict[int, Style] = {}
        self._name = ctypes.create_string_buffer(128)
        self._matrix, self._colour = (ctypes.c_float * 6)(), (ctypes.c_uint * 4)()
        self._channels = [ctypes.byref(self._colour, 4 * channel) for channel in range(4)]

    def at(self, index: int) -> Style:
        return self.of(quick_calls.shape_at(self._text_page, index), index)

    def of(self, shape: int, index: int) -> Style:
        """`shape` is the text object that holds the character."""
        if (style := self._known.get(shape)) is None:
            style = self._known[shape] = self._look_up(shape, index)
        return style

    def _look_up(self, shape: int, index: int) -> Style:
        page, name = self._text_page, self._name
        name.value = b""
        quick_calls.font_at(page, index, name, ctypes.c_ulong(len(name)), None)
        quick_calls.matrix_at(page, index, self._matrix)
        is_filled = quick_calls.render_mode_of(ctypes.c_void_p(shape)) == (
            pdfium.FPDF_TEXTRENDERMODE_FILL
        )
        has_colour = is_filled and quick_calls.colour_at(page, index, *self._channels)
        style = _style(
            name.value,
            quick_calls.size_at(page, index),
            tuple(self._matrix[:4]),
            tuple(self._colour[:]) if has_colour else (0, 0, 0, 255),
        )
        if style.size < 2:  # a bitmap font has a scale of its own
            _, top, _, bottom = quick_calls.boxes_at(page, [index])[:, 0].tolist()
            return style._replace(size=round(max(style.size, top - bottom, 0.1), 1))
        return style


@lru_cache(maxsize=1024)
def _style(
    name: bytes, nominal_size: float, matrix: tuple[float, ...], colour: tuple[int, ...]
) -> Style:
    font, (a, b, c, d), (red, green, blue, alpha) = name.decode("latin-1"), matrix, colour
    quarters = math.atan2(nominal_size * b, nominal_size * a) / (math.pi / 2)
    darkness = (1 - (0.3 * red + 0.59 * green + 0.11 * blue) / 255) * alpha / 255
    return Style(
        # The height at right angles to the baseline, which slanting does not change.
        size=round(abs(nominal_size * (a * d - b * c)) / (math.hypot(a, b) or 1), 1),
        turn=round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else SLANTED,
        is_bold=bool(_BOLD.search(font)),
        is_typewritten=bool(_TYPEWRITER.search(font)),
        is_faint=1 - darkness > _FAINT,
        is_white=min(red, green, blue) >= NEARLY_WHITE,
        font=font,
        has_symbols=bool(symbol_font(font)),
    )
