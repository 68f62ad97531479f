"""Find the lines, fills and pictures that a page draws beside its text."""

import ctypes
from dataclasses import dataclass, field
from typing import Any

import pypdfium2.raw as pdfium

from sidu_core.readers.pdf.geometry import Box

_THIN = 2.5
NEARLY_WHITE = 250


@dataclass
class Artwork:
    rules: list[Box] = field(default_factory=list)
    backdrops: list[Box] = field(default_factory=list)  # on which white text could be seen
    picture_area: float = 0.0
    shapes: int = 0

    def backs(self, x: float, y: float) -> bool:
        return any(box[0] <= x <= box[2] and box[1] <= y <= box[3] for box in self.backdrops)


def artwork_of(page: Any) -> Artwork:
    found, edges = Artwork(), [ctypes.c_float() for _ in range(4)]
    for index in range(pdfium.FPDFPage_CountObjects(page)):
        shape = pdfium.FPDFPage_GetObject(page, index)
        kind = pdfium.FPDFPageObj_GetType(shape)
        if kind == pdfium.FPDF_PAGEOBJ_TEXT or not pdfium.FPDFPageObj_GetBounds(shape, *edges):
            continue
        left, bottom, right, top = box = (
            edges[0].value,
            edges[1].value,
            edges[2].value,
            edges[3].value,
        )
        found.shapes += max(1, pdfium.FPDFFormObj_CountObjects(shape))
        if kind == pdfium.FPDF_PAGEOBJ_PATH and min(right - left, top - bottom) < _THIN:
            found.rules.append(box)
        elif kind != pdfium.FPDF_PAGEOBJ_PATH or not _is_white(shape):
            found.backdrops.append(box)
        if _holds_a_picture(shape, kind):
            found.picture_area += (right - left) * (top - bottom)
    return found


def _is_white(shape: Any) -> bool:
    red, green, blue, alpha = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint()
    is_known = pdfium.FPDFPageObj_GetFillColor(shape, red, green, blue, alpha)
    return bool(is_known) and min(red.value, green.value, blue.value) >= NEARLY_WHITE


def _holds_a_picture(shape: Any, kind: int) -> bool:
    """Some scanners wrap each page's picture in a form."""
    if kind == pdfium.FPDF_PAGEOBJ_FORM and pdfium.FPDFFormObj_CountObjects(shape) == 1:
        inner = pdfium.FPDFFormObj_GetObject(shape, 0)
        return _holds_a_picture(inner, pdfium.FPDFPageObj_GetType(inner))
    return bool(kind == pdfium.FPDF_PAGEOBJ_IMAGE)
