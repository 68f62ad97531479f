"""Intervals and tests over documents, which arrive one at a time and are not kept.

The document is what gets resampled, since its labels share one text and are not independent.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Generic, TypeVar

import numpy as np
import scipy  # which loads `stats`, a second's work, only when it is used

from sidu_core.text.ranges import Floats

KeyT = TypeVar("KeyT", bound=Hashable)

FEWEST_DOCUMENTS = 10  # below this, no interval or test is given
_BOOTSTRAPS = 2000
_RANDOMISATIONS = 9999
_DOCUMENTS_AT_ONCE = 32
_ROUNDING = 1e-9
_TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    total: float
    count: int
    documents: int
    interval: tuple[float, float] | None  # of the mean, at 95%

    @property
    def mean(self) -> float:
        return self.total / self.count

    def as_share(self) -> "Estimate":
        """For hits and misses: Wilson's interval, since resampling no hits gives 0 to 0."""
        if not self.interval:
            return self
        spread = scipy.stats.norm.ppf(1 - _TAIL) ** 2 / self.documents
        half = np.sqrt(spread * self.mean * (1 - self.mean) + spread**2 / 4)
        low, high = (self.mean + spread / 2 + np.array([-half, half])) / (1 + spread)
        return replace(self, interval=(max(0.0, float(low)), min(1.0, float(high))))


class _WeightedSums(Generic[KeyT]):
    """Each key's sum under many random weightings of the documents."""

    def __init__(self, draw: Callable[[int], Floats]) -> None:
        self._draw = draw
        self._waiting: list[Mapping[KeyT, float]] = []
        self._sums: dict[KeyT, Floats] = {}

    def add(self, document: Mapping[KeyT, float]) -> None:
        self._waiting.append(document)
        if len(self._waiting) == _DOCUMENTS_AT_ONCE:
            self._add_waiting()

    def of(self, key: KeyT) -> Floats:
        if self._waiting:
            self._add_waiting()
        return self._sums[key]

    def _add_waiting(self) -> None:
        keys = list(dict.fromkeys(key for document in self._waiting for key in document))
        values = [[document.get(key, 0.0) for document in self._waiting] for key in keys]
        weights = self._draw(len(self._waiting))
        for key, row in zip(keys, values, strict=True):
            self._sums[key] = self._sums.get(key, 0.0) + np.array(row) @ weights
        self._waiting = []


class Means(Generic[KeyT]):
    """Means with percentile intervals. Poisson weights let the bootstrap run on a stream."""

    def __init__(self, seed: int = 0) -> None:
        random = np.random.default_rng(seed)
        self._resampled: _WeightedSums[tuple[KeyT, str]] = _WeightedSums(
            lambda documents: random.poisson(1.0, (documents, _BOOTSTRAPS)).astype(np.float64)
        )
        self._seen: dict[KeyT, tuple[float, int, int]] = {}

    def add(self, document: Mapping[KeyT, Sequence[float]]) -> None:
        parts = {}
        for key, values in document.items():
            total, count, documents = self._seen.get(key, (0.0, 0, 0))
            self._seen[key] = total + sum(values), count + len(values), documents + 1
            parts[key, "sum"], parts[key, "count"] = sum(values), len(values)
        self._resampled.add(parts)

    def estimates(self) -> dict[KeyT, Estimate]:
        return {key: Estimate(*seen, self._interval(key)) for key, seen in self._seen.items()}

    def _interval(self, key: KeyT) -> tuple[float, float] | None:
        if (n := self._seen[key][2]) < FEWEST_DOCUMENTS:
            return None
        sums, counts = (self._resampled.of((key, part)) for part in ("sum", "count"))
        tail = _expanded_tail(n)
        low, high = np.quantile(sums[counts > 0] / counts[counts > 0], [tail, 1 - tail])
        return float(low), float(high)


class SignFlipTests(Generic[KeyT]):
    """Two-sided paired tests: if two methods were alike, each difference could be either way."""

    def __init__(self, seed: int = 0) -> None:
        random = np.random.default_rng(seed)
        self._flipped: _WeightedSums[KeyT] = _WeightedSums(
            lambda documents: random.choice([-1.0, 1.0], (documents, _RANDOMISATIONS))
        )
        self._totals: dict[KeyT, float] = {}

    def add(self, differences: Mapping[KeyT, float]) -> None:
        self._flipped.add(differences)
        for key, difference in differences.items():
            self._totals[key] = self._totals.get(key, 0.0) + difference

    def p_value(self, key: KeyT) -> float:
        return _share_at_least(np.abs(self._flipped.of(key)), abs(self._totals[key]))


class ChanceTest:
    """One-sided tests. By chance, a document's result could as well be any of its shifted maps'."""

    def __init__(self, seed: int = 0) -> None:
        self._random = np.random.default_rng(seed)
        self._total = 0.0
        self._by_chance = np.zeros(_RANDOMISATIONS)

    def add(self, own_then_shifted: Floats) -> None:
        self._total += own_then_shifted[0]
        self._by_chance += self._random.choice(own_then_shifted, _RANDOMISATIONS)

    def p_value(self) -> float:
        """How often chance does at least as well."""
        return _share_at_least(self._by_chance, self._total)

    def p_value_worse(self) -> float:
        """How often chance does at least as badly."""
        return _share_at_least(-self._by_chance, -self._total)


def holm(p_values: Mapping[KeyT, float]) -> dict[KeyT, float]:
    """Corrected so that the level bounds the chance of even one false finding among them all."""
    corrected, highest = {}, 0.0
    for place, key in enumerate(sorted(p_values, key=p_values.__getitem__)):
        highest = corrected[key] = min(1.0, max(highest, (len(p_values) - place) * p_values[key]))
    return corrected


@lru_cache
def _expanded_tail(n: int) -> float:
    """Plain percentiles are too narrow in small samples. Hesterberg widens them as t would."""
    return float(scipy.stats.norm.cdf(np.sqrt(n / (n - 1)) * scipy.stats.t.ppf(_TAIL, n - 1)))


def _share_at_least(randomised: Floats, observed: float) -> float:
    return (1 + int((randomised >= observed - _ROUNDING).sum())) / (1 + len(randomised))
