import pytest

from sidu_core.text.outline import Section, as_cited, outline, section_at
from sidu_core.text.structure import Heading

BODY = "The rig shall be checked before each use."


def found(*blocks, headings=(), between="\n\n"):
    return [(x.level, x.title) for x in outline(between.join(blocks), headings)]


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
        (1, "1. Recitals."),
        (1, "2. Grant of License."),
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
    ],
)
def test_lists_citations_amounts_and_contents_are_no_sections(text):
    assert found(text) == []


def test_a_table_of_contents_without_page_numbers_is_passed_over():
    text = f"§ 1 Zweck\n§ 2 Pflichten\n\n§ 1 Zweck\n{BODY}\n\n§ 2 Pflichten\n{BODY}"
    assert [x.start for x in outline(text)] == [text.rindex("§ 1"), text.rindex("§ 2")]


def test_numbered_clauses_go_below_the_files_own_headings():
    blocks = ["Duties", f"1.1 Checks. {BODY}", f"1.2 Records. {BODY}"]
    assert found(*blocks, headings=[Heading(0, 6, 2)]) == [
        (1, "Duties"),
        (2, "1.1 Checks"),
        (2, "1.2 Records"),
    ]


def test_a_numbered_paragraph_is_cited_by_its_parent_and_its_number():
    long = "The Customer shall pay all of the fees within thirty days after it has had an invoice."
    text = f"Preamble\n\n1. Fees\n\n1.1 {long}\n\n1.2 Late Payment\n\n"
    text += "Interest is due.\n\n2. Term\n\nA year."
    cited = [
        section_at(as_cited(outline(text)), text.index(x)) for x in ("Pre", "thirty", "Interest")
    ]
    assert cited == ["", "1. Fees › 1.1", "1.2 Late Payment"]


@pytest.mark.parametrize(
    ("parent", "cited"),
    [
        ("21. General", "21. General › 21.4"),
        ("20. Conflicts", "21.4"),
        ("2. Term", "21.4"),
        ("Article 20 Conflicts", "21.4"),
        ("Article XXI General", "Article XXI General › 21.4"),
        ("Schedule 3 Terms", "Schedule 3 Terms › 21.4"),
    ],
)
def test_a_paragraph_is_not_cited_under_a_heading_with_another_number(parent, cited):
    sections = [Section(0, 1, parent), Section(50, 2, f"21.4 {BODY} {BODY}")]
    assert as_cited(sections)[1].title == cited
