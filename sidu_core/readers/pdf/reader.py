"""Open a PDF, read its pages, and say what could not be read."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from sidu_core.errors import PasswordError, SiduError
from sidu_core.readers.blocks import Document, Tick, assemble, check_length
from sidu_core.readers.pdf import furniture, ocr
from sidu_core.readers.pdf.artwork import artwork_of
from sidu_core.readers.pdf.findings import NO_OCR, NO_TEXT, PICTURES, Findings
from sidu_core.readers.pdf.glyphs import text_of
from sidu_core.readers.pdf.headings import Bookmark
from sidu_core.readers.pdf.layout import blocks_of
from sidu_core.readers.pdf.line_numbers import remove_line_numbers
from sidu_core.readers.pdf.lines import Page, prose_size
from sidu_core.readers.pdf.overprint import may_be_a_watermark, remove_watermarks
from sidu_core.readers.titles import confirmed_title, stated_title

_SHARE_FOR_PAGES = 0.8
_SHAPES_OF_DRAWN_TEXT = 200
_FULL_PAGE = 0.85  # of its area
_FILLED_IN = (pdfium.FPDF_ANNOT_WIDGET, pdfium.FPDF_ANNOT_FREETEXT)


def read_pdf(data: bytes, passwords: Sequence[str], tick: Tick) -> Document:
    # pdfium would quietly read what there is of a cut-off file.
    if b"%%EOF" not in data.rstrip(b"\0 \r\n")[-2048:]:
        raise SiduError("this PDF is cut off: its end is missing")
    pdf, unlocked = _opened(data, passwords)
    found, pages = Findings(), []
    with closing(pdf):
        for index in range(len(pdf)):
            report_progress = partial(tick, _SHARE_FOR_PAGES * index / len(pdf))
            report_progress()
            pages.append(_read_page(pdf, index, found, report_progress))
            check_length(found.characters)
        bookmarks = list(_bookmarks(pdf))
        declared_title = _declared_title(pdf)
    unread = set(found.pages.get(NO_OCR, ()))
    if len(unread) == len(pages):
        raise SiduError("this PDF is a scan; reading it takes Tesseract, which is not installed")
    size = prose_size(line for page in pages for line in page.lines)
    found.removed += remove_watermarks(pages, size)
    found.removed += remove_line_numbers(pages)
    found.removed += furniture.remove_furniture(pages, size)
    for page in (x for x in pages if not (x.lines or x.asides or x.number in unread)):
        found.pages[NO_TEXT].append(page.number)
    if not any(page.lines or page.asides for page in pages):
        raise SiduError(f"no page of this PDF has text{found.why_no_text()}")
    blocks, boxes = blocks_of(
        pages, bookmarks, size, lambda x: tick(_SHARE_FOR_PAGES + (1 - _SHARE_FOR_PAGES) * x)
    )
    document = replace(assemble(blocks, found.remarks()), unlocked=unlocked, boxes=boxes)
    printed_title = " ".join(block.text for block in blocks if block.is_title)
    title = confirmed_title(declared_title, document.text) or stated_title(printed_title)
    return document.titled(title).without(sorted(found.removed, key=lambda one: one.page or 0))


def _opened(data: bytes, passwords: Sequence[str]) -> tuple[Any, bytes | None]:
    for password in (None, *passwords):
        try:
            pdf = pypdfium2.PdfDocument(data, password)
        except pypdfium2.PdfiumError as error:
            if error.err_code == pdfium.FPDF_ERR_PASSWORD:
                continue
            if error.err_code == pdfium.FPDF_ERR_SECURITY:
                raise SiduError(
                    "this PDF is locked by rights management; print it to a new PDF"
                ) from error
            raise SiduError("this PDF is damaged, or has no pages") from error
        if password is None:
            return pdf, None
        pdf.save(unlocked := io.BytesIO(), flags=pdfium.FPDF_REMOVE_SECURITY)
        return pdf, unlocked.getvalue()
    raise PasswordError(
        "the password does not open this PDF" if passwords else "this PDF needs its password"
    )


def _read_page(pdf: Any, index: int, found: Findings, report_progress: Callable[[], None]) -> Page:
    with closing(_loaded(pdf, index)) as page:
        artwork, number = artwork_of(page.raw), index + 1
        text = text_of(page, number, artwork)
        pictured = artwork.picture_area / max(page.get_width() * page.get_height(), 1)
        # A scan may be stamped with a header, a number or a watermark.
        has_text = any(
            not furniture.is_in_margin(text.page, line)
            and not (pictured > _FULL_PAGE and may_be_a_watermark(line))
            for line in text.page.lines
        )
        is_scan = not has_text and (pictured > 0.02 or artwork.shapes > _SHAPES_OF_DRAWN_TEXT)
        is_garbled = 2 * text.unmapped > text.characters and not _reads_like_words(text.page)
        found.note_unseen(number, text.unseen)
        if (is_scan or is_garbled) and ocr.is_installed():
            recognised = ocr.recognise(page, number, report_progress)
            found.note_scan(recognised)
            if recognised.page.lines:
                return recognised.page
        elif is_scan:
            found.pages[NO_OCR].append(number)
        elif pictured > 0.2 and (pictured < _FULL_PAGE or text.characters < 600):
            found.pages[PICTURES].append(number)  # otherwise it is a scan with its text
        found.characters += text.characters
        found.unmapped += text.unmapped
        return text.page


def _reads_like_words(page: Page) -> bool:
    """Old TeX files name no characters, but their codes are mostly the right ones."""
    written = "".join(word.text for line in page.lines for word in line.words)
    return sum(map(written.count, "aeiou")) > 0.25 * len(written)


def _loaded(pdf: Any, index: int) -> Any:
    """With what was typed into forms and text boxes made part of the page."""
    try:
        page = pdf[index]
    except pypdfium2.PdfiumError as error:
        raise SiduError(f"page {index + 1} of this PDF is damaged") from error
    for place in range(pdfium.FPDFPage_GetAnnotCount(page)):
        note = pdfium.FPDFPage_GetAnnot(page, place)
        kind = pdfium.FPDFAnnot_GetSubtype(note)
        pdfium.FPDFPage_CloseAnnot(note)
        if kind in _FILLED_IN:
            pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY)
            page.close()
            return pdf[index]
    return page


def _declared_title(pdf: Any) -> str:
    try:
        return str(pdf.get_metadata_value("Title"))
    except UnicodeDecodeError:
        return ""


def _bookmarks(pdf: Any) -> Iterator[Bookmark]:
    for mark in pdf.get_toc():
        if (target := mark.get_dest()) and (index := target.get_index()) is not None:
            yield Bookmark(index + 1, mark.level + 1, mark.get_title())
