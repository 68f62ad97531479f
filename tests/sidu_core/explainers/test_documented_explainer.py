import re
from pathlib import Path

import numpy as np
import pytest

from sidu_core import explain, load_classifier
from sidu_core.explainers import EXPLAINERS
from tests.plain_model import PlainModel
from tests.tiny_models import SHORT


def test_the_manuals_example_needs_only_its_table_entry(tiny, monkeypatch):
    manual = (Path(__file__).parents[3] / "docs" / "architecture.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names := {})
    monkeypatch.setitem(EXPLAINERS, "occlusion", names["OCCLUSION"])
    found = explain(load_classifier(tiny()), SHORT, "occlusion", label="POSITIVE")
    plain, is_first = PlainModel(tiny(), SHORT), np.arange(16) < 12
    falls = [plain.log_odds(None, 1) - plain.log_odds(kept, 1) for kept in (~is_first, is_first)]
    assert found.view("sentence")[1] == pytest.approx(falls, abs=1e-4)
