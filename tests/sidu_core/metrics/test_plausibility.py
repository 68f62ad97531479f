from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import hypergeom
from sklearn.metrics import average_precision_score

from sidu_core.metrics import plausibility
from sidu_core.text.ranges import as_ranges


def units(count):
    """Words of four characters, ten apart: 0-4, 10-14, ..."""
    return as_ranges((10 * i, 10 * i + 4) for i in range(count))


def agreement(scores, spans, k=1, w=0, **more):
    scores = np.array(scores, dtype=float)
    return plausibility.agreement(units(len(scores)), scores, as_ranges(spans), k=k, w=w, **more)


def test_ata_by_hand():
    # Scaled by max(s, 0) / 4: 1, 0.5, 0, 0.25, 0. The span touches the first two words.
    result = agreement([4, 2, -4, 1, 0], [(2, 11)])
    assert result.ata_rel == plausibility.Measure(0.75, 0.35)
    assert result.ata_irr.value == pytest.approx(0.25 / 3)


def test_ata_by_hand_with_min_max():
    result = agreement([4, 2, -4, 1, 0], [(2, 11)], scaling="min-max")
    assert result.ata_rel.value == (1 + 0.75) / 2
    assert result.ata_irr.value == (0 + 0.625 + 0.5) / 3


def test_ata_is_undefined_without_a_positive_score():
    result = agreement([-1, -2, -3], [(0, 4)])
    assert "min-max" in result.ata_rel.reason
    assert result.average_precision.value == 1


def test_unread_words_are_never_top_hits():
    scores = np.array([np.nan, 1, 2, 1])
    assert [plausibility.top_k(scores, k).tolist() for k in (2, 9)] == [[2, 1], [2, 1, 3]]


def test_unread_words_are_left_out():
    assert agreement([4, np.nan, 1, np.nan], [(0, 14)]).ata_rel == plausibility.Measure(1.0, 0.625)


@pytest.mark.parametrize(
    ("scores", "spans", "reason"),
    [
        ([1, 2], [], "No rationale"),
        ([1, 2], [(0, 14)], "whole text"),
        ([1, 2, np.nan], [(20, 24)], "nothing that the model read"),
        ([3, 3], [(0, 4)], "All scores are equal"),
    ],
)
def test_an_undefined_value_says_why(scores, spans, reason):
    assert reason in agreement(scores, spans).reason


@pytest.mark.parametrize(
    ("span", "w", "hit"),
    [
        # The top word is 20-24. From 0-4: max(0 - w, 20) < min(4 + w, 24) needs w >= 17.
        ((0, 4), 16, False),
        ((0, 4), 17, True),
        # From 40-44: max(40 - w, 20) < 24 needs w >= 17.
        ((40, 44), 16, False),
        ((40, 44), 17, True),
        ((23, 31), 0, True),
        ((24, 31), 0, False),
    ],
)
def test_proximity_by_hand(span, w, hit):
    assert agreement([0, 1, 9, 2, 3], [span], w=w).proximity.hit is hit


def test_top_k_chance_is_the_share_of_all_picks_that_hit():
    result = agreement(np.arange(8), [(0, 14)], k=3, w=7)
    picks = list(combinations(range(8), 3))
    assert result.exact.chance == pytest.approx(np.mean([min(pick) < 2 for pick in picks]))
    assert result.proximity.chance == pytest.approx(hypergeom(8, 3, 3).sf(0))
    assert not result.exact.hit


@pytest.mark.parametrize(
    ("scores", "k", "hit", "tie"),
    [
        ([0, 5, 5, 1], 1, True, True),
        ([5, 5, 0, 1], 1, False, True),
        ([5, 5, 0, 1], 2, True, False),
        ([5, 0, 5, 1], 1, False, False),
        ([1, 5, 1, 1], 2, True, False),
        ([0, 1, 2, 3], 9, True, False),
    ],
)
def test_ties_break_by_position_and_say_when_that_decides(scores, k, hit, tie):
    match = agreement(scores, [(10, 14)], k=k).exact
    assert (match.hit, match.decided_by_tie) == (hit, tie)


@given(st.lists(st.tuples(st.integers(-3, 3), st.booleans()), min_size=2, max_size=30))
def test_average_precision_agrees_with_scikit_learn(pairs):
    scores, gold = (np.array(column) for column in zip(*pairs, strict=True))
    assume(gold.any())
    ours = plausibility.average_precision(scores.astype(float), gold).value
    assert ours == pytest.approx(average_precision_score(gold, scores))


def test_chance_precision_is_the_mean_over_all_orderings():
    gold = np.array([True, False, True, False, False])
    mean = np.mean([average_precision_score(gold, order) for order in permutations(range(5))])
    assert plausibility.average_precision(np.arange(5.0), gold).chance == pytest.approx(mean)


def test_the_shift_test_against_rolling_the_map():
    random = np.random.default_rng(0)
    scores, gold = random.normal(size=40).round(1), random.random(40) < 0.3
    rolled = [average_precision_score(gold, np.roll(scores, shift)) for shift in range(40)]
    assert plausibility.shift_test(scores, gold) == np.mean(np.array(rolled) >= rolled[0] - 1e-12)
    assert plausibility.shift_test(scores[:19], gold[:19]) is None


def test_smooth_noise_rarely_beats_chance_and_gold_always_does():
    random = np.random.default_rng(0)
    gold = np.zeros(400, dtype=bool)
    gold[50:80] = gold[300:320] = True
    noise = (np.convolve(random.normal(size=424), np.ones(25), "valid") for _ in range(200))
    assert np.mean([plausibility.shift_test(scores, gold) <= 0.05 for scores in noise]) < 0.09
    assert plausibility.shift_test(gold.astype(float), gold) == 0.005
