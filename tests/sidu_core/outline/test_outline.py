"""Which lines the outline lists, and at which level."""

from pathlib import Path

import pytest

from sidu_core.outline.outline import Outline
from sidu_core.readers.any_document import read_document
from sidu_core.text.structure import Heading, Structure

CASES = Path(__file__).parents[2] / "cases"
BODY = "The rig shall be checked before each use."


def entries(text, headings=()):
    return Outline(text, Structure(headings=tuple(headings))).entries()


def found(*blocks, headings=(), between="\n\n"):
    return [(x.level, x.title) for x in entries(between.join(blocks), headings)]


def found_in(name, kind):
    document = read_document((CASES / name).read_bytes(), kind)
    return [(x.level, x.title) for x in Outline(document.text, document.structure).entries()]


@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_numbered_sections_nest(between):
    titles = ["5 Prüfung", "5.1 Allgemeines", "5.1.1 Aufbau", "5.2 Ablauf", "6 Bericht"]
    blocks = [block for title in titles for block in (title, BODY)]
    assert found(*blocks, between=between) == list(zip([1, 2, 3, 2, 1], titles, strict=True))


def test_named_sections_nest():
    blocks = ["Abschnitt 1 Ziele", "§ 1 Zweck", BODY, "§ 1a", BODY, "Anhang 2 – Fristen", BODY]
    assert found(*blocks) == [
        (1, "Abschnitt 1 Ziele"),
        (2, "§ 1 Zweck"),
        (2, "§ 1a"),
        (1, "Anhang 2 – Fristen"),
    ]


def test_a_heading_may_run_into_its_paragraph():
    blocks = [f"1. Governing Law. {BODY}", f"2. TERM. {BODY}"]
    assert found(*blocks) == [(1, "1. Governing Law"), (1, "2. TERM")]


def test_a_filed_contract_is_cited_by_its_own_headings():
    blocks = ["Exhibit 10.28", "1. Recitals.", BODY, "EXHIBIT 10.28", "2. Grant of License.", BODY]
    assert found(*blocks, "Exhibit 10.2", BODY) == [
        (1, "1. Recitals"),
        (1, "2. Grant of License"),
        (1, "Exhibit 10.2"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "1. Maschinen,\n2. Ketten und\n3. Gurte.",
        "1. Keep the records.\n2. Hand them over.",
        "Die Pflichten des Betreibers ergeben sich im Einzelnen aus\n§ 4 Absatz 1 des Gesetzes.",
        "3.5 Million people saw it.\n\n7.2 Million did not.",
        "1 Scope ........ 4\n2 Terms ........ 5",
        "Section 5 applies to every rig.",
        "Zuletzt geändert durch\n\nArt. 7 G v. 27.7.2021 I 3146\n\nSie tritt in Kraft.",
    ],
)
def test_lists_citations_amounts_and_contents_are_no_sections(text):
    assert found(text) == []


def test_a_table_of_contents_without_page_numbers_is_passed_over():
    text = f"§ 1 Zweck\n§ 2 Pflichten\n\n§ 1 Zweck\n{BODY}\n\n§ 2 Pflichten\n{BODY}"
    assert [x.start for x in entries(text)] == [text.rindex("§ 1"), text.rindex("§ 2")]


def test_paragraphs_that_begin_alike_are_no_table_of_contents():
    duty = "Der Arbeitgeber hat die Anlage vor jeder Verwendung zu prüfen. " * 8
    sections = [f"§ {n} Pflicht\n\n(1) {duty}\n\n(2) Er führt Buch." for n in range(1, 5)]
    assert found(*sections) == [(1, f"§ {n} Pflicht") for n in range(1, 5)]


def test_numbered_clauses_go_below_the_files_own_headings():
    blocks = ["Duties", f"1.1 Checks. {BODY}", f"1.2 Records. {BODY}"]
    assert found(*blocks, headings=[Heading(0, 6, 2)]) == [
        (1, "Duties"),
        (2, "1.1 Checks"),
        (2, "1.2 Records"),
    ]


def test_a_judgment_without_heading_styles():
    assert found_in("docx-judgment-outline.docx", "docx") == [
        (1, "THE FACTS"),
        (1, "THE LAW"),
        (2, "I. ALLEGED BREACH OF THE RIGHT TO A HEARING"),
        (3, "A. Admissibility"),
        (3, "B. Merits"),
        (2, "II. COMPENSATION"),
    ]


def test_a_regulation_nests_by_its_words_and_takes_titles_from_the_next_line():
    assert found_in("html-regulation-outline.html", "html") == [
        (1, "CHAPTER I Duties of keepers"),
        (2, "Section 1 Housing"),
        (3, "Article 1 Size of stalls"),
        (2, "Section 2 Feeding"),
        (3, "Article 2 Water"),
        (3, "Article 3 Fodder"),
        (2, "Section 3 Records"),
        (3, "Article 4 The stock book"),
    ]


def test_small_type_in_an_annex_makes_no_heading_of_the_body():
    assert found_in("pdf-small-annex-makes-headings.pdf", "pdf") == [
        (1, "1 Scope"),
        (1, "2 Test method"),
        (1, "Annex A Test values"),
    ]
