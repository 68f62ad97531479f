"""Cut a run of tokens into windows."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import numpy as np

from sidu_core.text.ranges import Indices


def cut_into_windows(window: slice, boundaries: Sequence[Indices], capacity: int) -> list[slice]:
    """Each cut is at the first kind of boundary that allows it, or at any token if none does."""
    if window.stop - window.start <= capacity:
        return [window]
    cuts = np.array([window.start, window.stop])
    for places in (*boundaries, np.arange(window.start, window.stop)):
        finer = places[slice(*np.searchsorted(places, [window.start, window.stop]))]
        too_long = np.diff(cuts) > capacity
        cuts = np.union1d(cuts, finer[too_long[np.searchsorted(cuts, finer, side="right") - 1]])
    allowed: list[int] = cuts.tolist()
    # Windows count equally in the pooling, so a stub at the end must not get a full vote:
    # take the smallest size that needs no more windows than the largest does.
    fewest = len(_fill(allowed, capacity))
    sizes = range(int(np.diff(cuts).max()), capacity + 1)
    size = sizes[bisect_left(sizes, True, key=lambda size: len(_fill(allowed, size)) <= fewest)]
    return _fill(allowed, size)


def _fill(cuts: list[int], size: int) -> list[slice]:
    windows = []
    start = cuts[0]
    while start < cuts[-1]:
        stop = cuts[bisect_right(cuts, start + size) - 1]
        windows.append(slice(start, stop))
        start = stop
    return windows
