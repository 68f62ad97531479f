from itertools import combinations
from math import exp

import gudhi
import numpy as np
import pytest
import torch
from scipy.sparse.csgraph import connected_components
from transformers import AutoModelForSequenceClassification

from sidu_core import explain, load_classifier
from sidu_core.explainers import sidu, sidu_csmc, sidu_phmc
from sidu_core.models.classifier import open_scorer
from tests.plain_model import PlainModel
from tests.tiny_models import REVIEW, SHORT, save_tiny_model

# Three masks give 0.4, 0.65 and 0.9; the original gives 0.9; σ = 0.25, so 2σ² = 0.125.
# SID = exp(-0.25 / 0.125), exp(-0.0625 / 0.125), 1. U = 0.25 + 0.5, 0.25 + 0.25, 0.5 + 0.25.
WEIGHTS = [0.75 * exp(-2), 0.5 * exp(-0.5), 0.75]


def test_equations_4_to_6_by_hand():
    assert sidu.mask_weights(0.9, np.array([0.4, 0.65, 0.9]), 0.25) == pytest.approx(WEIGHTS)


def test_equation_7_by_hand():
    similarities = np.array([0.5, 0.9, 0.1, 0.4])
    thresholds = sidu_csmc.thresholds(similarities, 3)  # masks 0100, 1100 and 1111
    assert thresholds == pytest.approx([0.9, 0.5, 0.1])
    one, two, three = WEIGHTS
    assert sidu.heatmap(similarities, thresholds, np.array(WEIGHTS), None) == pytest.approx(
        np.array([two + three, one + two + three, three, three]) / 3
    )
    assert sidu.heatmap(similarities, thresholds, np.array(WEIGHTS), 2) == pytest.approx(
        np.array([two + three, two + three, three, three]) / 2
    )


def test_phmc_by_hand():
    # The nearest neighbours are 0.1, 0.1, 0.3 and 0.7 away.
    levels = sidu_phmc.joining_levels(np.cos([0.2, 0.3, 0.6, 1.3]))
    assert levels == pytest.approx(np.exp([-0.1, -0.1, -0.3, -0.7]))


@pytest.mark.parametrize("seed", range(3))
def test_phmc_on_the_path_equals_the_full_complex(seed):
    similarities = np.random.default_rng(seed).uniform(-1, 1, 30).round(2)  # with ties
    angles = np.arccos(similarities)
    closeness = np.exp(-np.abs(angles[:, None] - angles))
    levels = sidu_phmc.joining_levels(similarities)
    for epsilon in sidu_phmc.thresholds(levels, 8):
        full = gudhi.SimplexTree()
        for vertex in range(30):
            full.insert([vertex])
        for pair in combinations(range(30), 2):
            if closeness[pair] >= epsilon:
                full.insert(pair)
        _, component = connected_components(closeness >= epsilon)
        not_alone = np.bincount(component)[component] > 1
        assert not_alone.tolist() == [len(full.get_star([v])) > 1 for v in range(30)]
        assert not_alone.tolist() == (levels >= epsilon).tolist()


@pytest.mark.parametrize("masking", ["attention", "zeroing"])
@pytest.mark.parametrize("method", ["sidu-csmc", "sidu-phmc"])
def test_the_whole_method_against_a_plain_loop(tiny, method, masking):
    classifier = load_classifier(tiny(), device="cpu")
    options = {"masks": 6, "masking": masking, "top_k": 4}
    explanation = explain(classifier, REVIEW, method, label="POSITIVE", options=options)

    plain = PlainModel(tiny(), REVIEW, open_scorer(classifier, REVIEW).document.windows)
    cosines = plain.cosines()
    if method == "sidu-csmc":
        masks = [cosines >= t for t in np.linspace(cosines.max(), cosines.min(), 6)]
    else:
        gaps = np.abs(np.arccos(cosines)[:, None] - np.arccos(cosines)) + 9 * np.eye(len(cosines))
        nearest = gaps.min(axis=1)
        masks = [nearest <= np.quantile(nearest, i / 6, method="higher") for i in range(1, 7)]
    original = plain.probability(None, 1)
    masked = [plain.probability(mask, 1, masking) for mask in masks]
    weights = [
        exp(-((original - p) ** 2) / (2 * 0.25**2)) * sum(abs(p - q) for q in masked)
        for p in masked
    ]
    expected = sum(weights[i] * masks[i] for i in np.argsort(weights)[-4:]) / 4
    np.testing.assert_allclose(explanation.scores, expected, atol=1e-5)


def test_with_all_masks_csmc_ranks_as_the_cosine_does_for_either_label(tiny):
    classifier = load_classifier(tiny())
    maps = [
        explain(classifier, SHORT, label=label, options={"masks": "all"}).scores
        for label in classifier.labels
    ]
    np.testing.assert_allclose(*maps)
    assert np.argsort(maps[0]).tolist() == np.argsort(PlainModel(tiny(), SHORT).cosines()).tolist()


def test_a_model_that_ignores_its_input_gives_an_uninformative_map(tmp_path):
    model = AutoModelForSequenceClassification.from_pretrained(save_tiny_model(tmp_path / "a"))
    with torch.no_grad():
        model.classifier.weight.mul_(1e-7)
    model.save_pretrained(save_tiny_model(tmp_path / "b"))
    explanation = explain(load_classifier(tmp_path / "b"), SHORT)
    assert "uninformative" in explanation.warnings[0]
    assert not explanation.scores.any()
