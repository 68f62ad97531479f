import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage

from sidu_core import explain, load_classifier
from sidu_core.explainers import sidu
from sidu_core.explainers.sidu_trace import METHODS, trace_masks
from sidu_core.models.classifier import open_scorer
from tests.plain_model import PlainModel
from tests.tiny_models import SHORT


@pytest.mark.parametrize("method", METHODS)
def test_the_steps_are_the_plain_models_and_add_up_to_the_heatmap(tiny, method):
    classifier, plain = load_classifier(tiny()), PlainModel(tiny(), SHORT)
    options = sidu.SiduOptions(masks=5)
    steps = trace_masks(open_scorer(classifier, SHORT), classifier.labels, method, options)
    strengths, thresholds = np.array(steps.strengths), np.array(steps.thresholds)
    masked = np.array([plain.probability(strengths >= level, 1) for level in thresholds])
    assert steps.masked["POSITIVE"] == pytest.approx(masked, abs=1e-5)
    weights = sidu.mask_weights(steps.original["POSITIVE"], masked, options.sigma)
    heatmap = explain(classifier, SHORT, method, label="POSITIVE", options={"masks": 5})
    assert sidu.heatmap(strengths, thresholds, weights, None) == pytest.approx(
        heatmap.scores, abs=1e-4
    )
    # The bars of H0 end at the heights of single linkage.
    heights = linkage(np.arccos(plain.cosines())[:, None], "single")[:, 2]
    assert steps.deaths == pytest.approx(heights if "phmc" in method else (), abs=1e-4)
