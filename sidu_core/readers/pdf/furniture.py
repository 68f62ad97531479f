"""Remove running headers and footers, page numbers and line numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sidu_core.readers.pdf.lines import Line, Page, joined, rows_of

# As shares of the page's height.
_MARGIN = 0.16
_OUTER_MARGIN = 0.07
_ROWS_IN_A_MARGIN = 4
_PAGES_APART = (-2, -1, 1, 2)  # left and right pages may differ
_FEWEST_LINE_NUMBERS = 20
_CELLS_OF_A_TABLE = 3
_LONG_SERIES = 8  # pages
_PAGE = re.compile(r"\b(?:page|seite|blatt)\s+[0-9]", re.I)
_NUMBER = re.compile(r"[0-9]{1,9}")
_PAGE_NUMBER = re.compile(
    r"(?:[-–—] ?)?(?:(?:page|seite|p\.|s\.)\s*)?(?:[0-9]{1,3}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))"
    r"(?:\s*(?:/|of|von)\s*[0-9]{1,4})?(?: ?[-–—])?",
    re.I,
)


@dataclass(frozen=True, eq=False)
class _Row:
    pieces: list[Line]
    line: Line
    place: float  # from the nearer edge: positive at the top, negative at the bottom
    is_outer: bool  # too near the edge to be text
    is_plain: bool  # not set like a heading

    @property
    def is_a_number(self) -> bool:
        return bool(_PAGE_NUMBER.fullmatch(self.line.text))

    def numbers_at_its_ends(self) -> set[int]:
        """Those that could be the page's, rather than a heading's or a footnote's."""
        ends = [self.pieces[0].text, self.pieces[-1].text] if self.is_outer or self.is_plain else []
        if self.is_outer:
            ends += self.line.text.split()[:1] + self.line.text.split()[-1:]
        return {int(end) for end in ends if _NUMBER.fullmatch(end)}


def remove_furniture(pages: Sequence[Page], body_size: float) -> list[str]:
    """Returns the lines that went."""
    margins = {page.number: list(_margin_rows(page, body_size)) for page in pages}
    running = {x for page, rows in margins.items() for x in rows if _runs_on(x, page, margins)}
    running |= set(_numbered_heads(margins))
    # Where each page holds little but one sentence, that is its text.
    whole = sum(len(line.words) for page in pages for line in page.lines)
    if 2 * sum(len(row.line.words) for row in running) > whole:
        running = set()
    asides = {page.number: {_masked(line.text) for line in page.asides} for page in pages}
    removed = []
    for page in pages:
        rows = [row for row in margins[page.number] if row.is_a_number or row in running]
        nearby = {x for apart in _PAGES_APART for x in asides.get(page.number + apart, ())}
        stamps = [x for x in page.asides if _masked(x.text) in nearby and len(x.text) >= 5]
        gone = {*stamps, *(piece for row in rows for piece in row.pieces)}
        removed += [row.line.text for row in rows] + [stamp.text for stamp in stamps]
        page.lines, page.asides = (
            [x for x in own if x not in gone] for own in (page.lines, page.asides)
        )
    return removed


def remove_line_numbers(page: Page) -> bool:
    """As in a transcript: evenly spaced down most of the page, to the left of all text."""
    numbers = sorted((x for x in page.lines if _NUMBER.fullmatch(x.text)), key=lambda x: x.base)
    edge = min((x.left for x in page.lines if not _NUMBER.fullmatch(x.text)), default=1e9)
    numbers = [number for number in numbers if number.right < edge]
    if len(numbers) < _FEWEST_LINE_NUMBERS or numbers[0].text != "1":
        return False
    if any(int(later.text) != int(one.text) + 1 for one, later in pairwise(numbers)):
        return False
    steps = [later.base - one.base for one, later in pairwise(numbers)]
    is_a_table = len(page.lines) > 2.8 * len(numbers)
    if is_a_table or max(steps) > 1.2 * min(steps) or sum(steps) < 0.6 * page.height:
        return False
    page.lines = [line for line in page.lines if line not in numbers]
    return True


def is_in_margin(page: Page, line: Line) -> bool:
    return not _OUTER_MARGIN < (line.base - page.top) / page.height < 1 - _OUTER_MARGIN


def _margin_rows(page: Page, body_size: float) -> Iterator[_Row]:
    """The outermost rows, as far as white space sets them off from the rest."""
    rows = [sorted(row, key=lambda piece: piece.left) for row in rows_of(page.lines)]
    for edge, inward in ((page.top, rows), (page.top + page.height, rows[::-1])):
        waiting = []
        for pieces, following in zip(inward[:_ROWS_IN_A_MARGIN], [*inward[1:], []], strict=False):
            line = joined(pieces)
            if abs(line.base - edge) > _MARGIN * page.height:
                break
            is_outer, is_plain = (
                is_in_margin(page, line),
                line.size <= 1.1 * body_size and not line.is_bold,
            )
            aligned = sum(
                any(abs(x.left - below.left) < x.size for below in following) for x in pieces
            )
            if not is_outer and aligned >= _CELLS_OF_A_TABLE:
                break
            waiting.append(_Row(pieces, line, line.base - edge, is_outer, is_plain))
            gap = min((abs(piece.base - line.base) for piece in following), default=page.height)
            if gap > 1.6 * min(line.size, body_size):
                yield from waiting
                waiting = []


def _runs_on(row: _Row, number: int, margins: dict[int, list[_Row]]) -> bool:
    return any(
        abs(other.place - row.place) < 0.8 * row.line.size and _repeats(row, other, apart)
        for apart in _PAGES_APART
        for other in margins.get(number + apart, ())
    )


def _repeats(row: _Row, other: _Row, apart: int) -> bool:
    if _masked(row.line.text) != _masked(other.line.text):
        return False
    numbers = zip(*(_NUMBER.findall(x.line.text) for x in (row, other)), strict=False)
    steps = {int(its) - int(own) for own, its in numbers}
    # Further in, "Schedule 2" may well follow "Schedule 1" on the next page.
    counts_pages = row.is_outer or row.numbers_at_its_ends() or _PAGE.search(row.line.text)
    return steps <= ({0, apart} if counts_pages else {0})


def _numbered_heads(margins: dict[int, list[_Row]]) -> Iterator[_Row]:
    """Their words change with the chapter, but their numbers keep step with most pages."""
    series = defaultdict(list)
    for page, rows in margins.items():
        numbers = [row for row in rows if row.is_a_number and not row.is_outer]
        for row in numbers or rows:
            for number in row.numbers_at_its_ends():
                series[number - page].append(row)
    needed = max(2, min(len(margins) / 2, _LONG_SERIES))
    return (row for rows in series.values() if len(rows) >= needed for row in rows)


def _masked(text: str) -> str:
    return _NUMBER.sub("#", "".join(text.split()))
