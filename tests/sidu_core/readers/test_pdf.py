import random
from textwrap import wrap

import pytest

from sidu_core import SiduError
from sidu_core.readers.pdf import ocr
from sidu_core.readers.pdf.reader import read_pdf
from tests.made_files import at, column, pdf, with_scanned_pages

FIRST = (
    "The supplier shall keep the test rig in working order and shall have it checked by a "
    "competent person before each use and after every repair that touches its guards."
)
SECOND = (
    "The buyer may inspect all records of these checks on any working day and may take copies "
    "of them at its own cost if it has given notice of at least one week."
)


def read(data):
    return read_pdf(data, [], lambda _share: None)


def paragraphs(*pages, **more):
    return read(pdf(*pages, **more)).text.split("\n\n")


def cite(document, quote):
    start = document.text.index(quote)
    return document.structure.cite(start, start + len(quote))


def remarks(document):
    return "\n".join(map(str, document.remarks))


@pytest.mark.parametrize("drawn", ["by column", "right first", "line by line", "shuffled"])
def test_columns_are_read_one_after_the_other_however_they_are_drawn(drawn):
    left, right = column(72, 150, wrap(FIRST, 45)), column(320, 150, wrap(SECOND, 45))
    body = {
        "by column": left + right,
        "right first": right + left,
        "line by line": [line for pair in zip(left, right, strict=True) for line in pair],
        "shuffled": random.Random(0).sample(left + right, len(left + right)),
    }[drawn]
    title = "Terms for the supply and the upkeep of test rigs"
    closing = "Both parties have read these terms and agree to them by signing on the last page."
    page = [at(72, 240, closing), *body, at(72, 120, title, 16)]
    assert paragraphs(page) == [title, FIRST, SECOND, closing]


def test_a_line_with_two_ends_above_columns_makes_no_table_of_them():
    left, right = column(72, 150, wrap(FIRST, 45)), column(320, 150, wrap(SECOND, 45))
    page = [at(72, 130, "Terms", bold=True), at(470, 130, "May 2026", bold=True), *left, *right]
    assert {FIRST, SECOND} <= set(paragraphs(page))


def test_a_table_is_read_row_by_row():
    rows = [("Term of the whole agreement", "Three years from signature"),
            ("Notice for ending it early", "Ninety days in writing"),
            ("Law that governs the contract", "England and Wales alone")]  # fmt: skip
    page = [
        at(x, 150 + 14 * i, cell)
        for i, row in enumerate(rows)
        for x, cell in zip((72, 320), row, strict=True)
    ]
    assert paragraphs(page) == ["\t".join(row) for row in rows]


def test_cells_of_several_lines_stay_whole():
    cells = [(72, 150, FIRST), (320, 150, SECOND), (72, 220, SECOND), (320, 220, FIRST)]
    page = [line for x, y, text in cells for line in column(x, y, wrap(text, 45))]
    assert paragraphs(page) == [FIRST, SECOND, SECOND, FIRST]


@pytest.mark.parametrize("step", [12, 24])
@pytest.mark.parametrize("parted_by", ["a blank line", "an indent"])
def test_lines_join_into_paragraphs(step, parted_by):
    lines = [*wrap(FIRST, 60), "", *wrap(SECOND, 60)]
    if parted_by == "an indent":
        lines = [*wrap(FIRST, 60), *wrap(f"      {SECOND}", 60)]
    assert paragraphs(column(72, 150, lines, step)) == [FIRST, SECOND]


@pytest.mark.parametrize(
    ("line", "following", "joined"),
    [
        ("Prüf-", "gemisch", "Prüfgemisch"),
        ("EU-", "Richtlinie", "EU-Richtlinie"),
        ("Ein-", "und Ausbau", "Ein- und Ausbau"),
        ("co-", "owner, as a co-owner", "co-owner, as"),
        ("col-", "or, in any color", "color, in"),
        ("state-of-the-", "art", "state-of-the-art"),
        ("INDEM-", "NIFY", "INDEMNIFY"),
        ("individu-", "als", "individuals"),
        ("short-", "or long-term", "short- or long-term"),
        ("737-", "800", "737-800"),
    ],
)
def test_a_hyphen_at_a_lines_end(line, following, joined):
    page = column(
        72,
        150,
        [f"This line runs on for long enough to be a full one and ends in {line}", following],
    )
    assert joined in read(pdf(page)).text


def test_ligatures_and_powers_are_written_out_and_unmapped_glyphs_counted():
    page = [at(72, 150, "The O\1ce allows 10"), at(156.5, 146, "3", 6), at(72, 200, "a\3\3b")]
    document = read(pdf(page))
    assert document.text.split("\n\n") == ["The Office allows 10³", "a\ufffd\ufffdb"]
    assert "may be wrong (2)" in remarks(document)


def test_running_heads_go_and_a_sentence_runs_on_past_them_and_a_footnote():
    lines, note = wrap(FIRST, 60), [at(72, 696, "1", 5), at(76, 700, "See the annex.", 8)]
    bodies = [
        column(72, 150, lines[:2]) + note,
        column(72, 150, lines[2:]),
        [],
        column(72, 150, wrap(SECOND, 60)),
    ]
    heads = ["DIN 4711:2026", "2 Duties", "DIN 4711:2026", "3 Rights"]
    pages = [
        [at(72, 40, head), at(520, 40, str(11 + i)), *body, at(280, 760, f"Page {i + 1} of 4")]
        for i, (head, body) in enumerate(zip(heads, bodies, strict=True))
    ]
    document = read(pdf(*pages))
    assert document.text.split("\n\n") == [FIRST, "¹ See the annex.", SECOND]
    quotes = ("supplier", "its guards", FIRST, "annex", "buyer")
    assert [cite(document, x) for x in quotes] == [
        "page 1",
        "page 2",
        "pages 1–2",
        "page 1",
        "page 4",
    ]
    assert "Pages without text (page 3)" in remarks(document)


def test_text_that_only_resembles_a_running_head_stays():
    pages = [
        [at(72, 90, f"Article {n}", 14, bold=True), *column(72, 120, wrap(FIRST, 60))]
        for n in (1, 2, 3)
    ]
    assert paragraphs(*pages) == ["Article 1", FIRST, "Article 2", FIRST, "Article 3", FIRST]
    sentences = [f"This is page {n} of a short test." for n in (1, 2, 3)]
    assert paragraphs(*([at(72, 72, sentence)] for sentence in sentences)) == sentences


def test_list_numbers_stay_with_their_items_even_if_drawn_apart():
    items = ["keep the records;", "hand them over; and", "pay for the copies."]
    page = column(72, 150, ["(a)", "(b)", "(c)"]) + column(110, 150, items)
    assert paragraphs(page) == [f"({x}) {item}" for x, item in zip("abc", items, strict=True)]


def test_only_text_that_can_be_seen_is_read():
    page = [
        at(72, 150, "Seen."),
        at(72, 200, "White on white.", before="1 g"),
        "0 g 60 530 200 30 re f",
        at(72, 250, "White on black.", before="1 g"),
        at(900, 300, "Off the page."),
    ]
    document = read(pdf(page))
    assert document.text.split("\n\n") == ["Seen.", "White on black."]
    assert "white on white or off the page (6)" in remarks(document)


@pytest.mark.parametrize("turn", ["0 1 -1 0 700 50", "-1 0 0 -1 612 792", "0 -1 1 0 -150 700"])
def test_a_page_set_sideways(turn):
    assert paragraphs(column(72, 150, wrap(FIRST, 60), before=f"{turn} cm")) == [FIRST]


def test_headings_are_found_by_their_type():
    page = [
        at(72, 150, "Duties", 16),
        at(72, 180, "Checks", bold=True),
        *column(72, 200, wrap(FIRST, 60)),
    ]
    document = read(pdf(page))
    found = [(document.text[start:end], level) for start, end, level in document.structure.headings]
    assert found == [("Duties", 1), ("Checks", 2)]


@pytest.fixture(scope="module")
def half_scanned():
    second = column(72, 150, wrap(SECOND, 40), 15, size=12) + column(
        330, 150, wrap(FIRST, 40), 15, size=12
    )
    return with_scanned_pages(pdf(column(72, 150, wrap(FIRST, 60)), second), 2)


def test_a_scanned_page_is_read_by_ocr(tesseract, half_scanned):
    document = read(half_scanned)
    assert document.text.split("\n\n") == [FIRST, SECOND, FIRST]
    assert cite(document, "buyer") == "page 2"
    assert "OCR, which makes mistakes (page 2)" in remarks(document)


def test_without_tesseract_scanned_pages_are_named_or_refused(monkeypatch, half_scanned):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    assert "Tesseract is not installed (page 2)" in remarks(read(half_scanned))
    with pytest.raises(SiduError, match=r"is a scan.*Tesseract"):
        read(with_scanned_pages(half_scanned, 1))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf([at(72, 150, "Text.")])[:-30], "cut off"),
        (b"%PDF-1.4\nnonsense\n%%EOF", "damaged"),
        (pdf([], []), "no page of this PDF has text"),
    ],
    ids=["cut", "damaged", "blank"],
)
def test_a_bad_pdf_is_refused_with_its_cause(data, cause):
    with pytest.raises(SiduError, match=cause):
        read(data)


@pytest.mark.parametrize(
    "drawn",
    [
        lambda n: [at(72, 696, str(n), 5), at(76, 700, f"See {'abc'[n - 1]}zed", 8)],
        lambda n: [
            at(72, 90, str(n), 14, bold=True),
            at(110, 90, f"{'ABC'[n - 1]}zed", 14, bold=True),
        ],
        lambda n: [at(72, 90, f"Schedule zed {n}")],
    ],
    ids=["footnote", "heading", "schedule"],
)
def test_numbers_that_happen_to_keep_step_with_the_pages_remove_nothing(drawn):
    pages = [column(72, 150, wrap(FIRST, 60)) + drawn(n) for n in (1, 2, 3)]
    assert read(pdf(*pages)).text.count("zed") == 3
