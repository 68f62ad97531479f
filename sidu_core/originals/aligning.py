"""Give boxes to a text that an earlier release read from a PDF, by reading the PDF again.

The two readings may differ in spaces, lines, symbols and order. They are compared page by page,
without white space. A word gets a box only where the match leaves no doubt.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, takewhile

import numpy as np

from sidu_core.readers.any_document import read_document
from sidu_core.readers.blocks import Tick
from sidu_core.readers.isolation import run_isolated
from sidu_core.text.ranges import as_ranges
from sidu_core.text.structure import PageStart
from sidu_core.text.word_boxes import WordBoxes

_ANCHOR = 14  # characters that must agree, and stand only once on the page in each reading
_LEAST_SHARED = 0.7  # any text is hidden in one that is long enough
_NOT_SPACE = re.compile(r"\S")


def find_boxes(pdf: bytes, text: str, pages: Sequence[PageStart], tick: Tick) -> WordBoxes:
    """The boxes of a stored text's words. `pages` are those that were stored with it."""
    again = read_document(pdf, "pdf", tick=tick)
    assert again.boxes is not None
    if again.text == text:
        return again.boxes
    found: WordBoxes = run_isolated(f"{__name__}:align", text, pages, again.text, again.boxes)
    return found


def align(
    text: str, pages: Sequence[PageStart], read: str, boxes: WordBoxes, tick: Tick
) -> WordBoxes:
    """Carry `boxes` over from the new reading `read` to the stored `text`."""
    placed = []
    for page, offsets in _offsets_by_page(text, pages).items():
        tick(offsets[0] / len(text) if offsets else 0)
        entries = np.flatnonzero(boxes.pages == page).tolist()
        words = ["".join(read[start:end].split()) for start, end in boxes.ranges[entries].tolist()]
        stored = "".join([text[offset] for offset in offsets])
        for index, place in _Page(stored, words).places().items():
            start, end = offsets[place], offsets[place + len(words[index]) - 1] + 1
            if len("".join(text[start:end].split())) == len(words[index]):  # no page lies between
                placed.append((start, end, entries[index]))
    placed.sort()
    kept = np.array([entry for _, _, entry in placed], dtype=np.int64)
    return WordBoxes(
        ranges=as_ranges((start, end) for start, end, _ in placed),
        pages=boxes.pages[kept],
        boxes=boxes.boxes[kept],
        turns=boxes.turns[kept],
    )


def _offsets_by_page(text: str, pages: Sequence[PageStart]) -> dict[int, list[int]]:
    """Of the characters that are not white space."""
    offsets: dict[int, list[int]] = defaultdict(list)
    for (start, page), (end, _) in pairwise([*pages, PageStart(len(text), 0)]):
        offsets[page] += [found.start() for found in _NOT_SPACE.finditer(text, start, end)]
    return offsets


def _agreeing(one: str, other: str) -> int:
    """How many characters at their start are the same."""
    return sum(takewhile(bool, map(str.__eq__, one, other)))


class _Page:
    """One page in both readings."""

    def __init__(self, stored: str, words: list[str]) -> None:
        self._stored = stored
        self._words = words
        self._read = "".join(words)
        self._edges = [0, *accumulate(map(len, words))]

    def places(self) -> dict[int, int]:
        """For each new word that was found, by its index, where it starts in the stored text."""
        if self._stored == self._read:
            return dict(enumerate(self._edges[:-1]))
        claims = {
            (index, self._edges[index] + shift)
            for start, end, shift in self._agreeing_stretches()
            for index in range(bisect_left(self._edges, start), bisect_right(self._edges, end) - 1)
        }
        sure = self._undisputed(claims)
        return sure | dict(self._between(sure))

    def _agreeing_stretches(self) -> Iterator[tuple[int, int, int]]:
        """Their start and end in the new reading, and how much later they are in the stored one."""
        stored, read, reached = self._stored, self._read, 0
        for start in self._edges:
            anchor = read[start : start + _ANCHOR]
            if start < reached or len(anchor) < _ANCHOR:
                continue
            place = stored.find(anchor)
            if 0 <= place == stored.rfind(anchor) and read.find(anchor) == read.rfind(anchor):
                before = _agreeing(read[:start][::-1], stored[:place][::-1])
                reached = start + _agreeing(read[start:], stored[place:])
                yield start - before, reached, place - start

    def _undisputed(self, claims: set[tuple[int, int]]) -> dict[int, int]:
        """Without a word that fits in two places, and without two words that fit in one."""
        places_of_word = Counter(index for index, _ in claims)
        words_at = np.zeros(len(self._stored), dtype=np.int64)
        for index, place in claims:
            words_at[place : place + len(self._words[index])] += 1
        return {
            index: place
            for index, place in claims
            if places_of_word[index] == 1
            and (words_at[place : place + len(self._words[index])] == 1).all()
        }

    def _between(self, sure: dict[int, int]) -> Iterator[tuple[int, int]]:
        """Words in the gaps between found ones, where no anchor was unique or none agreed."""
        found = sorted((place, index) for index, place in sure.items())
        ends = [(0, 0), *((place + len(self._words[i]), i + 1) for place, i in found)]
        starts = [*found, (len(self._stored), len(self._words))]
        for (start, first), (end, stop) in zip(ends, starts, strict=True):
            if first >= stop or any(index in sure for index in range(first, stop)):
                continue
            origin = self._edges[first]
            pairs = _pairs(self._read[origin : self._edges[stop]], self._stored[start:end])
            for index in range(first, stop):
                own = range(self._edges[index] - origin, self._edges[index + 1] - origin)
                shifts = {pairs[x] - x if x in pairs else None for x in own}
                if len(shifts) == 1 and (shift := shifts.pop()) is not None:
                    yield index, start + own.start + shift


def _pairs(read: str, stored: str) -> dict[int, int]:
    """For the characters of `read` about which there is no doubt, their places in `stored`."""
    if len(read) == len(stored):
        return {x: x for x in range(len(read))} if _differ_in_symbols(read, stored) else {}
    shorter, longer = sorted((read, stored), key=len)
    if len(shorter) < max(_ANCHOR, _LEAST_SHARED * len(longer)):
        return {}
    # One reading has all of the other and some more, such as a watermark. A character's place is
    # sure if its earliest possible place is also its latest.
    earliest, from_the_end = _embed(shorter, longer), _embed(shorter[::-1], longer[::-1])
    sure = {
        index: place
        for index, (place, back) in enumerate(zip(earliest, from_the_end[::-1], strict=True))
        if place + back == len(longer) - 1
    }
    return sure if len(read) < len(stored) else {place: index for index, place in sure.items()}


def _differ_in_symbols(one: str, other: str) -> bool:
    """As "£5mA" and "≤5μA" do."""
    differing = [a + b for a, b in zip(one, other, strict=True) if a != b]
    are_few = 2 * len(differing) <= len(one) + _ANCHOR // 2
    return are_few and not any(map(str.isascii, differing))


def _embed(shorter: str, longer: str) -> list[int]:
    """The earliest places of one string's characters in another, in order; empty if none fit."""
    places = [-1]
    for character in shorter:
        places.append(longer.find(character, places[-1] + 1))
        if places[-1] < 0:
            return []
    return places[1:]
