import pytest

from sidu_workbench.phrases import duration


@pytest.mark.parametrize(
    ("seconds", "shown"), [(0.1, "1 s"), (43, "45 s"), (400, "7 min"), (9000, "2.5 h")]
)
def test_durations(seconds, shown):
    assert duration(seconds) == shown
