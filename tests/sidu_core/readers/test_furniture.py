"""What stands around a PDF's text goes, is recorded, and takes none of the text with it."""

import random
from pathlib import Path
from textwrap import wrap

import pytest

from sidu_core.readers.any_document import read_document
from sidu_core.readers.pdf.reader import read_pdf
from sidu_core.text.structure import Removed, Structure
from tests.made_files import at, column, docx, paragraph, pdf

CASES = Path(__file__).parents[2] / "cases"
VOCABULARY = "tenant board notice repair boiler winter invoice hearing autumn wall kitchen".split()  # noqa: SIM905


def prose(count, seed=0):
    """Lines that run on, and are all different."""
    chooser = random.Random(seed)
    return wrap(" ".join(chooser.choices(VOCABULARY, k=14 * count)), 70)[:count]


def read(*pages):
    return read_pdf(pdf(*pages), [], lambda _share: None)


def case(name):
    return read_pdf((CASES / name).read_bytes(), [], lambda _share: None)


def words(*pages):
    return " ".join(line for lines in pages for line in lines).split()


def removed(document, kind):
    return [(one.page, one.text) for one in document.structure.removed if one.kind == kind]


def test_a_court_filing_keeps_its_lines_and_loses_their_numbers():
    document = case("pdf-pleading-line-numbers.pdf")
    assert len(document.text.split()) == 893
    assert not any(map(str.isdigit, document.text))
    assert "The tenant described the damp" in document.text
    assert "The landlord mentioned the broken boiler at some length. The tenant" in document.text
    assert removed(document, "line numbers")[1] == (2, " ".join(map(str, range(1, 29))))
    assert removed(document, "footer") == [(1, "1"), (2, "2"), (3, "3")]


@pytest.mark.parametrize(
    ("x", "first", "every", "step"),
    [
        pytest.param(60, lambda page: 1, 1, 24, id="pleading paper"),
        pytest.param(85, lambda page: 1, 1, 24, id="close to the text"),
        pytest.param(560, lambda page: 1, 1, 24, id="on the right"),
        pytest.param(60, lambda page: 1 + 26 * page, 1, 12, id="counted on"),
        pytest.param(60, lambda page: 1, 5, 16, id="every fifth"),
    ],
)
def test_kinds_of_line_numbers(x, first, every, step):
    texts, pages = [prose(26), prose(26, 1), prose(11, 2)], []
    for index, lines in enumerate(texts):
        pages.append([at(40, 30, f"Case 7 Page {index + 1}"), at(40, 760, "MOTION TO DISMISS")])
        for row, line in enumerate(lines):
            number, y = first(index) + row, 90 + step * row
            pages[-1] += [at(x, y, str(number))] if number % every == 0 else []
            pages[-1].append(at(100, y, line))
    document = read(*pages)
    assert document.text.split() == words(*texts)
    assert "Line numbers removed (pages 1–3)" in map(str, document.remarks)


def test_line_numbers_go_beside_single_spaced_text_and_a_firms_address():
    lines = prose(40)
    numbers = column(70, 80, map(str, range(1, 29)), 24)
    document = read([*numbers, *column(100, 200, lines), at(20, 715, "Lee LLP", 6)])
    assert document.text.split() == [*words(lines), "Lee", "LLP"]


@pytest.mark.parametrize(
    "row",
    [
        pytest.param(lambda n, y: [at(100, y, f"Exhibit on the {VOCABULARY[n % 9]}")], id="list"),
        pytest.param(lambda n, y: [at(x, y, "one pair") for x in (100, 250, 400)], id="table"),
    ],
)
def test_numbered_rows_keep_their_numbers(row):
    page = [x for n in range(1, 26) for x in (at(60, 110 + 22 * n, str(n)), *row(n, 110 + 22 * n))]
    assert [x for x in read(page).text.split() if x.isdigit()] == [*map(str, range(1, 26))]


def test_a_judgments_paragraph_numbers_stay():
    page = []
    for n in range(1, 13):
        first, *rest = prose(3, n)
        page += [at(60, 90 + 48 * n, str(n)), *column(100, 90 + 48 * n, [first.title(), *rest])]
    assert [x for x in read(page).text.split() if x.isdigit()] == [*map(str, range(1, 13))]


@pytest.mark.parametrize("pages", [2, 5])
def test_double_spaced_pages_may_open_with_the_same_line(pages):
    texts = [["A. Yes." if n < 2 else f"Q. {VOCABULARY[n]}?", *prose(24, n)] for n in range(pages)]
    assert read(*(column(100, 90, x, 24) for x in texts)).text.split() == words(*texts)


def test_a_short_paragraph_that_opens_two_pages_stays():
    texts = [prose(40, n) for n in range(5)]
    pages = [column(72, 80, lines) for lines in texts]
    for index in (1, 3):
        pages[index] = column(72, 80, ["Response:", "", *texts[index]])
    assert read(*pages).text.count("Response:") == 2


def test_a_sections_numeral_at_the_top_of_a_page_stays():
    pages = [[at(300, 100, mark), *column(72, 130, prose(9))] for mark in ("I", "II")]
    assert read(*pages).text.split() == words(["I"], prose(9), ["II"], prose(9))


@pytest.mark.parametrize("y", [30, 720, 765])
@pytest.mark.parametrize(
    "footer",
    [lambda n: f"{n} Title", lambda n: f"Title | {n + 1}" if n % 4 else f"{n} | Title"],
    ids=["alike", "mirrored"],
)
def test_footers_go_from_pages_that_were_no_neighbours(y, footer):
    numbers = (2, 4, 10, 124)
    document = read(*([*column(72, 150, prose(9, n)), at(72, y, footer(n))] for n in numbers))
    assert document.text.split() == words(*(prose(9, n) for n in numbers))
    assert [one.text for one in document.structure.removed] == [*map(footer, numbers)]


@pytest.mark.parametrize(
    "head",
    [
        lambda n: [at(72, 30, str(n), 13), at(130, 30, "Gazette / Vol. 85 / Rules", 13)],
        lambda n: [at(72, 30, str(n)), at(400, 30, f"On the {VOCABULARY[n % 11]}")],
    ],
    ids=["in large type", "with each chapter's title"],
)
def test_heads_go_from_pages_that_were_no_neighbours(head):
    numbers = (2, 4, 10, 124)
    document = read(*([*head(n), *column(72, 150, prose(9, n))] for n in numbers))
    assert document.text.split() == words(*(prose(9, n) for n in numbers))


def test_a_number_in_a_figure_near_the_top_stays():
    pages = [
        [at(72, 30, str(n)), at(400, 30, "Title"), *column(72, 150, prose(9, n))] for n in (1, 2, 3)
    ]
    pages[1].append(at(200, 100, "7"))
    assert [x for x in read(*pages).text.split() if x.isdigit()] == ["7"]


@pytest.mark.parametrize(("y", "line"), [(90, "Schedule {}"), (700, "{} Ibid.")])
def test_headings_and_footnotes_with_rising_numbers_stay(y, line):
    pages = [[*column(72, 150, prose(9, n)), at(72, y, line.format(n))] for n in (2, 4, 10)]
    assert read(*pages).structure.removed == ()


def test_a_level_watermark_cuts_no_sentence():
    document = case("pdf-watermark-level.pdf")
    assert "DRAFT" not in document.text
    assert document.structure.headings == ()
    assert removed(document, "watermark") == [(1, "DRAFT"), (2, "DRAFT")]
    assert "Watermarks removed (2, such as “DRAFT”)" in map(str, document.remarks)


@pytest.mark.parametrize("pages", [1, 3])
@pytest.mark.parametrize(
    "mark",
    [
        pytest.param(at(120, 330, "DO NOT COPY", 60, before="1 0 0 rg"), id="red"),
        pytest.param(at(120, 302, "DO NOT COPY", 14, before="0.8 g"), id="small and pale"),
        pytest.param(at(0, 792, "DO NOT COPY", 60, before=".7 .7 -.7 .7 150 300 cm"), id="slanted"),
    ],
)
def test_kinds_of_watermark(pages, mark):
    texts = [prose(30), prose(30, 1), prose(2, 2)][:pages]  # it crosses no text on the last
    document = read(*([*(x := column(72, 150, own))[:13], mark, *x[13:]] for own in texts))
    assert document.text.split() == words(*texts)
    assert [one.text for one in document.structure.removed] == ["DO NOT COPY"] * pages


def test_a_large_or_pale_title_is_no_watermark():
    page = [at(72, 150, "Annual report", 60, before="0.7 g"), *column(72, 168, prose(9))]
    page += [at(72, 290, "A pale remark", before="0.7 g"), *column(72, 302, prose(3))]
    assert read(page).structure.removed == ()


def test_invisible_text_can_be_inspected():
    document = read([at(72, 150, "Seen."), at(72, 200, "Not seen.", before="1 g")])
    assert document.structure.removed == (Removed(1, "invisible", "Not seen."),)


def test_words_headers_and_footers_can_be_inspected():
    made = docx(paragraph("Text."), header=paragraph("Privileged"), footer=paragraph("Acme"))
    document = read_document(made, "docx")
    assert document.text == "Text."
    assert [*map(str, document.structure.removed)] == ["Header: Privileged", "Footer: Acme"]
    assert [*map(str, document.remarks)] == ["Lines of headers and footers removed (2)"]


def test_structures_that_were_stored_without_removed_text_open():
    assert Structure.from_json({"pages": [[0, 1]], "headings": [], "notes": []}).removed == ()
