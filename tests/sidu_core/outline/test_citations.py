"""How a place is cited. Each expected citation was worked out from the text."""

import pytest

from sidu_core.outline.outline import Outline
from sidu_core.text.structure import Structure

PAYS = "The Customer shall pay all of the fees within thirty days after it has had an invoice."
PRUEFT = "Der Betreiber hat die Anlage vor jeder Verwendung auf Mängel zu prüfen."


def cited(text, *quotes, structure=None):
    outline = Outline(text, structure or Structure())
    places = [(text.index(quote), text.index(quote) + len(quote)) for quote in quotes]
    return [outline.citation(*place) for place in places]


def contract(*headings, between="\n\n"):
    """The sentence under the nth heading has the word `word<n>`."""
    clauses = (f"{heading} {PAYS} See word{n} of it." for n, heading in enumerate(headings, 1))
    return between.join(["The parties agree as follows.", *clauses])


def test_a_numbered_paragraph_takes_the_title_of_its_section():
    text = f"Preamble\n\n1. Fees\n\n1.1 {PAYS}\n\n1.2 Late Payment\n\nInterest is due.\n\n"
    text += "2. Term\n\nIt runs for a year."
    assert cited(text, "Preamble", "thirty", "Interest", "a year") == [
        "",
        "Section 1.1 (Fees)",
        "Section 1.2 (Late Payment)",
        "Section 2 (Term)",
    ]


def test_a_paragraph_takes_no_title_from_a_section_with_another_number():
    text = contract("19. Notices.", "20. Conflicts.", "21.1", "21.2")
    assert cited(text, "word4") == ["Section 21.2"]


@pytest.mark.parametrize(
    ("third", "title"),
    [
        ("3. INSURANCE.", "INSURANCE"),
        ("- 7 - 3. Insurance.", "Insurance"),
        ("Page 7 3. Insurance.", "Insurance"),
        ("3. Duty to insure.", "Duty to insure"),
    ],
)
@pytest.mark.parametrize("between", ["\n\n", " "])
def test_a_contracts_headings_count_wherever_they_stand(third, title, between):
    text = contract("1. Fees.", "2. Term.", third, "4. Notices.", between=between)
    assert cited(text, "word2", "word3", "word4") == [
        "Section 2 (Term)",
        f"Section 3 ({title})",
        "Section 4 (Notices)",
    ]


def test_a_reference_in_a_sentence_starts_no_section():
    text = contract("1. Fees.", "2. Term. It ends as is said in Section 3. Until then", "3. End.")
    assert cited(text, "word2", "word3") == ["Section 2 (Term)", "Section 3 (End)"]


def test_where_a_number_is_missing_nothing_is_said_of_the_text_that_may_be_its():
    lost = f"{PAYS}\n\n{PAYS} The insurer pays."
    text = contract("1. Fees.", "2. Term.") + f"\n\n{lost}\n\n4. Notices. Write to us."
    assert cited(text, "word1", "The insurer", "Write") == [
        "Section 1 (Fees)",
        "",
        "Section 4 (Notices)",
    ]


def test_a_section_without_neighbours_holds_only_its_own_paragraphs():
    text = f"Wir verweisen auf das Gesetz.\n\n§ 7 Prüfung\n\n(1) {PRUEFT}\n\n"
    text += "(2) Er hat das Ergebnis aufzuzeichnen.\n\nWir bitten Sie um eine Antwort."
    assert cited(text, "Mängel", "Ergebnis", "Antwort") == ["§ 7 Abs. 1", "§ 7 Abs. 2", ""]


def test_headings_in_capitals_are_cited_by_their_words():
    text = f"FEES\n\n{PAYS}\n\nGOVERNING LAW\n\nThe law of Ohio applies to all of this agreement."
    assert cited(text, "thirty", "Ohio") == ["FEES", "GOVERNING LAW"]


def test_items_are_cited_within_their_section_and_a_range_by_both_ends():
    text = (
        f"1. Fees\n\n1.1 {PAYS}\n\n1.2 The Supplier may:\n\n(a) charge interest; and\n\n"
        "(b) stop its work.\n\n2. Term\n\n2.1 It runs for a year.\n\n2.2 It then ends."
    )
    assert cited(text, "charge", "stop", "interest; and\n\n(b) stop", "year.\n\n2.2 It") == [
        "Section 1.2(a) (Fees)",
        "Section 1.2(b) (Fees)",
        "Section 1.2 (Fees)",
        "Section 2.1 to Section 2.2",
    ]


def test_a_contract_is_cited_with_its_own_word_for_a_section():
    text = contract("1. Fees.", "2. Term. Clause 1 and clause 3 survive.", "3. Notices.")
    assert cited(text, "word3") == ["Clause 3 (Notices)"]


@pytest.mark.parametrize("signing", ["IN WITNESS WHEREOF, they sign.", "/s/ Ana", "\\s\\ Ana"])
def test_the_signatures_belong_to_no_section(signing):
    text = contract("1. Fees.", "2. Term.", "3. Notices.") + f"\n\n{signing}\n\n19 Jan. 1998"
    assert cited(text, "word3", "1998") == ["Section 3 (Notices)", ""]


def test_german_law_down_to_the_letter():
    text = (
        f"§ 10 Wartung\n\n{PRUEFT}\n\n§ 11 Störungen\n\n(1) {PRUEFT}\n\n"
        "(2) Der Arbeitgeber hat zu sorgen für\n\n1. Zugänge,\n\n2. Leitern und\n\n"
        "3. Geräte, die\n\na) tragbar oder\n\nb) fahrbar sind.\n\n(3) Er meldet den Unfall.\n\n"
        "Anhang 1 Besondere Vorschriften\n\n1. Krane\n\nSie stehen fest.\n\n"
        "2. Aufzüge\n\nSie haben einen Notruf."
    )
    assert cited(text, "Mängel", "zu sorgen", "Leitern", "fahrbar", "Unfall", "Notruf") == [
        "§ 10",
        "§ 11 Abs. 2",
        "§ 11 Abs. 2 Nr. 2",
        "§ 11 Abs. 2 Nr. 3 Buchst. b",
        "§ 11 Abs. 3",
        "Anhang 1 Nr. 2 (Aufzüge)",
    ]


@pytest.mark.parametrize("form", ["[{}]", "{}."])
def test_a_decisions_paragraphs_under_its_headings(form):
    said = "The panel has considered all of the evidence, and finds that the claimant has said"
    paragraphs = [f"{form.format(n)} {said} word{n} of it." for n in range(1, 9)]
    quoted = f"The Court held:\n\n“{form.format(31)} A quoted word binds the panel in such a case.”"
    blocks = ["THE FACTS", *paragraphs[:4], quoted, "DETERMINATION", *paragraphs[4:]]
    assert cited("\n\n".join(blocks), "word2", "quoted word", "word7") == [
        "para 2 (THE FACTS)",
        "para 4 (THE FACTS)",
        "para 7 (DETERMINATION)",
    ]
