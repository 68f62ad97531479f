"""Bootstrap counts over documents, so that any figure made from the counts gets an interval."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

import numpy as np
import scipy

from sidu_core.metrics.significance import FEWEST_DOCUMENTS, _expanded_tail
from sidu_core.text.ranges import Floats

KeyT = TypeVar("KeyT", bound=Hashable)

RESAMPLES = 1000
_SEED = 0
_AT_ONCE = 50


def resampled_sums(kinds: Iterable[tuple[Mapping[KeyT, int], int]]) -> dict[KeyT, Floats]:
    """Each key's sum over the documents as they are, followed by its sum in each resample.

    `kinds` gives a document's counts, and how many documents have just these counts. Documents
    that are too few for an interval are not resampled.
    """
    keys: dict[KeyT, int] = {}
    rows, ends, values, sizes = [], [0], [], []
    for counts, documents in kinds:
        rows += [keys.setdefault(key, len(keys)) for key in counts]
        values += list(counts.values())
        ends.append(len(values))
        sizes.append(documents)
    table = scipy.sparse.csc_array((values, rows, ends), (len(keys), len(sizes)), dtype=float)
    sums = np.hstack([table @ weights.T for weights in _weights(sizes)])
    return dict(zip(keys, sums, strict=True))


def interval(resampled: Floats, documents: int) -> tuple[float, float] | None:
    """The 95% interval of a figure, from those resamples in which it is defined.

    None for too few documents, and where it would have no width and so claim certainty.
    """
    defined = resampled[~np.isnan(resampled)]
    if documents < FEWEST_DOCUMENTS or not len(defined):
        return None
    tail = _expanded_tail(documents)
    low, high = np.quantile(defined, [tail, 1 - tail])
    return (float(low), float(high)) if high - low > 1e-9 else None


def _weights(sizes: list[int]) -> Iterator[Floats]:
    """How often each kind of document occurs: a row for the corpus, then one for each resample."""
    yield np.array([sizes], dtype=float)
    if (total := sum(sizes)) < FEWEST_DOCUMENTS:
        return
    random, shares = np.random.default_rng(_SEED), np.divide(sizes, total)
    for _ in range(RESAMPLES // _AT_ONCE):
        yield random.multinomial(total, shares, _AT_ONCE).astype(float)
