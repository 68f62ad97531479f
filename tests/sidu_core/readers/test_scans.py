"""Scanned pages: their language, which way they lie, and where their words are."""

import io
from textwrap import wrap

import pypdfium2
import pytest

from sidu_core.readers.pdf import languages
from sidu_core.readers.pdf.reader import read_pdf
from tests.made_files import at, column, pdf, with_scanned_pages

ENGLISH = (
    "The supplier shall keep the test rig in working order and shall have it checked by a "
    "competent person before each use and after every repair that touches its guards. The buyer "
    "may inspect all records of these checks on any working day and may take copies of them."
)
FRENCH = (
    "Le fournisseur maintient le banc d'essai en bon état et le fait contrôler par une personne "
    "compétente avant chaque utilisation et après toute réparation de ses protections."
)


@pytest.fixture(autouse=True)
def in_english(tesseract, monkeypatch):
    monkeypatch.setenv("SIDU_OCR_LANGUAGES", "eng")


def scanned(*texts, degrees=0):
    pages = [column(72, 150, wrap(text, 70), 16, size=12) for text in texts]
    return with_scanned_pages(pdf(*pages), *range(1, len(pages) + 1), degrees=degrees)


def read(data):
    return read_pdf(data, [], lambda _share: None)


def test_ocr_names_its_language_and_warns_of_another():
    assert [*map(str, read(scanned(ENGLISH, FRENCH)).remarks)] == [
        "Pages read as English by OCR, which makes mistakes (pages 1–2)",
        "Scanned pages that seem to be in French, which OCR was not set to read; "
        "set SIDU_OCR_LANGUAGES=fra (page 2)",
    ]


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        (FRENCH, ["eng", "fra"]),
        (FRENCH, ["script/Latin"]),
        ("Le fournisseur maintient", ["eng"]),
        (" ".join(f"{n * 40503 % 65536:x} ab cd ef" for n in range(40)), ["eng"]),
    ],
    ids=["expected", "a whole script", "too short", "no language"],
)
def test_no_warning_without_cause(text, codes):
    assert languages.other_language(text, codes) is None


@pytest.mark.parametrize(("degrees", "turn"), [(90, 1), (180, 2), (270, 3)])
def test_a_scan_that_lies_on_its_side_or_its_head(degrees, turn):
    document = read_pdf(scanned(ENGLISH, degrees=degrees), [], (shares := []).append)
    assert shares.count(0) == 3  # a sign of life before each run of Tesseract
    assert document.text == ENGLISH
    assert set(document.boxes.turns.tolist()) == {turn}
    left, bottom, right, top = document.boxes.boxes[0]
    x, y = 82, 646  # the middle of "The"
    x, y = {90: (792 - y, x), 180: (612 - x, 792 - y), 270: (y, 612 - x)}[degrees]
    assert [(left + right) / 2, (bottom + top) / 2] == pytest.approx([x, y], abs=2)


def test_a_skewed_scan_keeps_its_lines_and_tight_boxes():
    document = read(scanned(ENGLISH, degrees=1.5))
    assert document.text == ENGLISH
    assert max(top - bottom for _, bottom, _, top in document.boxes.boxes) < 15


def test_a_watermark_does_not_hide_that_a_page_is_a_scan():
    scan, mark = (
        pypdfium2.PdfDocument(x) for x in (scanned(ENGLISH), pdf([at(99, 600, "COPY", 70)]))
    )
    page = scan[0]
    page.insert_obj(mark.page_as_xobject(0, scan).as_pageobject())
    page.gen_content()
    scan.save(out := io.BytesIO())
    assert read(out.getvalue()).text.startswith(ENGLISH)
