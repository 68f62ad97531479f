from itertools import combinations

import krippendorff
import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, cohens_kappa, fleiss_kappa

from sidu_core.metrics.annotator_agreement import ceiling
from sidu_core.metrics.ratings import NO_SPANS, NO_VARIATION, Ratings
from sidu_core.text.ranges import as_ranges


def ratings(seed, answers):
    """A row per annotator, each of whom follows a truth most of the time."""
    random = np.random.default_rng(seed)
    shape = (random.integers(2, 6), 60)
    truth, noise = random.integers(answers, size=60), random.integers(answers, size=shape)
    return np.where(random.random(shape) < random.random(), truth, noise)


def on_answers(given):
    """From a row per annotator, with NaN for no answer."""
    own = Ratings()
    for column in np.transpose(given):
        own.add_answers({"ABCDE"[who]: x for who, x in enumerate(column) if not np.isnan(x)})
    return own.measure()


def on_words(documents):
    own = Ratings()
    for marks in documents:
        own.add_words(dict(zip("ABCDE", marks, strict=False)))
    return own.measure()


def alpha(given):
    return krippendorff.alpha(given, level_of_measurement="nominal")


@pytest.mark.parametrize("seed", range(10))
def test_the_coefficients_equal_the_reference_libraries(seed):
    given = ratings(seed, 2 + seed % 3)
    found = on_answers(given)
    each = [cohen_kappa_score(*pair) for pair in combinations(given, 2)]
    assert [pair.cohen_kappa.value for pair in found.pairs.values()] == pytest.approx(each)
    assert found.cohen_kappa.value == pytest.approx(np.mean(each))
    assert found.fleiss_kappa.value == pytest.approx(fleiss_kappa(aggregate_raters(given.T)[0]))
    gappy = np.where(np.random.default_rng(seed).random(given.shape) < 0.3, np.nan, given)
    assert on_answers(gappy).krippendorff_alpha.value == pytest.approx(alpha(gappy))


@pytest.mark.parametrize("seed", range(5))
def test_counting_words_at_once_equals_rating_each(seed):
    marks = ratings(seed, 2)
    found = on_words(np.hsplit(marks.astype(bool), 3))
    assert found.fleiss_kappa.value == pytest.approx(fleiss_kappa(aggregate_raters(marks.T)[0]))
    assert found.krippendorff_alpha.value == pytest.approx(alpha(marks))
    assert found.pairs["A", "B"].cohen_kappa.value == pytest.approx(cohen_kappa_score(*marks[:2]))


def test_span_f1_by_hand():
    one, other = (np.array([c == "x" for c in row]) for row in ("xxxx..xxx...x.", "xx......x...x."))
    for pair in ((one, other), (other, one)):
        # Half of the first span is shared, and a third of the next.
        assert on_words([pair]).span_f1.value == pytest.approx(2 * 2 / 6)


def test_what_is_undefined_says_why():
    assert on_answers([[1], [np.nan]]) is None
    found = on_words([np.zeros((2, 5), dtype=bool)])
    assert {found.cohen_kappa, found.fleiss_kappa, found.krippendorff_alpha} == {NO_VARIATION}
    assert found.span_f1 == NO_SPANS


def test_the_interval_of_a_large_sample_is_that_of_kappas_standard_error():
    table = np.array([[900, 150], [250, 700]])
    given = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], table.ravel(), axis=1)
    expected, found = cohens_kappa(table), on_answers(given).cohen_kappa
    assert found.interval == pytest.approx((expected.kappa_low, expected.kappa_upp), abs=0.005)
    assert on_answers(given).cohen_kappa == found


def test_intervals_on_words_resample_whole_documents_as_scipy_does():
    random = np.random.default_rng(0)
    truth = random.random((100, 1, 40)) < 0.3
    # Some documents are much harder than others, so resampling words would be too narrow.
    marks = truth ^ (random.random((100, 2, 40)) < random.choice([0.01, 0.4], (100, 1, 1)))

    def coefficients(documents):
        given = np.hstack(marks[documents]).astype(int)
        table = np.bincount(2 * given[0] + given[1]).reshape(2, 2)
        votes = np.column_stack([given.sum(axis=0), 2 - given.sum(axis=0)])
        by_votes = krippendorff.alpha(value_counts=votes, level_of_measurement="nominal")
        return cohens_kappa(table).kappa, fleiss_kappa(votes), by_votes

    expected = stats.bootstrap(
        [np.arange(100)], coefficients, n_resamples=1000, method="percentile", rng=1
    ).confidence_interval
    found = on_words(marks)
    own = [x.interval for x in (found.cohen_kappa, found.fleiss_kappa, found.krippendorff_alpha)]
    assert np.array(own) == pytest.approx(np.transpose(expected), abs=0.015)
    assert min(expected.high - expected.low) > 0.15


def test_no_interval_comes_from_few_documents_or_claims_certainty():
    given = np.array([[0, 1] * 6, [0, 1] * 5 + [1, 0], [0, 1] * 4 + [1] + [np.nan] * 3])
    found = on_answers(given)
    assert found.pairs["A", "B"].cohen_kappa.interval is not None
    assert found.pairs["A", "C"].documents == 9
    assert found.pairs["A", "C"].cohen_kappa.interval is None
    perfect = on_answers([[0, 1] * 10] * 2).cohen_kappa
    assert (perfect.value, perfect.interval) == (1, None)


def test_the_ceiling_scores_each_annotator_against_the_others():
    units = as_ranges((2 * n, 2 * n + 1) for n in range(10))
    one, other = [1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [0, 0, 0, 1, 1, 0, 0, 0, 0, 0]
    people = [as_ranges([(0, 7)]), as_ranges([(6, 9)])]
    both_ways = (average_precision_score(one, other) + average_precision_score(other, one)) / 2
    assert ceiling(units, people, 2) == pytest.approx(
        {
            "average_precision": both_ways,
            "token_f1": 1 / 3,
            "top1": (1 / 4 + 1 / 2) / 2,
            "prox_top1": (2 / 4 + 1) / 2,
        }
    )
    assert set(ceiling(units, [people[0]] * 3, 0).values()) == {1}
    assert ceiling(units, people[:1], 0) == ceiling(units, [as_ranges([])] * 2, 0) == {}
