import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import auc, f1_score, precision_recall_curve

from sidu_core.metrics import complexity, eraser
from sidu_core.metrics.significance import ChanceTest, Estimate, Means, SignFlipTests, holm
from sidu_core.text.ranges import as_ranges

TEN_WORDS = as_ranges((3 * place, 3 * place + 2) for place in range(10))


def flags(*places):
    return np.isin(np.arange(10), places)


@pytest.mark.parametrize("levels", [2, 5, 1000], ids=["two-levels", "ties", "distinct"])
def test_auprc_token_f1_and_rank_agreement_equal_the_libraries(levels):
    random = np.random.default_rng(levels)
    for _ in range(20):
        scores, other = random.integers(levels, size=(2, 60)).astype(float)
        gold, chosen = random.random((2, 60)) < 0.3
        precision, recall, _ = precision_recall_curve(gold, scores)
        assert eraser.auprc(scores, gold) == pytest.approx(auc(recall, precision))
        assert eraser.token_f1(chosen, gold) == pytest.approx(f1_score(gold, chosen))
        agreement = complexity.standard_ranks(scores) @ complexity.standard_ranks(other)
        assert agreement == pytest.approx(stats.spearmanr(scores, other).statistic)


@pytest.mark.parametrize(
    ("chosen", "rationales", "expected"),
    [
        ((0, 1), [(0, 11)], 1.0),  # two of four words is exactly half
        ((0,), [(0, 8)], 0.0),  # a third
        ((0, 1, 5, 8), [(0, 5), (18, 23)], 0.4),  # precision 1/3, recall 1/2
        ((0, 1, 2), [(3, 8), (0, 5)], 1.0),  # overlapping rationales are one
        ((0, 1), [(0, 5), (6, 11)], 2 / 3),  # neighbours are two
        ((0, 1), [(0, 5), (8, 9)], 1.0),  # a rationale between words is none
    ],
)
def test_iou_f1_by_hand(chosen, rationales, expected):
    found = eraser.iou_f1(TEN_WORDS, flags(*chosen), as_ranges(rationales))
    assert found == pytest.approx(expected)


def test_complexity_by_hand():
    assert eraser.fragments(flags(0, 1, 4, 9)).tolist() == [[0, 2], [4, 5], [9, 10]]
    flat, peak, mixed = np.ones(4), np.array([0.0, 0, -3, 0]), np.array([1.0, -1, 2, 4])
    assert [complexity.entropy(x) for x in (flat, peak, mixed)] == pytest.approx([1, 0, 1.75 / 2])
    assert [complexity.gini(x) for x in (flat, peak, mixed)] == pytest.approx([0, 0.75, 20 / 64])


def test_intervals_are_those_of_scipys_bootstrap_over_documents():
    random, means = np.random.default_rng(0), Means()
    documents = [[random.normal()] * random.integers(1, 6) for _ in range(150)]
    for values in documents:
        means.add({"x": values})
    sums, counts = (np.array([f(values) for values in documents]) for f in (sum, len))
    expected = stats.bootstrap(
        (sums, counts), lambda a, b: a.sum() / b.sum(), paired=True, method="percentile", rng=0
    ).confidence_interval
    found = means.estimates()["x"]
    assert (found.mean, found.documents) == (pytest.approx(sums.sum() / counts.sum()), 150)
    assert found.interval == pytest.approx(tuple(expected), abs=0.02)


def test_intervals_of_ten_documents_cover_the_true_mean_about_as_often_as_they_say():
    means = Means()
    for document in np.random.default_rng(0).normal(size=(10, 1000)):
        means.add({trial: [value] for trial, value in enumerate(document)})
    covered = [low < 0 < high for low, high in (x.interval for x in means.estimates().values())]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize("hits", [0, 3, 12])
def test_a_share_gets_wilsons_interval(hits):
    found = Estimate(hits, 12, 12, (0.0, 0.0)).as_share().interval
    assert found == pytest.approx(stats.binomtest(hits, 12).proportion_ci(method="wilson"))


def test_a_value_that_few_documents_have_gets_a_mean_and_no_interval():
    means = Means()
    for number in range(70):
        means.add({"common": [number]} | ({"rare": [2.0, 4.0]} if number > 60 else {}))
    rare = means.estimates()["rare"]
    assert (rare.mean, rare.count, rare.interval) == (3.0, 18, None)


def test_the_paired_test_equals_scipys_exact_one():
    differences, tests = np.random.default_rng(1).normal(-0.5, 1, 12), SignFlipTests()
    for difference in differences:
        tests.add({"x": difference})
    exact = stats.permutation_test([differences], np.sum, permutation_type="samples")
    assert 0.02 < exact.pvalue < 0.9
    assert tests.p_value("x") == pytest.approx(exact.pvalue, abs=0.015)


def test_the_chance_test_by_hand():
    test = ChanceTest()
    for own_then_shifted in ([1.0, 0], [1.0, 0], [0.0, 1]):
        test.add(np.array(own_then_shifted))
    assert test.p_value() == pytest.approx(0.5, abs=0.015)  # two heads or more, of three
    assert test.p_value_worse() == pytest.approx(7 / 8, abs=0.015)  # two heads or fewer


def test_holm_by_hand():
    found = holm({"a": 0.01, "b": 0.04, "c": 0.03, "d": 0.6, "e": 0.005})
    assert found == pytest.approx({"a": 0.04, "b": 0.09, "c": 0.09, "d": 0.6, "e": 0.025})
