"""Cut a document's tokens into the windows that the model reads."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sidu_core.errors import SiduError
from sidu_core.models.tokens import Tokens
from sidu_core.text.ranges import Indices, Ranges, merge_overlapping, overlap_bounds
from sidu_core.text.segments import sentences, words

READINGS = ("auto", "whole", "windows")


@dataclass(frozen=True)
class Features:
    """Stretches of text that are kept or removed as one."""

    ranges: Ranges
    of_token: Indices

    def __len__(self) -> int:
        return len(self.ranges)


@dataclass(frozen=True)
class ReadDocument:
    text: str
    tokens: Tokens
    windows: list[slice]

    @property
    def reading(self) -> str:
        return "whole" if len(self.windows) == 1 else "windows"

    def features(self, unit: Literal["word", "sentence"]) -> Features:
        return _features(self.tokens, words(self.text) if unit == "word" else sentences(self.text))


def check_reading(reading: str) -> None:
    if reading not in READINGS:
        raise SiduError(f"there is no reading {reading}; choose {', '.join(READINGS)}")


def read(text: str, tokens: Tokens, reading: str, capacity: int) -> ReadDocument:
    """Every token lands in exactly one window of at most `capacity` tokens."""
    count = len(tokens.ids)
    if count <= capacity:
        return ReadDocument(text, tokens, [slice(0, count)])
    if reading == "whole":
        raise SiduError(
            f"the text has {count:,} tokens and the model reads {capacity:,} at once; "
            "use the reading windows"
        )
    cuts = _allowed_cuts(text, tokens, capacity)
    # Windows count equally in the pooling, so a stub at the end must not get a full vote:
    # take the smallest size that needs no more windows than the largest does.
    fewest = len(_fill(cuts, capacity))
    sizes = range(int(np.diff(cuts).max()), capacity + 1)
    size = sizes[bisect_left(sizes, True, key=lambda size: len(_fill(cuts, size)) <= fewest)]
    return ReadDocument(text, tokens, _fill(cuts, size))


def _features(tokens: Tokens, units: Ranges) -> Features:
    # A token such as ")." covers two words, which then can only be removed together.
    first, stop = overlap_bounds(tokens.ranges, units)
    return Features(*merge_overlapping(np.column_stack([units[first, 0], units[stop - 1, 1]])))


def _allowed_cuts(text: str, tokens: Tokens, capacity: int) -> list[int]:
    """Sentence ends; word ends within a sentence that is too long; any token as a last resort."""
    count = len(tokens.ids)
    by_sentence, by_word = (
        np.flatnonzero(np.diff(_features(tokens, units).of_token)) + 1
        for units in (sentences(text), words(text))
    )
    cuts = np.array([0, count])
    for finer in (by_sentence, by_word, np.arange(count)):
        too_long = np.diff(cuts) > capacity
        cuts = np.union1d(cuts, finer[too_long[np.searchsorted(cuts, finer, side="right") - 1]])
    return [int(cut) for cut in cuts]


def _fill(cuts: list[int], size: int) -> list[slice]:
    windows = []
    start = 0
    while start < cuts[-1]:
        stop = cuts[bisect_right(cuts, start + size) - 1]
        windows.append(slice(start, stop))
        start = stop
    return windows
