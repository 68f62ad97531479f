import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidu_core import SiduError
from sidu_core.text.freezing import OffsetMap, freeze
from sidu_core.text.ranges import as_ranges, project, touched
from sidu_core.text.segments import _WORD, paragraphs, sentences, words

PIECES = [
    "a",
    "e\u0301",
    "😀",
    "\r\n",
    "\r",
    "\n",
    " ",
    "\u1100\u1161",
    "Å",
    "\u212b",
    "q\u0307\u0323",
]


def pieces(text, ranges):
    return [text[start:end] for start, end in ranges]


def test_freezing_composes_and_unifies_line_ends():
    assert freeze("Cafe\u0301\r\nb\rc") == "Café\nb\nc"


@pytest.mark.parametrize(
    ("raw", "cause"),
    [("", "empty"), (" \n\t\u200b", "empty"), ("a\0b", "U\\+0000"), ("a\ud83d", "U\\+D83D")],
)
def test_what_is_no_document_is_refused(raw, cause):
    with pytest.raises(SiduError, match=cause):
        freeze(raw)


def test_the_length_limit_is_exact():
    assert len(freeze("a" * 2_000_000)) == 2_000_000
    with pytest.raises(SiduError, match="limit is 2,000,000"):
        freeze("a" * 2_000_001)


@given(*[st.lists(st.sampled_from(PIECES)).map("".join)] * 3)
def test_a_range_keeps_its_characters_through_freezing(before, inside, after):
    raw = f"{before}<{inside}>{after}"
    start, end = OffsetMap(raw).range(len(before), len(before) + len(inside) + 2)
    assert freeze(raw)[start:end] == freeze(f"<{inside}>")


def test_an_edge_inside_a_composed_character_moves_outward():
    assert OffsetMap("Cafe\u0301 x").range(0, 4) == (0, 4)
    assert OffsetMap("Cafe\u0301 x").range(4, 7) == (3, 6)


@given(st.text() | st.text("aß5٣ .,_\n\t\x01法ไ한\u1100\u1161😀"))
def test_the_quick_way_to_words_equals_the_full_rule(text):
    assert words(text).tolist() == [list(match.span()) for match in _WORD.finditer(text)]


def test_words_keep_punctuation_and_emoji_apart():
    text = "Größe § 5, isn't 👩‍⚖️ Prüf\u00adgemisch 法院"
    assert pieces(text, words(text)) == [
        *["Größe", "§", "5", ",", "isn", "'", "t", "👩‍⚖️", "Prüf\u00adgemisch", "法", "院"]
    ]


@pytest.mark.parametrize(
    "expected",
    [
        ["Das gilt z. B. für Abs. 3 nach 5.3.2.3 der Norm.", "Die Prüfung ist nötig."],
        ["Mr. Lee appealed to the court.", "It is\nwrapped here."],
        ["it is a bad film .", "i did n't like the plot .", "why ?", "it is dull ."],
        ["Siehe z. B. Abs. 3.", "Danach 5.3.2.3 prüfen."],
        ["Das gilt gem. § 7 Abs. 1 Nr. 4 i. V. m. Anh. II der Norm.", "Die 2. Prüfung entfällt."],
        ["Am 3. Oktober trat sie in Kraft (BGBl. I S. 1234).", "Es sind max. 5 bar, d. h. wenig."],
        ["See Smith v. Jones, 347 U.S. 483 (1954).", "Acme Corp. and Beta Inc. agree to Art. IV."],
        ["Cf. Baker v. Canada, [1999] 2 S.C.R. 817 at para. 12.", "See Fed. R. Civ. P. 12(b)(6)."],
        ["It is 500 F. Supp. 2d 100 (S.D.N.Y. 2007).", "The claim fails under s. 97(1)."],
        ["Die Prüfung ist gem. DIN 123 nötig.", "Das gilt nicht für die Pumpe."],
        ["(1) Er kam und ist da.", "Das ist gut.", "Die Sache endet im 14. und 16. Jahr."],
        ["* He came.", "He saw.", "6.3. Fees are due.", "They are high."],
        ["He left the country.5", "The panel agrees.6", "[6] It said “he was afraid.", "So am I.”"],
        ["I call it a gem.", "The rest is noise."],
        ["It runs for one (1) Contract Year and renews for two (2) Contract Years.", "It ends."],
        ["Das gilt für fünf (5) Jahre ab der Offenlegung.", "Danach ist es nicht der Fall."],
        ["It covers the losses from (i) Acme's breach, or (ii) Beta's neglect.", "It ends."],
        ["The buyer shall pay within thirty\n(30) Business Days.", "(a) Notice is given."],
        ["The seller warrants that:", "(a) It exists; and", "(b) It may sell the goods."],
    ],
)
def test_sentences(expected):
    text = " ".join(expected)
    assert pieces(text, sentences(text)) == expected


def test_headings_and_list_items_end_sentences():
    text = "# Scope\nThis covers\n- pumps\n- valves\n\nNothing else"
    expected = ["# Scope", "This covers", "- pumps", "- valves", "Nothing else"]
    assert pieces(text, sentences(text)) == expected


@pytest.mark.parametrize(
    "expected",
    [
        ["Das regelt Art. 5.", "5.3.2.3 Prüfung der Gehäuse", "Das Gehäuse ist zu prüfen."],
        ["Prüfen darf, wer Folgendes hat:", "1. Kenntnisse,", "2. die Mittel."],
        ["Es gilt die Verordnung\n(EU) 2017/745 nach Abschnitt\n5.3.2 Satz 2 dieser Norm."],
        ["He came", "[5] They allege harm.", "It is so.", "**3.** **Prüfung**"],
        ["The parties agree.", "1. Fees are due.", "2.1. Notice is given\nin writing."],
    ],
)
def test_numbered_sections_start_sentences_and_keep_their_number(expected):
    text = "\n".join(expected)
    assert pieces(text, sentences(text)) == expected


def test_paragraphs_end_at_blank_lines_or_else_at_line_ends():
    assert pieces("a\nb\n \nc\n", paragraphs("a\nb\n \nc\n")) == ["a\nb", "c"]
    assert pieces("\n\na\nb\n\n", paragraphs("\n\na\nb\n\n")) == ["a", "b"]


@given(st.text(st.characters(exclude_categories=["Cs"]), max_size=60))
def test_sentences_hold_every_word_once(tail):
    text = unicodedata.normalize("NFC", f"A. {tail}")
    found = sentences(text)
    for start, end in words(text):
        assert ((found[:, 0] <= start) & (end <= found[:, 1])).sum() == 1


def test_projection_by_hand():
    tokens, scores = as_ranges([(0, 2), (2, 4), (5, 7)]), np.array([1.0, 3.0, 6.0])
    units = as_ranges([(0, 4), (5, 6), (6, 7), (8, 9)])
    np.testing.assert_equal(project(tokens, scores, units, additive=True), [4, 3, 3, np.nan])
    np.testing.assert_equal(project(tokens, scores, units, additive=False), [2, 6, 6, np.nan])


def test_a_span_that_only_abuts_a_word_does_not_touch_it():
    units = as_ranges([(0, 3), (4, 7), (8, 11)])
    assert touched(units, as_ranges([(10, 11), (3, 4), (9, 11)])).tolist() == [False, False, True]
