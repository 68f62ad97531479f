"""Words are drawn at known places, and must be found there."""

from textwrap import wrap

import pytest

from sidu_core import SiduError
from sidu_core.readers.any_document import read_document
from sidu_core.text.word_boxes import WordBoxes
from tests.made_files import at, column, pdf

PROSE = "The supplier shall keep the test rig in working order and have it checked before each use."


def entries(document):
    boxes = document.boxes
    words = [document.text[start:end] for start, end in boxes.ranges]
    return list(zip(words, boxes.pages.tolist(), boxes.boxes.tolist(), strict=True))


@pytest.mark.parametrize(
    "page_entries", ["", "/Rotate 90", "/Rotate 180", "/Rotate 270 /CropBox [40 50 500 700]"]
)
def test_boxes_are_in_the_files_own_space(page_entries):
    document = read_document(pdf([at(100, 200, "1000 2000")], page_entries=page_entries), "pdf")
    # Helvetica's digits are 0.556 of its size wide, and its space half of that.
    assert entries(document) == [
        ("1000", 1, pytest.approx([100, 589.8, 122.24, 600], abs=0.1)),
        ("2000", 1, pytest.approx([125.02, 589.8, 147.26, 600], abs=0.1)),
    ]


@pytest.mark.parametrize(
    ("matrix", "turn", "box"),
    [
        ("0 1 -1 0 700 50", 1, [100, 150, 110.2, 172.24]),
        ("-1 0 0 -1 612 792", 2, [489.76, 192, 512, 202.2]),
        ("0 -1 1 0 -150 700", 3, [439.8, 577.76, 450, 600]),
    ],
)
def test_turned_text_says_which_way_it_runs(matrix, turn, box):
    document = read_document(pdf([at(100, 200, "1000", before=f"{matrix} cm")]), "pdf")
    assert entries(document) == [("1000", 1, pytest.approx(box, abs=0.1))]
    assert document.boxes.turns.tolist() == [turn]


def test_a_word_broken_over_two_pages_has_a_box_on_each():
    first = column(72, 300, [PROSE, f"{PROSE[:-5]} inspec-"])
    document = read_document(pdf(first, [at(72, 300, "tion ends.")]), "pdf")
    assert document.text.endswith("each inspection ends.")
    assert [one[:2] for one in entries(document)[-3:]] == [("inspec", 1), ("tion", 2), ("ends.", 2)]


def test_ranges_count_the_frozen_text():
    page = [at(72, 150, "Pr¨ufung der O\1ce 10"), at(165.6, 146, "3", 6), at(72, 200, "Ende")]
    words = [word for word, _, _ in entries(read_document(pdf(page), "pdf"))]
    assert words == ["Prüfung", "der", "Office", "10³", "Ende"]


def test_boxes_are_stored_without_loss():
    page = column(72, 150, wrap(PROSE, 40))
    boxes = read_document(pdf(page, page), "pdf").boxes
    again = WordBoxes.from_bytes(boxes.to_bytes())
    assert again.ranges.tolist() == boxes.ranges.tolist()
    assert again.pages.tolist() == boxes.pages.tolist()
    assert again.boxes.tolist() == boxes.boxes.tolist()
    assert again.turns.tolist() == boxes.turns.tolist()
    with pytest.raises(SiduError, match="damaged"):
        WordBoxes.from_bytes(boxes.to_bytes()[:-9])
    with pytest.raises(SiduError, match="newer release"):
        WordBoxes.from_bytes(b"\2" + boxes.to_bytes()[1:])
