from collections import Counter

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import average_precision_score, cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from sidu_core.metrics import annotator_agreement
from sidu_core.metrics.annotator_agreement import GroupTally, PairTally, ceiling
from sidu_core.text.ranges import as_ranges


def ratings(seed, answers):
    """A row per annotator, each of whom follows a truth most of the time."""
    random = np.random.default_rng(seed)
    shape = (random.integers(2, 6), 60)
    truth, noise = random.integers(answers, size=60), random.integers(answers, size=shape)
    return np.where(random.random(shape) < random.random(), truth, noise)


def tally(columns):
    group = GroupTally()
    for column in columns:
        group.add(Counter(column[~np.isnan(column)].tolist()))
    return group


@pytest.mark.parametrize("seed", range(10))
def test_the_coefficients_equal_the_reference_libraries(seed):
    given = ratings(seed, 2 + seed % 3)
    pair = PairTally(Counter(zip(given[0], given[1], strict=True)))
    assert pair.cohen_kappa() == pytest.approx(cohen_kappa_score(given[0], given[1]))
    assert tally(given.T).fleiss_kappa() == pytest.approx(
        fleiss_kappa(aggregate_raters(given.T)[0])
    )
    gappy = np.where(np.random.default_rng(seed).random(given.shape) < 0.3, np.nan, given)
    expected = krippendorff.alpha(gappy, level_of_measurement="nominal")
    assert tally(gappy.T).krippendorff_alpha() == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_counting_words_at_once_equals_rating_each(seed):
    marks, group, pair = ratings(seed, 2).astype(bool), GroupTally(), PairTally()
    for part in np.hsplit(marks, 3):
        group.add_words(list(part))
        pair.add_words(*part[:2])
    assert group.fleiss_kappa() == pytest.approx(fleiss_kappa(aggregate_raters(marks.T * 1)[0]))
    assert group.krippendorff_alpha() == pytest.approx(
        krippendorff.alpha(marks * 1, level_of_measurement="nominal")
    )
    assert pair.cohen_kappa() == pytest.approx(cohen_kappa_score(*marks[:2]))


def test_span_f1_by_hand():
    one, other = (np.array([c == "x" for c in row]) for row in ("xxxx..xxx...x.", "xx......x...x."))
    for first, second in ((one, other), (other, one)):
        (pair := PairTally()).add_words(first, second)
        assert pair.span_f1() == pytest.approx(2 * 2 / 6)  # half of the first, a third of the next


def test_what_is_undefined_says_why():
    pair, group = PairTally(), GroupTally()
    group.add({"a": 1})
    every = (pair.cohen_kappa, group.fleiss_kappa, group.krippendorff_alpha)
    assert {measure() for measure in (*every, pair.span_f1)} == {annotator_agreement.NOTHING_SHARED}
    pair.add_words(*np.zeros((2, 5), dtype=bool))
    group.add({"a": 3})
    assert {measure() for measure in every} == {annotator_agreement.NO_VARIATION}
    assert pair.span_f1() == annotator_agreement.NO_SPANS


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
