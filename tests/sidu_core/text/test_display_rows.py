from hypothesis import given
from hypothesis import strategies as st

from sidu_core.text.display_rows import block_starts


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
