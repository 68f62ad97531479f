"""Measure how well a heatmap agrees with rationales, each metric beside its chance level."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sidu_core.text.ranges import Flags, Floats, Indices, Ranges, inside, touched

Scaling: TypeAlias = Literal["positive", "min-max"]
_Ranks: TypeAlias = NDArray[np.int32]  # sorts twice as fast as 64 bits

SIGNIFICANCE = 0.05
DEFAULT_K, DEFAULT_W = 5, 200  # the standards paper's
MAX_K = 100
MAX_W = 10_000
_SHIFTS = 199
_SHIFTS_IN_CACHE = 20


@dataclass(frozen=True)
class Measure:
    value: float
    chance: float


@dataclass(frozen=True)
class Match:
    hit: bool
    chance: float
    decided_by_tie: bool


@dataclass(frozen=True)
class Undefined:
    reason: str


@dataclass(frozen=True)
class Agreement:
    ata_rel: Measure | Undefined
    ata_irr: Measure | Undefined
    average_precision: Measure
    exact: Match
    proximity: Match
    p_value: float | None  # None when the text is too short for any result to be significant


def agreement(
    units: Ranges,
    scores: Floats,
    rationales: Ranges,
    *,
    k: int,
    w: int,
    scaling: Scaling = "positive",
) -> Agreement | Undefined:
    """All metrics of one heatmap. Units that were not read (NaN) are left out."""
    was_read = ~np.isnan(scores)
    units, scores = units[was_read], scores[was_read]
    gold = touched(units, rationales)
    if not len(rationales):
        return Undefined("No rationale is marked for this label.")
    if undefined := nothing_to_compare(scores, gold):
        return undefined
    ata_rel, ata_irr = ata(scale(scores, scaling), gold)
    return Agreement(
        ata_rel,
        ata_irr,
        average_precision(scores, gold),
        top_k_match(units, scores, rationales, k=k, w=0),
        top_k_match(units, scores, rationales, k=k, w=w),
        shift_test(scores, gold),
    )


def nothing_to_compare(scores: Floats, gold: Flags) -> Undefined | None:
    if not gold.any():
        return Undefined("The rationales cover nothing that the model read.")
    if gold.all():
        return Undefined("The rationales cover the whole text, which leaves nothing to compare.")
    if np.ptp(scores) == 0:
        return Undefined("All scores are equal, so the heatmap ranks nothing.")
    return None


def unread_evidence(units: Ranges, unread: Ranges, rationales: Ranges) -> float | Undefined:
    """The share of the rationales' units that the model did not read."""
    gold = units[touched(units, rationales)]
    if not len(gold):
        return Undefined("No rationale is marked for this label.")
    return float(inside(gold, unread).mean())


def scale(scores: Floats, scaling: Scaling) -> Floats:
    """Scores in 0..1: `max(s, 0) / max(s)`, or min-max."""
    raised = np.maximum(scores, 0) if scaling == "positive" else scores - scores.min()
    top = float(raised.max())
    return raised / top if top > 0 else raised


def ata(scaled: Floats, gold: Flags) -> tuple[Measure | Undefined, Measure | Undefined]:
    """Average token activation inside and outside the rationales (SIDU paper, equation 8)."""
    if not scaled.any():
        undefined = Undefined("No score is positive, so ATA needs the min-max scaling.")
        return undefined, undefined
    chance = float(scaled.mean())
    return Measure(float(scaled[gold].mean()), chance), Measure(float(scaled[~gold].mean()), chance)


def average_precision(scores: Floats, gold: Flags) -> Measure:
    """Tied scores share one threshold. Chance is the exact mean over all orderings."""
    n, relevant = len(scores), int(gold.sum())
    harmonic = float((1 / np.arange(1, n + 1)).sum())
    chance = (relevant - 1 + (n - relevant) * harmonic / n) / (n - 1)
    return Measure(float(_mean_precisions(_ranks(scores)[None, gold])[0]), chance)


def shift_test(scores: Floats, gold: Flags) -> float | None:
    """The share of circular shifts of the map, itself included, with at least its precision.

    Shifting keeps the map's smoothness. Shuffling would not, and any smooth map would beat it.
    """
    n = len(scores)
    if n * SIGNIFICANCE < 1:
        return None
    shifts = np.arange(1, n)
    if len(shifts) > _SHIFTS:
        shifts = np.random.default_rng(0).choice(shifts, _SHIFTS, replace=False)
    precisions = shifted_precisions(scores, gold, np.append(0, shifts))
    return float((precisions >= precisions[0] - 1e-12).mean())


def shifted_precisions(scores: Floats, gold: Flags, shifts: Indices) -> Floats:
    """The average precision of the map under each circular shift."""
    ranks_twice, places = np.tile(_ranks(scores), 2), np.flatnonzero(gold)

    def precisions(some: Indices) -> Floats:
        return _mean_precisions(np.stack([ranks_twice[shift:].take(places) for shift in some]))

    few_at_a_time = np.split(shifts, range(_SHIFTS_IN_CACHE, len(shifts), _SHIFTS_IN_CACHE))
    return np.concatenate(list(map(precisions, few_at_a_time)))


def top_k(scores: Floats, k: int) -> Indices:
    """The k highest, with ties broken by position. Unread units are never among them."""
    kth = -np.sort(-scores)[min(k, len(scores)) - 1]  # NaN sorts last
    candidates = np.flatnonzero(scores >= np.nan_to_num(kth, nan=-np.inf))
    return candidates[np.argsort(-scores[candidates], kind="stable")[:k]]


def near(units: Ranges, rationales: Ranges, w: int) -> Flags:
    """The standards paper's match: max(begin_gt - w, begin) < min(end_gt + w, end)."""
    return touched(units, rationales + np.array([-w, w]))


def top_k_match(units: Ranges, scores: Floats, rationales: Ranges, *, k: int, w: int) -> Match:
    """Is one of the top k units within w characters of a rationale? Chance is hypergeometric."""
    return match_among(near(units, rationales, w), scores, k)


def match_among(matches: Flags, scores: Floats, k: int) -> Match:
    top = top_k(scores, k)
    misses, draws = int((~matches).sum()), np.arange(len(top))
    chance = 1 - float(np.prod(np.maximum(misses - draws, 0) / (len(scores) - draws)))

    certain, tied = scores > scores[top[-1]], scores == scores[top[-1]]
    places_left = len(top) - int(certain.sum())
    could_miss = not matches[certain].any() and int((tied & ~matches).sum()) >= places_left
    return Match(bool(matches[top].any()), chance, could_miss and bool(matches[tied].any()))


def _ranks(scores: Floats) -> _Ranks:
    """For each unit, how many score at least as high."""
    _, level, counts = np.unique(-scores, return_inverse=True, return_counts=True)
    return np.cumsum(counts, dtype=np.int32)[level]


def _mean_precisions(gold_ranks: _Ranks) -> Floats:
    """Average precision for each row of the gold units' ranks."""
    ranks = np.sort(gold_ranks, axis=1)
    found = np.arange(1, ranks.shape[1] + 1, dtype=np.int32)[None]
    tied_with_next = np.pad(ranks[:, :-1] == ranks[:, 1:], ((0, 0), (0, 1)))
    if tied_with_next.any():  # tied units are all found at once, with the last of them
        backwards = np.where(tied_with_next, found[0, -1], found)[:, ::-1]
        found = np.minimum.accumulate(backwards, axis=1)[:, ::-1]
    precisions: Floats = (found / ranks).mean(axis=1)
    return precisions
