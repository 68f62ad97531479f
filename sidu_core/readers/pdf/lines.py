"""Words and lines on a page. Positions are in points, along and down the page's main text."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from operator import add
from typing import NamedTuple

from sidu_core.readers.blocks import raised
from sidu_core.readers.pdf.geometry import Box
from sidu_core.text.structure import Removed
from sidu_core.text.word_boxes import SLANTED

# In multiples of the font size.
TOUCHING = 0.12
NARROWEST_GUTTER = 0.75
_TAB = 2.0
_OTHER_SCALE = 2.5  # as of a watermark, which is no part of the line that it crosses
_WORDS_OF_PROSE = 4

MARKER = re.compile(
    r"[•▪◦●○■□➢✓‣∙·*–—-]|\(?(?:\d{1,3}[a-z]?|[a-z]{1,2}|[ivx]{1,5}|[A-Z])\)|\[\d{1,4}\]"
    r"|(?:\d{1,3}|[A-Z])(?:\.\d{1,3})+\.?|(?:\d{1,3}|[A-Za-z]|[IVX]{1,5})\."
)
# Old TeX files draw an umlaut's dots as a character of its own, before its letter.
_LOOSE_UMLAUT = re.compile(r"¨([AEOUaeou])")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    base: float
    size: float
    is_bold: bool
    box: Box  # in the PDF's own space
    turn: int
    is_typewritten: bool = False
    is_faint: bool = False


class Rule(NamedTuple):
    left: float
    right: float
    base: float


class Line:
    def __init__(self, words: list[Word], index: int = 0) -> None:
        self.words = words
        self.index = index  # in the order in which the file draws them
        self.edge: float | None = None  # the right one of its cell, if another cell follows
        _, lefts, rights, bases, sizes, *_ = zip(*words, strict=True)
        self.left: float = min(lefts)
        self.right: float = max(rights)
        self.size: float = sizes[0] if len(set(sizes)) == 1 else commonest_size(words)
        self.base: float = bases[sizes.index(self.size)]
        self.top, self.bottom = self.base - 0.7 * self.size, self.base + 0.15 * self.size

    @cached_property
    def is_bold(self) -> bool:
        return all(word.is_bold for word in self.words if any(map(str.isalnum, word.text)))

    @cached_property
    def is_prose(self) -> bool:
        """Several words, of which most consist of letters."""
        wordy = sum([word.text.isalpha() for word in self.words])
        return wordy >= _WORDS_OF_PROSE and 2 * wordy > len(self.words)

    @cached_property
    def spaces(self) -> list[str]:
        """What is written before each word: a space, a tab, or nothing if it touches the last."""
        if self.words[0].turn == SLANTED:
            return ["", *[" "] * (len(self.words) - 1)]
        gaps = [distance(*pair) / self.size for pair in pairwise(self.words)]
        if gaps and MARKER.fullmatch(self.words[0].text):
            gaps[0] = min(gaps[0], NARROWEST_GUTTER)
        wide = "\t" if max(gaps, default=0) > _TAB else " "
        return ["", *[wide if x > NARROWEST_GUTTER else " " if x > TOUCHING else "" for x in gaps]]

    @cached_property
    def text(self) -> str:
        """As long as its words and spaces together, by which their boxes are found."""
        written = [
            word.text if word.size == self.size else self._written(index)
            for index, word in enumerate(self.words)
        ]
        text = "".join(map(add, self.spaces, written))
        return text if text.isascii() else _LOOSE_UMLAUT.sub("\\1\u0308", text)

    def _written(self, index: int) -> str:
        word = self.words[index]
        if word.size >= 0.9 * self.size:
            return word.text
        if word.base < self.base - 0.15 * self.size:
            return raised(word.text)
        # 101₂ must not read 1012, while CO2 is better found as it is typed.
        ends_a_number = index and not self.spaces[index] and self.words[index - 1].text.isdecimal()
        is_lowered = word.base > self.base + 0.08 * self.size
        return word.text.translate(_LOWERED) if ends_a_number and is_lowered else word.text


@dataclass
class Page:
    number: int
    top: float
    height: float
    lines: list[Line]  # cut wherever a gutter might be
    rules: list[Rule] = field(default_factory=list)
    asides: list[Line] = field(default_factory=list)  # turned against the main text
    is_scanned: bool = False

    @cached_property
    def usual_size(self) -> float:
        return commonest_size(self.lines)

    def remove(self, lines: Collection[Line], kind: str) -> list[Removed]:
        gone = [line for line in (*self.lines, *self.asides) if line in lines]
        self.lines = [line for line in self.lines if line not in lines]
        self.asides = [line for line in self.asides if line not in lines]
        return [Removed(self.number, kind, line.text) for line in gone]


def distance(one: Word | Line, other: Word | Line) -> float:
    """In either direction, for the sake of scripts that run from the right."""
    ahead, behind = other.left - one.right, one.left - other.right
    return ahead if ahead > behind else behind  # max() is slower, and this runs for every word


def are_level(one: Word | Line, other: Word | Line) -> bool:
    return one.base == other.base or abs(one.base - other.base) < 0.55 * max(one.size, other.size)


def commonest_size(pieces: Iterable[Word | Line]) -> float:
    sizes: dict[float, float] = defaultdict(float)
    for piece in pieces:
        sizes[piece.size] += (piece.right - piece.left) / piece.size
    return max(sizes, key=lambda size: (sizes[size], size), default=10.0)


def prose_size(lines: Iterable[Line]) -> float:
    """The size of the running text, however many tables of figures there are in another."""
    lines = list(lines)
    return commonest_size([line for line in lines if line.is_prose] or lines)


def pieces_of(words: Iterable[Word]) -> list[Line]:
    """Runs of words that are drawn one after the other, and stand close."""
    runs: list[list[Word]] = []
    anchor = None  # the last word that is neither raised nor lowered
    for word in words:
        if anchor and _goes_on(anchor, runs[-1][-1], word):
            runs[-1].append(word)
            anchor = word if word.size >= 0.9 * anchor.size else anchor
        else:
            runs.append([anchor := word])
    return [Line(run, index) for index, run in enumerate(runs)]


def _goes_on(anchor: Word, last: Word, word: Word) -> bool:
    size = anchor.size
    if (
        word.is_faint != anchor.is_faint
        or not size / _OTHER_SCALE < word.size < size * _OTHER_SCALE
    ):
        return False
    if word.turn == SLANTED:
        is_near = max(word.box[1] - last.box[3], last.box[1] - word.box[3]) < size
        return word.size == size and is_near and distance(last, word) < size
    return are_level(anchor, word) and distance(last, word) < NARROWEST_GUTTER * size


def joined(pieces: Sequence[Line]) -> Line:
    return Line([word for piece in pieces for word in piece.words], pieces[0].index)


def rows_of(lines: Iterable[Line]) -> list[list[Line]]:
    """From the top down, parted wherever white space runs across."""
    rows: list[list[Line]] = []
    reached = float("-inf")
    for line in sorted(lines, key=lambda line: line.top):
        if line.top > reached:
            rows.append([])
        rows[-1].append(line)
        reached = max(reached, line.bottom)
    return rows
