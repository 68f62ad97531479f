"""pdfium's functions for single characters, without the overhead that takes longer than they do.

Nothing checks their arguments. Handles must be passed as `c_void_p`, and never as numbers.
"""

import ctypes
from collections import deque
from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray


def _unchecked(function: Any, returns: Any = ctypes.c_int) -> Any:
    address = ctypes.cast(function, ctypes.c_void_p).value
    assert address
    quick: Any = ctypes.PYFUNCTYPE(returns)(address)
    quick.argtypes = None
    return quick


is_unmapped_at = _unchecked(pdfium.FPDFText_HasUnicodeMapError)
shape_at = _unchecked(pdfium.FPDFText_GetTextObject, ctypes.c_void_p)
matrix_at = _unchecked(pdfium.FPDFText_GetMatrix)
font_at = _unchecked(pdfium.FPDFText_GetFontInfo, ctypes.c_ulong)
size_at = _unchecked(pdfium.FPDFText_GetFontSize, ctypes.c_double)
colour_at = _unchecked(pdfium.FPDFText_GetFillColor)
render_mode_of = _unchecked(pdfium.FPDFTextObj_GetTextRenderMode)
_count = _unchecked(pdfium.FPDFText_CountChars)
_text = _unchecked(pdfium.FPDFText_GetText)
_code_at = _unchecked(pdfium.FPDFText_GetUnicode, ctypes.c_uint)
_origin_at = _unchecked(pdfium.FPDFText_GetCharOrigin)
_box_at = _unchecked(pdfium.FPDFText_GetLooseCharBox)


def characters(text_page: ctypes.c_void_p) -> str:
    """One for each of pdfium's indices."""
    count = _count(text_page)
    units = (ctypes.c_ushort * (2 * count + 1))()
    written = _text(text_page, 0, count, units) - 1
    codes = np.frombuffer(bytes(units), "<u2", count).astype("<u4")
    # Asked for all at once, pdfium leaves some control codes out, and gives U+FFFE for others.
    is_in_step = written == count and not np.any((codes >= 0xD800) & (codes < 0xE000))
    doubtful = np.flatnonzero(codes == 0xFFFE).tolist() if is_in_step else range(count)
    codes[doubtful] = list(map(_code_at, repeat(text_page), doubtful))
    codes[codes >= 0x110000] = 0xFFFD
    return codes.tobytes().decode("utf-32-le", "surrogatepass")


def origins_at(text_page: ctypes.c_void_p, places: Sequence[int]) -> NDArray[np.float64]:
    """A row of x and a row of y."""
    found = (ctypes.c_double * (2 * len(places)))()
    xs, ys = _slots(found, 0, 8, len(places)), _slots(found, 8 * len(places), 8, len(places))
    deque(map(_origin_at, repeat(text_page), places, xs, ys), maxlen=0)
    return np.frombuffer(bytearray(found)).reshape(2, -1)


def boxes_at(text_page: ctypes.c_void_p, places: Sequence[int]) -> NDArray[np.float64]:
    """Rows of left, top, right and bottom, around both a glyph's advance and its ink."""
    found = (ctypes.c_float * (4 * len(places)))()
    deque(map(_box_at, repeat(text_page), places, _slots(found, 0, 16, len(places))), maxlen=0)
    return np.frombuffer(bytes(found), np.float32).reshape(-1, 4).T.astype(np.float64)


def _slots(array: Any, start: int, size: int, count: int) -> Any:
    return map(ctypes.byref, repeat(array), range(start, start + size * count, size))
