"""Collect what could not be read of a PDF, or was left out, and say so."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from textwrap import shorten

from sidu_core.readers.blocks import Remark, counted
from sidu_core.readers.pdf import languages, ocr
from sidu_core.readers.pdf.furniture import FOOTER, HEADER, STAMP
from sidu_core.readers.pdf.line_numbers import LINE_NUMBERS
from sidu_core.readers.pdf.lines import Word, pieces_of
from sidu_core.readers.pdf.overprint import WATERMARK
from sidu_core.text.structure import Removed

NO_OCR = "Scanned pages not read, since Tesseract is not installed"
NO_TEXT = "Pages without text"
PICTURES = "Pages with a large picture, in which no text is read"
INVISIBLE, ILLEGIBLE = "invisible", "illegible"

_EXAMPLE_LENGTH = 60
_WITH_AN_EXAMPLE = {
    "Running headers, footers and page numbers removed": (HEADER, FOOTER, STAMP),
    "Watermarks removed": (WATERMARK,),
}
_WITH_PAGES = {
    "Line numbers removed": LINE_NUMBERS,
    "Parts of a scan left out, since OCR could not make them out": ILLEGIBLE,
}


@dataclass
class Findings:
    pages: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # by remark
    removed: list[Removed] = field(default_factory=list)
    characters: int = 0
    unmapped: int = 0
    _unseen: int = 0
    _wrong_language: str = ""

    def note_unseen(self, page: int, words: list[Word]) -> None:
        self._unseen += len(words)
        self.removed += [Removed(page, INVISIBLE, line.text) for line in pieces_of(words)]

    def note_scan(self, scan: ocr.Recognised) -> None:
        number, codes = scan.page.number, ocr.languages().split("+")
        text = " ".join(line.text for line in scan.page.lines)
        self.characters += len(text)
        self.removed += [Removed(number, ILLEGIBLE, own) for own in scan.illegible]
        if text:
            read_as = languages.named(codes)
            self.pages[f"Pages read as {read_as} by OCR, which makes mistakes"].append(number)
        if scan.script and languages.is_other_script(scan.script, codes):
            written, remedy = f"{scan.script} script", "name their language in SIDU_OCR_LANGUAGES"
        elif other := languages.other_language(text, codes):
            written, remedy = other.name, f"set SIDU_OCR_LANGUAGES={other.code}"
        else:
            return
        self._wrong_language = f"seem to be in {written}, which OCR was not set to read; {remedy}"
        self.pages[f"Scanned pages that {self._wrong_language}"].append(number)

    def why_no_text(self) -> str:
        """The end of a sentence, or "" if no cause is known."""
        if NO_OCR in self.pages:
            return "; its scans take Tesseract, which is not installed"
        return self._wrong_language and f"; its scans {self._wrong_language}"

    def remarks(self) -> list[Remark]:
        return [
            *(Remark(what, _listed(numbers)) for what, numbers in self.pages.items()),
            *counted(
                "Glyphs that the PDF maps to no character, so that they may be wrong", self.unmapped
            ),
            *counted("Words left out for being white on white or off the page", self._unseen),
            *self._about_removed(),
        ]

    def _about_removed(self) -> Iterator[Remark]:
        for what, kind in _WITH_PAGES.items():
            if pages := {one.page or 0 for one in self.removed if one.kind == kind}:
                yield Remark(what, _listed(pages))
        for what, kinds in _WITH_AN_EXAMPLE.items():
            if texts := [one.text for one in self.removed if one.kind in kinds]:
                example = shorten(max(texts, key=len), _EXAMPLE_LENGTH, placeholder=" …")
                yield Remark(what, f"{len(texts):,}, such as “{example}”")


def _listed(pages: Iterable[int]) -> str:
    numbers = sorted(pages)
    runs = ([x for _, x in run] for _, run in groupby(enumerate(numbers), lambda x: x[1] - x[0]))
    listed = ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"page{'s' if len(numbers) > 1 else ''} {listed}"
