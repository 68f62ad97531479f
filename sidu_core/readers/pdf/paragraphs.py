"""Join lines into paragraphs, across columns and pages."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from sidu_core.readers.pdf.lines import MARKER, Line, Word

_ENDS_A_SENTENCE = re.compile(r"[.!?:。！？][\"'”“’»«)\]]*\s?[⁰¹²³⁴-⁹]*$")
_ENDS_AN_ITEM = re.compile(r"(?:[;,]|\b(?:and|or|und|oder|sowie))$")
_ITEM = re.compile(rf"(?:{MARKER.pattern})\s|§ ?\d+[a-z]?(?:$|\s[A-ZÄÖÜ](?!bs))")
_BULLET = re.compile(r"[•▪◦●○■□➢✓‣]")
_RAISED_MARK = re.compile(r"[⁰¹²³⁴-⁹†‡]")
_LEADER = re.compile(r"(?:\. ?){5}")
_NEARBY = 3  # lines


@dataclass(frozen=True, eq=False)
class Column:
    page: int
    lines: Sequence[Line]

    @cached_property
    def left(self) -> float:
        return min(line.left for line in self.lines)

    @cached_property
    def right(self) -> float:
        return max(line.right for line in self.lines)


class Placed(NamedTuple):
    column: Column
    row: int

    @property
    def line(self) -> Line:
        return self.column.lines[self.row]


def footnotes_start(lines: Sequence[Line], body_size: float) -> int:
    """Where the small type at a column's foot starts, if a footnote's mark is in it."""
    start = len(lines)
    while start and lines[start - 1].size < 0.93 * body_size:
        start -= 1
    is_marked = any(
        _RAISED_MARK.match(x.text) or (x.size < 0.86 * body_size and re.match(r"[\d*]", x.text))
        for x in lines[start:]
    )
    return start if is_marked else len(lines)


class Paragrapher:
    def __init__(self, columns: Iterable[Column]) -> None:
        steps = Counter(
            (round(one.size), round(later.base - one.base))
            for column in columns
            for one, later in pairwise(column.lines)
            if one.size == later.size and later.base - one.base > 0.8 * one.size
        )
        self._usual_steps = dict(reversed([pair for pair, _ in steps.most_common()]))

    def paragraphs(self, columns: Iterable[Column]) -> Iterator[list[Placed]]:
        paragraph: list[Placed] = []
        for column in columns:
            for row in range(len(column.lines)):
                placed = Placed(column, row)
                if paragraph and self._breaks(paragraph, placed):
                    yield paragraph
                    paragraph = []
                paragraph.append(placed)
        if paragraph:
            yield paragraph

    def _breaks(self, paragraph: list[Placed], placed: Placed) -> bool:
        before = paragraph[-1]
        last, line = before.line, placed.line
        is_same_column, step = placed.column is before.column, line.base - last.base
        if is_same_column and not 0 < step < 3.1 * max(line.size, last.size):
            return True
        if _BULLET.match(line.text) or _RAISED_MARK.match(line.text) or _LEADER.search(last.text):
            return True
        if last.text.endswith("-") and last.text[-2:-1].isalpha() and line.text[0].islower():
            return False
        # A line may be mostly in another type, for a phrase that runs on into the next.
        meeting = last.words[-1], line.words[0]
        if (_differ_in_size(last, line) and _differ_in_size(*meeting)) or "\t" in line.text:
            return True
        has_ended, is_item = bool(_ENDS_A_SENTENCE.search(last.text)), bool(_ITEM.match(line.text))
        if is_item and (has_ended or _ENDS_AN_ITEM.search(last.text)):
            return True
        spare = _spare_width(before)
        if (
            not has_ended
            and not is_item
            and line.text[0].islower()
            and spare < last.right - last.left
        ):
            return False
        is_bolder = last.is_bold != line.is_bold and meeting[0].is_bold != meeting[1].is_bold
        if is_bolder or (is_same_column and self._is_set_off(placed)):
            return True
        needed = line.words[0].right - line.words[0].left + line.size
        if not (has_ended or is_item or "\t" in last.text):
            is_short = spare > max(needed, 0.3 * (last.right - last.left))
            is_prose = len(paragraph) > 1 or (before.row and len(last.words) > 5)
            return is_short or not (is_same_column or is_prose)
        if spare > needed or not is_same_column or "\t" in last.text:
            return True
        is_hanging = len(paragraph) == 1 and bool(_ITEM.match(last.text))
        return has_ended and not is_hanging and line.left - last.left > 0.6 * line.size

    def _is_set_off(self, placed: Placed) -> bool:
        lines, row, size = placed.column.lines, placed.row, placed.line.size
        around = (b.base - a.base for a, b in pairwise(lines[max(0, row - 2) : row + 2]))
        steps = [step for step in around if step > size] + [self._usual_steps.get(round(size), 1e9)]
        return lines[row].base - lines[row - 1].base > 1.25 * min(steps)


def _differ_in_size(one: Line | Word, other: Line | Word) -> bool:
    return abs(one.size - other.size) > 0.12 * other.size


def _spare_width(placed: Placed) -> float:
    """What is left to the right. An indented quotation has a margin of its own."""
    column, line = placed.column, placed.line
    if line.edge is not None:
        return line.edge - line.right
    nearby = column.lines[max(0, placed.row - _NEARBY) : placed.row + _NEARBY + 1]
    alike = [other.right for other in nearby if abs(other.left - line.left) < line.size]
    is_quotation = line.left > column.left + line.size and len(alike) > 2
    own_margin = column.right - (line.left - column.left)
    return (max(*alike, own_margin) if is_quotation else column.right) - line.right
