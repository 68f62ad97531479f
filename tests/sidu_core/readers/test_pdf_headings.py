"""Citations trust the headings that the reader marks, so it must mark nothing else."""

import re
from pathlib import Path
from textwrap import wrap

import pytest

from sidu_core.readers.pdf.reader import read_pdf
from tests.made_files import at, column, pdf

CASES = Path(__file__).parents[2] / "cases"
PROSE = wrap(
    "The supplier shall keep the test rig in working order and shall have it checked by a "
    "competent person before each use and after every repair that touches its guards.",
    60,
)


def read(data):
    return read_pdf(data, [], lambda _share: None)


def headings(document):
    return [(level, document.text[start:end]) for start, end, level in document.structure.headings]


def page_with(*commands):
    """They stand 300 points down, between two paragraphs."""
    first = [at(72, 200, "Duties", bold=True), *column(72, 220, PROSE)]
    return [*first, *commands, *column(72, 330, PROSE)]


def test_a_long_annex_in_small_type_makes_no_headings_of_the_text():
    document = read((CASES / "pdf-small-annex-makes-headings.pdf").read_bytes())
    assert headings(document) == [(1, "1 Scope"), (1, "2 Test method"), (1, "Annex A Test values")]
    assert document.structure.title == ""


def test_nor_does_an_annex_of_prose():
    annex = [x for n in range(9) for x in column(72, 150 + 40 * n, PROSE, 9, size=7)]
    document = read(pdf(page_with(at(72, 300, "The steps in their order")), annex))
    assert headings(document) == [(1, "Duties")]


@pytest.mark.parametrize(
    "line",
    [
        "2. Checks ........................ 7",
        "Figure 3 The test rig",
        "November 26, 2001",
        "Load = 5 kN",
        "(continued)",
        "The following steps are carried out in this order:",
        "Switch it off. Then wait for the rig",
        "NO WARRANTY IS GIVEN.",
    ],
)
def test_bold_lines_that_are_no_headings(line):
    assert headings(read(pdf(page_with(at(72, 300, line, bold=True))))) == [(1, "Duties")]


@pytest.mark.parametrize("line", ["2. Force Majeure.", "Background:", "§ 7 Prüfung", "(b) Records"])
def test_bold_lines_that_are(line):
    assert headings(read(pdf(page_with(at(72, 300, line, bold=True)))))[1:] == [(1, line)]


def test_code_and_a_tables_cells_are_no_headings():
    cells = [*column(72, 285, ["Key", "Length"], bold=True), at(130, 291, "Rounds", bold=True)]
    for commands in ([at(72, 300, "ShiftRows(state)", font="Courier")], cells):
        assert headings(read(pdf(page_with(*commands)))) == [(1, "Duties")]


def test_a_printed_title_counts_where_the_properties_have_none():
    page = [at(72, 120, "Supply of test rigs", 20), *page_with()]
    assert read(pdf(page, title="Microsoft Word - x.doc")).structure.title == "Supply of test rigs"


@pytest.mark.parametrize(
    "pages",
    [
        [[at(72, 120, "Summary", 20), *page_with()], [at(72, 120, "Findings", 20), *page_with()]],
        [[at(72, 120, "1 Scope", 20), *page_with()]],
        [[at(72, 120, "Table of Contents", 20), *page_with()]],
    ],
    ids=["one of several", "numbered", "contents"],
)
def test_a_first_heading_is_no_title(pages):
    assert read(pdf(*pages)).structure.title == ""


def test_a_standard_has_the_headings_that_its_contents_list(data):
    document = read((data / "documents" / "NIST.FIPS.197.pdf").read_bytes())
    contents = document.text.partition("Table of Contents")[2].partition("Table of Figures")[0]
    listed = re.findall(r"^(?:APPENDIX )?([\dA-D](?:\.\d)*)\.?\s", contents, re.M)
    marked = headings(document)
    assert [title for _, title in marked[2:4]] == ["Table of Contents", "Table of Figures"]
    numbers = [title.removeprefix("Appendix ").split()[0].rstrip(".") for _, title in marked[4:]]
    assert numbers == listed
    assert [level for level, _ in marked[4:]] == [1 + number.count(".") for number in listed]
    assert document.structure.title == "FIPS 197, Advanced Encryption Standard (AES)"
