import numpy as np
import pytest

from sidu_core import load_classifier
from sidu_core.metrics.faithfulness import faithfulness
from sidu_core.models.classifier import open_scorer
from sidu_core.text.segments import words
from tests.plain_model import PlainModel


def test_comprehensiveness_and_sufficiency_equal_the_plain_computation(tiny):
    text = "the music is good but the plot is not good " * 2
    plain, tops = PlainModel(tiny(), text), [np.arange(20) < k for k in (1, 1, 2, 4, 10)]
    full = plain.probability(None, 1)
    without, only = ([plain.probability(top == keep, 1) for top in tops] for keep in (False, True))
    scorer = open_scorer(load_classifier(tiny()), text)
    found = faithfulness(scorer, 1, words(text), -np.arange(20.0))
    assert found.comprehensiveness == pytest.approx(full - np.mean(without), abs=1e-5)
    assert found.sufficiency == pytest.approx(full - np.mean(only), abs=1e-5)
