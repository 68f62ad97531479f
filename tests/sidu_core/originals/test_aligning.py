"""A stored text is given the boxes of another reading. Each word's box there is its number."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidu_core.originals.aligning import align
from sidu_core.text.ranges import as_ranges
from sidu_core.text.structure import PageStart
from sidu_core.text.word_boxes import WordBoxes

FIRST = "Counsel for the tenant filed a brief of five pages."
SECOND = "The board then dismissed that appeal with costs."
AGAIN = "Rent is due on Monday."


def numbers(stored, read, pages=((0, 1),), read_pages=None):
    """For each box that the stored text gets, its text and the number of the word that had it."""
    ranges = as_ranges(word.span() for word in re.finditer(r"\S+", read))
    count = len(ranges)
    boxes = WordBoxes(
        ranges=ranges,
        pages=np.array(read_pages or [1] * count),
        boxes=np.arange(count, dtype=np.float32).repeat(4).reshape(-1, 4),
        turns=np.zeros(count, np.uint8),
    )
    found = align(stored, [PageStart(*one) for one in pages], read, boxes, lambda _: None)
    return [
        (stored[a:b], int(box[0])) for (a, b), box in zip(found.ranges, found.boxes, strict=True)
    ]


def numbered(text, first=0):
    return [(word, number) for number, word in enumerate(text.split(), first)]


def test_lost_spaces_do_not_matter():
    assert numbers("Counselfor the tenantfiled a briefoffive pages.", FIRST) == numbered(FIRST)


def test_stored_line_numbers_get_no_box():
    assert numbers(f"{FIRST} 4 5 6 {SECOND}", f"{FIRST} {SECOND}") == numbered(f"{FIRST} {SECOND}")


def test_a_line_that_was_lost_gives_its_boxes_to_no_word():
    found = numbers(f"{FIRST} {SECOND}", f"{FIRST} {AGAIN} {SECOND}")
    assert found == numbered(FIRST) + numbered(SECOND, 15)


def test_paragraphs_may_have_changed_places():
    found = numbers(f"{SECOND}\n\n{FIRST}", f"{FIRST}\n\n{SECOND}")
    assert found == numbered(SECOND, 10) + numbered(FIRST)


def test_misread_symbols_get_the_boxes_of_the_right_ones():
    stored = f"{FIRST} £ 5 mA {SECOND}"
    assert numbers(stored, f"{FIRST} ≤ 5 μA {SECOND}") == numbered(stored)


def test_other_words_of_the_same_length_do_not():
    found = numbers(f"{FIRST} Ten men {SECOND}", f"{FIRST} Six cow {SECOND}")
    assert found == numbered(FIRST) + numbered(SECOND, 12)


def test_a_watermark_in_a_page_that_repeats_itself():
    read = " ".join([AGAIN] * 8)
    stored = " ".join([*[AGAIN] * 4, "COPY", *[AGAIN] * 4])
    assert numbers(stored, read) == numbered(read)


def test_a_line_that_could_be_either_of_two_is_given_neither():
    assert numbers(AGAIN, f"{AGAIN} {AGAIN}") == []


def test_a_word_is_looked_for_on_its_own_page_only():
    pages, read_pages = [(0, 1), (len(AGAIN) + 1, 3)], [2] * 5 + [3] * 5
    twice = f"{AGAIN} {AGAIN}"
    assert numbers(twice, twice, pages, read_pages) == numbered(AGAIN, 5)


@pytest.mark.parametrize("stored", ["", "Nothing of the kind is printed on this page at all."])
def test_another_text_gets_nothing(stored):
    assert numbers(stored, FIRST) == []


@given(st.lists(st.sampled_from(["same", "same", "same", "lost", "added"]), max_size=60))
def test_no_word_gets_the_box_of_another(fates):
    words = [(f"<{n}>", fate) for n, fate in enumerate(fates)]
    read = [word for word, fate in words if fate != "added"]
    stored = " ".join(word for word, fate in words if fate != "lost")
    found = numbers(stored, " ".join(read))
    assert [word for word, _ in found] == [read[number] for _, number in found]
