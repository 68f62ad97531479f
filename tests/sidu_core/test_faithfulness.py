import numpy as np
import pytest

from sidu_core import load_classifier
from sidu_core.faithfulness import comprehensiveness
from sidu_core.models.classifier import open_scorer
from sidu_core.text.segments import words
from tests.plain_model import PlainModel


def test_comprehensiveness_equals_the_plain_computation(tiny):
    text = "the music is good but the plot is not good " * 2
    plain = PlainModel(tiny(), text)
    without_the_first = [plain.probability(np.arange(20) >= k, 1) for k in (1, 1, 2, 4, 10)]
    scorer = open_scorer(load_classifier(tiny()), text)
    found = comprehensiveness(scorer, 1, words(text), -np.arange(20.0))
    assert found == pytest.approx(plain.probability(None, 1) - np.mean(without_the_first), abs=1e-5)
