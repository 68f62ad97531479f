"""Group a document's tokens into words, sentences or paragraphs."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sidu_core.text.ranges import Indices, Ranges, merge_overlapping, overlap_bounds


@dataclass(frozen=True)
class Features:
    """Stretches of text that are kept or removed as one."""

    ranges: Ranges
    of_token: Indices

    def __len__(self) -> int:
        return len(self.ranges)

    @property
    def edges(self) -> Indices:
        """The first token of each, and then the number of tokens."""
        return np.searchsorted(self.of_token, np.arange(len(self) + 1))


def group(token_ranges: Ranges, units: Ranges) -> Features:
    # A token such as ")." covers two words, which then can only be removed together.
    first, stop = overlap_bounds(token_ranges, units)
    return Features(*merge_overlapping(np.column_stack([units[first, 0], units[stop - 1, 1]])))


def slices(edges: Indices) -> list[slice]:
    return [slice(start, stop) for start, stop in pairwise(edges.tolist())]
