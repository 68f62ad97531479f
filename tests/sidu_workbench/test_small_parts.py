import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.projects.projects import LabelSpec
from sidu_core.text.display_rows import block_starts
from sidu_workbench.documents.ui.new_project import parse_labels
from sidu_workbench.phrases import duration


@given(
    st.lists(
        st.tuples(st.sampled_from(["word ", "Stop. ", "\n", "x", " "]), st.integers(1, 400)),
        max_size=8,
    )
)
def test_rows_cover_any_text_and_stay_short(runs):
    text = "A" + "".join(piece * times for piece, times in runs)
    starts = block_starts(text)
    assert starts[0] == 0
    assert all(
        0 < end - start <= 900 for start, end in zip(starts, [*starts[1:], len(text)], strict=True)
    )


def test_labels_typed_into_the_form():
    assert parse_labels("Outcome: granted, rejected,\n\nyes, no", " Risk, legal \n", ()) == [
        LabelSpec("granted", "Outcome"),
        LabelSpec("rejected", "Outcome"),
        LabelSpec("yes", "Group 2"),
        LabelSpec("no", "Group 2"),
        LabelSpec("Risk, legal"),
    ]


@pytest.mark.parametrize(
    ("seconds", "shown"), [(0.1, "1 s"), (43, "45 s"), (400, "7 min"), (9000, "2.5 h")]
)
def test_durations(seconds, shown):
    assert duration(seconds) == shown
