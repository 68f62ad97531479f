"""Add Highlight annotations to a PDF, in the parser's process."""

import ctypes
import io
import re
import uuid
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sidu_core.errors import SiduError
from sidu_core.originals.placing import Quad
from sidu_core.readers.blocks import Tick
from sidu_core.readers.isolation import run_isolated


@dataclass(frozen=True)
class Highlight:
    page: int
    quads: Sequence[Quad]
    colour: tuple[int, int, int]
    author: str
    subject: str
    comment: str
    time: datetime | None


def with_highlights(pdf: bytes, highlights: Sequence[Highlight]) -> bytes:
    """The PDF with all that it had, its own annotations included, and these."""
    if not highlights:
        return pdf
    written: bytes = run_isolated(f"{__name__}:write", pdf, highlights)
    return written


def loses_signature(pdf: bytes) -> bool:
    """Whether highlights would break its digital signature.

    Appending to the unchanged file keeps a signature valid. After a cross-reference stream,
    however, pdfium would append one that lacks its type, which strict readers refuse.
    """
    return _is_signed(pdf) and not _has_plain_table(pdf)


def write(data: bytes, highlights: Sequence[Highlight], tick: Tick) -> bytes:
    import pypdfium2  # only the parser's process loads it

    by_page = defaultdict(list)
    for highlight in highlights:
        by_page[highlight.page].append(highlight)
    with closing(pypdfium2.PdfDocument(data)) as pdf:
        for number, own in by_page.items():
            tick(number / len(pdf))
            with closing(pdf[number - 1]) as page:
                for highlight in own:
                    _add(page, highlight)
                # Drawing the page has pdfium store each new highlight's appearance, which is
                # multiplied with the page so that the print stays black.
                page.render(1 / max(page.get_size())).close()
        appends = _is_signed(data) and _has_plain_table(data)
        pdf.save(out := io.BytesIO(), flags=pypdfium2.raw.FPDF_INCREMENTAL if appends else 0)
    return out.getvalue()


def _is_signed(data: bytes) -> bool:
    return b"/ByteRange" in data  # a signature refers to the file's bytes, so is never compressed


def _has_plain_table(data: bytes) -> bool:
    """Whether the file's latest cross-references are a table, and not a stream."""
    place = re.match(rb"\s*(\d+)", data.rpartition(b"startxref")[2])
    return place is not None and data.startswith(b"xref", int(place[1]))


def _add(page: Any, highlight: Highlight) -> None:
    import pypdfium2.raw as pdfium

    note = pdfium.FPDFPage_CreateAnnot(page, pdfium.FPDF_ANNOT_HIGHLIGHT)
    if not note:
        raise SiduError(f"page {highlight.page} of this PDF takes no annotation")
    for quad in highlight.quads:
        pdfium.FPDFAnnot_AppendAttachmentPoints(note, pdfium.FS_QUADPOINTSF(*quad))
    xs, ys = ([x for quad in highlight.quads for x in quad[first::2]] for first in (0, 1))
    box = pdfium.FS_RECTF(left=min(xs), top=max(ys), right=max(xs), bottom=min(ys))
    pdfium.FPDFAnnot_SetRect(note, box)
    pdfium.FPDFAnnot_SetColor(note, pdfium.FPDFANNOT_COLORTYPE_Color, *highlight.colour, 255)
    pdfium.FPDFAnnot_SetFlags(note, pdfium.FPDF_ANNOT_FLAG_PRINT)
    texts = {
        b"T": highlight.author,
        b"Subj": highlight.subject,
        b"Contents": highlight.comment,
        b"NM": str(uuid.uuid4()),
    }
    if highlight.time:
        texts[b"M"] = f"D:{highlight.time.astimezone(UTC):%Y%m%d%H%M%S}Z"
    for key, text in texts.items():
        wide = ctypes.create_string_buffer(f"{text}\0".encode("utf-16-le"))
        pdfium.FPDFAnnot_SetStringValue(note, key, ctypes.cast(wide, pdfium.FPDF_WIDESTRING))
    pdfium.FPDFPage_CloseAnnot(note)
