"""Place ranges of a text on its PDF's pages, as one rectangle for each printed line."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from typing import NamedTuple, TypeAlias

import numpy as np

from sidu_core.text.ranges import Ranges, inside, overlap_bounds
from sidu_core.text.segments import words
from sidu_core.text.word_boxes import SLANTED, WordBoxes

# The x and y of its head's start and end, and then its foot's, as PDF viewers expect them.
Quad: TypeAlias = tuple[float, float, float, float, float, float, float, float]

# In multiples of a word's height.
_WIDEST_SPACE = 2.0
_LEAST_OVERLAP = 0.5
_TALLEST_LINE = 1.35  # a line that climbs, as on a skewed scan, goes on as a new one
# In multiples of the font size, roughly as in most proportional fonts.
_WIDTHS = {".,:;'’‘!|iljI": 0.27, '()[]-/"“”„ftr¹²³⁴⁵⁶⁷⁸⁹⁰': 0.34, "mwMW—%": 0.85}
_CAPITAL_WIDTH, _USUAL_WIDTH = 0.68, 0.51


@dataclass
class PrintedLine:
    """Characters that stand side by side, in the order of the text. Positions are in user space.

    `starts` and `ends` are each character's edges along the line, in the direction of reading.
    Only whole words have boxes, so the edges within a word are estimates.
    """

    turn: int  # in quarter turns against the clock
    foot: float
    head: float
    offsets: list[int]
    starts: list[float]
    ends: list[float]

    def quad(self, start: int, end: int) -> Quad | None:
        """Around those of its characters that lie in a range."""
        own = slice(bisect_left(self.offsets, start), bisect_left(self.offsets, end))
        if not (edges := self.starts[own] + self.ends[own]):
            return None
        first, last = (min(edges), max(edges)) if self.turn < 2 else (max(edges), min(edges))
        if self.turn % 2:
            return self.head, first, self.head, last, self.foot, first, self.foot, last
        return first, self.head, last, self.head, first, self.foot, last, self.foot


class _Word(NamedTuple):
    """Each pair is lowest first."""

    start: int
    end: int
    turn: int
    along: tuple[float, float]
    across: tuple[float, float]

    @property
    def height(self) -> float:
        return self.across[1] - self.across[0]


class PlacedText:
    """A frozen text with the boxes of its words."""

    def __init__(self, text: str, boxes: WordBoxes) -> None:
        self.text = text
        self.boxes = boxes

    @cached_property
    def unplaced(self) -> Ranges:
        """The words that have no box."""
        ranges = self.boxes.ranges
        if not len(ranges):
            return words(self.text)
        # The pieces of a hyphenated word touch, and count as one.
        opens = np.concatenate([[True], ranges[1:, 0] > ranges[:-1, 1]])
        joined = np.column_stack([ranges[opens, 0], ranges[np.roll(opens, -1), 1]])
        return words(self.text)[~inside(words(self.text), joined)]

    def is_whole(self, start: int, end: int) -> bool:
        """Whether every word of a range has a box."""
        [first], [stop] = overlap_bounds(np.array([[start, end]]), self.unplaced)
        return bool(first == stop)

    def lines_on(self, page: int) -> list[PrintedLine]:
        return self._lines(np.flatnonzero(self.boxes.pages == page))

    def quads(self, start: int, end: int) -> dict[int, list[Quad]]:
        """By page."""
        [first], [stop] = overlap_bounds(np.array([[start, end]]), self.boxes.ranges)
        pages, found = self.boxes.pages[first:stop], {}
        for page in dict.fromkeys(pages.tolist()):
            lines = self._lines(first + np.flatnonzero(pages == page))
            if quads := [quad for line in lines if (quad := line.quad(start, end))]:
                found[page] = quads
        return found

    def _lines(self, entries: Ranges) -> list[PrintedLine]:
        runs: list[list[_Word]] = []
        for word in self._words(entries):
            if runs and _continues(runs[-1], word):
                runs[-1].append(word)
            else:
                runs.append([word])
        return [line for run in runs if (line := self._line(run)).offsets]

    def _words(self, entries: Ranges) -> Iterator[_Word]:
        boxes = self.boxes
        columns = (boxes.ranges[entries], boxes.turns[entries], boxes.boxes[entries])
        for (start, end), turn, (left, bottom, right, top) in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            x, y = (left, right), (bottom, top)
            along, across = (y, x) if turn % 2 else (x, y)
            yield _Word(start, end, turn, along, across)

    def _line(self, run: list[_Word]) -> PrintedLine:
        turn, (low, high) = run[0].turn % SLANTED, _across(run)
        foot, head = (high, low) if turn in (1, 2) else (low, high)
        line = PrintedLine(turn, round(foot, 2), round(head, 2), [], [], [])
        for word in run:
            written = self.text[word.start : word.end]
            is_backward = (turn >= 2) != _runs_from_the_right(written)
            first, last = word.along[::-1] if is_backward else word.along
            reached = [0.0, *accumulate(map(_width, written))]
            edges = [round(first + (last - first) * x / reached[-1], 2) for x in reached]
            line.offsets += range(word.start, word.end)
            line.starts += edges[:-1]
            line.ends += edges[1:]
        return line


def _across(run: list[_Word]) -> tuple[float, float]:
    return min(word.across[0] for word in run), max(word.across[1] for word in run)


def _continues(run: list[_Word], word: _Word) -> bool:
    last = run[-1]
    if word.turn != last.turn or word.turn == SLANTED:
        return False
    gap = max(word.along[0] - last.along[1], last.along[0] - word.along[1])
    overlap = min(word.across[1], last.across[1]) - max(word.across[0], last.across[0])
    low, high = _across([*run, word])
    return (
        gap <= _WIDEST_SPACE * max(word.height, last.height)
        and overlap >= _LEAST_OVERLAP * min(word.height, last.height)
        and high - low <= _TALLEST_LINE * max(one.height for one in (*run, word))
    )


def _runs_from_the_right(word: str) -> bool:
    return not word.isascii() and any(unicodedata.bidirectional(x) in ("R", "AL") for x in word)


@cache
def _width(character: str) -> float:
    usual = _CAPITAL_WIDTH if character.isupper() else _USUAL_WIDTH
    return next((width for own, width in _WIDTHS.items() if character in own), usual)
