"""Remove running headers and footers, and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median

from sidu_core.readers.pdf.lines import Line, Page, distance, joined, rows_of
from sidu_core.text.structure import Removed

HEADER, FOOTER, STAMP = "header", "footer", "stamp"

# As shares of the page's height.
_MARGIN = 0.16
_OUTER_MARGIN = 0.07
_ROWS_IN_A_MARGIN = 4
_PAGES_APART = (-2, -1, 1, 2)  # left and right pages may differ
_CELLS_OF_A_TABLE = 3
_LONG_SERIES = 8  # pages
_WIDER_THAN_A_TAB = 6  # font sizes
_PAGE = re.compile(r"\b(?:page|seite|blatt)\s+[0-9]", re.I)
_NUMBER = re.compile(r"[0-9]{1,9}")
_PAGE_NUMBER = re.compile(
    r"(?:[-–—] ?)?(?:(?:page|seite|p\.|s\.)\s*)?(?:[0-9]{1,3}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))"
    r"(?:\s*(?:/|of|von)\s*[0-9]{1,4})?(?: ?[-–—])?",
    re.I,
)


@dataclass(frozen=True, eq=False)
class _Row:
    page: int
    pieces: list[Line]
    line: Line
    place: float  # from the nearer edge: positive at the top, negative at the bottom
    is_outer: bool  # too near the edge to be text
    is_plain: bool  # not set like a heading
    is_apart: bool  # by more than the page's lines are from each other

    @cached_property
    def masked(self) -> str:
        return _masked(self.line.text)

    @cached_property
    def is_a_number(self) -> bool:
        """At the top of the text, a large "3" or a "II" opens a section."""
        may_be_a_heading = not self.is_plain or re.fullmatch("[IVX]+", self.line.text)
        if may_be_a_heading and self.place > 0 and not self.is_outer:
            return False
        return bool(_PAGE_NUMBER.fullmatch(self.line.text))

    def numbers_at_its_ends(self) -> set[int]:
        """Those that could be the page's, rather than a heading's or a footnote's."""
        ends = [self.pieces[0].text, self.pieces[-1].text] if self.is_outer or self.is_plain else []
        if self.is_outer:
            ends += self.line.text.split()[:1] + self.line.text.split()[-1:]
        return {int(end) for end in ends if _NUMBER.fullmatch(end)}

    def number_set_off(self, sizes: float) -> int | None:
        """A number at one end of the row, at least this many font sizes from the rest."""
        for own, rest in (self.pieces[:2], self.pieces[:-3:-1]) if self.pieces[1:] else ():
            if _NUMBER.fullmatch(own.text) and distance(own, rest) > sizes * own.size:
                return int(own.text)
        return None

    def is_level_with(self, place: float) -> bool:
        return abs(place - self.place) < 0.8 * self.line.size


def remove_furniture(pages: Sequence[Page], body_size: float) -> list[Removed]:
    margins = _Margins(pages, body_size)
    running = margins.running()
    # Where each page holds little but one sentence, that is its text.
    whole = sum(len(line.words) for page in pages for line in page.lines)
    if 2 * sum(len(row.line.words) for row in running) > whole:
        running = set()
    asides = {page.number: {_masked(line.text) for line in page.asides} for page in pages}
    removed = []
    for page in pages:
        own = margins.rows[page.number]
        rows = [row for row in own if row in running or _is_the_pages_number(row, own, running)]
        page.remove({piece for row in rows for piece in row.pieces}, HEADER)
        removed += [
            Removed(page.number, HEADER if row.place > 0 else FOOTER, row.line.text)
            for row in sorted(rows, key=lambda row: row.line.base)
        ]
        nearby = {x for apart in _PAGES_APART for x in asides.get(page.number + apart, ())}
        stamps = {x for x in page.asides if _masked(x.text) in nearby and len(x.text) >= 5}
        removed += page.remove(stamps, STAMP)
    return removed


def _is_the_pages_number(row: _Row, on_page: list[_Row], running: set[_Row]) -> bool:
    """Under a running head that has the page's number, another is text, as on a figure's scale."""
    heads = (x for x in on_page if x in running and (x.place > 0) == (row.place > 0))
    return row.is_a_number and (row.is_outer or not any(x.number_set_off(1) for x in heads))


def is_in_margin(page: Page, line: Line) -> bool:
    return not _OUTER_MARGIN < (line.base - page.top) / page.height < 1 - _OUTER_MARGIN


class _Margins:
    def __init__(self, pages: Sequence[Page], body_size: float) -> None:
        self.rows = {page.number: list(_margin_rows(page, body_size)) for page in pages}
        self._pages = {page.number: page for page in pages}

    def running(self) -> set[_Row]:
        rows = [row for own in self.rows.values() for row in own]
        found = {*filter(self._runs_on, rows), *self._numbered_heads()}
        found |= {*self._titles(rows), *self._chapter_titles(rows)}
        return {row for row in found if row.is_outer or not self._is_among_text(row, found)}

    def _runs_on(self, row: _Row) -> bool:
        repeats = sum(
            row.is_level_with(other.place) and _repeats(row, other)
            for apart in _PAGES_APART
            for other in self.rows.get(row.page + apart, ())
        )
        # In double-spaced text, two pages may open with "A. Yes." by chance.
        return repeats >= (1 if row.is_apart else 2)

    def _numbered_heads(self) -> Iterator[_Row]:
        """Their words change with the chapter, but their numbers keep step with most pages."""
        series = defaultdict(list)
        for page, rows in self.rows.items():
            numbers = [row for row in rows if row.is_a_number and not row.is_outer]
            for row in numbers or (row for row in rows if row.is_apart):
                for number in row.numbers_at_its_ends():
                    series[number - page].append(row)
        needed = max(2, min(len(self.rows) / 2, _LONG_SERIES))
        for rows in series.values():
            if len({row.page for row in rows}) >= needed:
                yield from rows

    def _titles(self, rows: list[_Row]) -> Iterator[_Row]:
        """As "4 Title" and "Title 17", on pages that were picked from a longer document."""
        series = defaultdict(list)
        for row in rows:
            title, count = row.masked.strip("#|·•–—-"), row.masked.count("#")
            is_no_heading = row.is_plain or (row.is_outer and row.number_set_off(1) is not None)
            is_numbered = count == title.count("#") + 1 and row.is_apart and is_no_heading
            # Otherwise it may be "Schedule 2" at the top, or the footnote "7 Ibid." at the foot.
            is_placed = row.is_outer or row.place < 0 or row.masked.startswith("#")
            if is_numbered and is_placed and (row.is_outer or not title.endswith(".")):
                series[title, row.place > 0].append(row)
        for own in series.values():
            level = [row for row in own if row.is_level_with(own[len(own) // 2].place)]
            needed = 2 if all(row.is_outer for row in level) else max(2, len(self.rows) / 3)
            numbers = list(map(_outermost_number, level))
            if len(level) >= needed and all(one < later for one, later in pairwise(numbers)):
                yield from level

    def _chapter_titles(self, rows: list[_Row]) -> Iterator[_Row]:
        """On picked pages, even the words may differ. The number then stands far from them."""
        for is_top in (True, False):
            numbers = {
                row: number
                for row in rows
                if row.is_outer and (row.place > 0) == is_top
                if (number := row.number_set_off(_WIDER_THAN_A_TAB)) is not None
            }
            is_even = all(
                one.is_level_with(later.place) and numbers[one] < numbers[later]
                for one, later in pairwise(numbers)
            )
            if is_even and len(numbers) >= max(2, len(self.rows) / 2):
                yield from numbers

    def _is_among_text(self, row: _Row, running: set[_Row]) -> bool:
        """Whether nearby pages have ordinary lines at its height as often as running ones."""
        votes = 1
        for page in filter(None, (self._pages.get(row.page + x) for x in _PAGES_APART)):
            level = [x for x in self.rows[page.number] if row.is_level_with(x.place)]
            if any(other in running for other in level):
                votes += 1
            elif not any(other.is_apart for other in level):
                edge = page.top if row.place > 0 else page.top + page.height
                votes -= any(row.is_level_with(line.base - edge) for line in page.lines)
        return votes <= 0


def _margin_rows(page: Page, body_size: float) -> Iterator[_Row]:
    """The outermost rows, as far as white space sets them off from the rest."""
    rows = [sorted(row, key=lambda piece: piece.left) for row in rows_of(page.lines)]
    steps = [lower[0].base - upper[0].base for upper, lower in pairwise(rows)]
    usual_step = median(steps) if len(steps) > 2 * _ROWS_IN_A_MARGIN else 0
    for edge, inward in ((page.top, rows), (page.top + page.height, rows[::-1])):
        waiting = []
        for pieces, following in zip(inward[:_ROWS_IN_A_MARGIN], [*inward[1:], []], strict=False):
            line = joined(pieces)
            if abs(line.base - edge) > _MARGIN * page.height:
                break
            aligned = sum(
                any(abs(x.left - below.left) < x.size for below in following) for x in pieces
            )
            if not is_in_margin(page, line) and aligned >= _CELLS_OF_A_TABLE:
                break
            waiting.append((pieces, line))
            gap = min((abs(piece.base - line.base) for piece in following), default=page.height)
            if gap > 1.6 * min(line.size, body_size):
                is_apart = gap > 1.15 * usual_step or line.size < 0.93 * page.usual_size
                for own, whole in waiting:
                    is_outer = is_in_margin(page, whole)
                    yield _Row(
                        page.number,
                        own,
                        whole,
                        place=whole.base - edge,
                        is_outer=is_outer,
                        is_plain=whole.size <= 1.1 * body_size and not whole.is_bold,
                        is_apart=is_apart or is_outer or bool(_PAGE.search(whole.text)),
                    )
                waiting = []


def _repeats(row: _Row, other: _Row) -> bool:
    if row.masked != other.masked:
        return False
    numbers = zip(*(_NUMBER.findall(x.line.text) for x in (row, other)), strict=False)
    steps = {int(its) - int(own) for own, its in numbers}
    if _PAGE.search(row.line.text) and row.is_outer:  # whichever pages were picked
        return True
    # Further in, "Schedule 2" may well follow "Schedule 1" on the next page.
    counts_pages = row.is_outer or row.numbers_at_its_ends() or _PAGE.search(row.line.text)
    return steps <= ({0, other.page - row.page} if counts_pages else {0})


def _outermost_number(row: _Row) -> int:
    is_first = row.masked.lstrip("|·•–—-").startswith("#")
    return int(_NUMBER.findall(row.line.text)[0 if is_first else -1])


def _masked(text: str) -> str:
    return _NUMBER.sub("#", "".join(text.split()))
