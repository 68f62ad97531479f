"""Remove the numbers beside the lines of a transcript, a court filing, a bill or a patent."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from sidu_core.readers.pdf.lines import Line, Page, Word, joined, rows_of
from sidu_core.text.structure import Removed

LINE_NUMBERS = "line numbers"

_FEWEST = {1: 10, 5: 3}  # by how many lines there are to a number
_FULL_PAGE = 20  # numbers
_CELLS_OF_A_TABLE = 3


@dataclass(frozen=True)
class _Scale:
    """Numbers that count up, one below the other, with the text on one side of them."""

    page: Page
    numbers: list[Word]
    step: int
    rows: list[list[Line]]  # of text, from the first number to the last
    beside: list[list[Line]]  # the row beside each number that has one

    def is_certain(self) -> bool:
        """A list, a table and a judgment's paragraphs may be numbered in the margin too."""
        if len(self.numbers) < _FEWEST[self.step] or self.is_a_table() or not self._is_regular():
            return False
        height = self.numbers[-1].base - self.numbers[0].base
        if self.step == 1 and len(self.numbers) >= _FULL_PAGE and height > 0.6 * self.page.height:
            has_blank_lines = len(self.beside) < len(self.numbers)
            if has_blank_lines or self._is_a_dialogue():
                return True
        return height > 0.15 * self.page.height and self._sentences_run_on()

    def is_in_line_with(self, other: "_Scale") -> bool:
        own, its = self.numbers[0], other.numbers[0]
        is_level = min(abs(own.left - its.left), abs(own.right - its.right)) < own.size
        return is_level and self.step == other.step and self._is_regular()

    def _is_regular(self) -> bool:
        """They are evenly spaced, or else they count the lines that there are."""
        bases = [row[0].base + 0.5 * row[0].size for row in self.rows]
        pairs = list(pairwise(number.base for number in self.numbers))
        usual = median([lower - upper for upper, lower in pairs])
        fitting = sum(
            (abs(lower - upper - usual) < 0.1 * usual and usual < 3.2 * self.step * self._size)
            or bisect_left(bases, lower) - bisect_left(bases, upper) == self.step
            for upper, lower in pairs
        )
        return fitting >= 0.8 * len(pairs) and usual > 0.9 * self.step * self._size

    def is_a_table(self) -> bool:
        return sum(len(row) >= _CELLS_OF_A_TABLE for row in self.beside) > 0.6 * len(self.numbers)

    def _is_a_dialogue(self) -> bool:
        return sum(row[0].words[0].text in ("Q", "Q.", "Q:") for row in self.rows) > 1

    def _sentences_run_on(self) -> bool:
        lines = [joined(row) for row in self.rows]
        numbered = {row[0].base for row in self.beside}
        running_on = sum(
            len(upper.words) >= 5 and upper.text[-1] not in ".;" and lower.text[0].islower()
            for (upper, lower), row in zip(pairwise(lines), self.rows[1:], strict=True)
            if row[0].base in numbered
        )
        return running_on >= max(2, 0.2 * len(self.beside))

    @property
    def _size(self) -> float:
        return self.numbers[0].size


def remove_line_numbers(pages: Sequence[Page]) -> list[Removed]:
    """Where one page leaves no doubt, the numbers at that place on the others go too."""
    scales = [scale for page in pages for scale in _scales(page)]
    certain = [scale for scale in scales if scale.is_certain()] + list(_repeated(scales))
    removed = []
    for scale in scales:
        if any(map(scale.is_in_line_with, certain)):
            gone, page = set(scale.numbers), scale.page
            page.lines = [own for line in page.lines if (own := _without(line, gone))]
            text = " ".join(number.text for number in scale.numbers)
            removed.append(Removed(page.number, LINE_NUMBERS, text))
    return removed


def _repeated(scales: list[_Scale]) -> Iterator[_Scale]:
    """Ruled paper has the same numbers on every page."""
    full = [x for x in scales if len(x.numbers) >= _FULL_PAGE and x.numbers[0].text == "1"]
    uses = Counter(len(scale.numbers) for scale in full)
    return (x for x in full if uses[len(x.numbers)] > 1 and not x.is_a_table())


def _scales(page: Page) -> Iterator[_Scale]:
    for end in (0, -1):
        words = (line.words[end] for line in page.lines if end == 0 or len(line.words) == 1)
        numbers = [x for x in words if x.text.isascii() and x.text.isdigit() and len(x.text) < 6]
        if numbers:
            yield from _outermost(page, sorted(numbers, key=lambda x: x.base), is_left=end == 0)


def _outermost(page: Page, numbers: list[Word], *, is_left: bool) -> Iterator[_Scale]:
    runs = (run for step in _FEWEST for run in _counting(numbers, step))
    for step, run in sorted(runs, key=lambda one: -len(one[1]))[:3]:
        gone, size = set(run), run[0].size
        top, bottom = run[0].base - size, run[-1].base + size
        text = [y for x in page.lines if top < x.base < bottom and (y := _without(x, gone))]
        left, right = min(x.left for x in run), max(x.right for x in run)
        # A law firm's address may stand in the margin, in small type.
        outside = [x for x in text if (x.left < right if is_left else x.right > left)]
        if any(x.size > 0.8 * size for x in outside) or not (text or is_left):
            continue
        rows = [sorted(x, key=lambda one: one.left) for x in rows_of(set(text) - set(outside))]
        beside = [row for row in rows if any(abs(x.base - row[0].base) < 0.6 * size for x in run)]
        yield _Scale(page, run, step, rows, beside)
        return


def _counting(numbers: list[Word], step: int) -> Iterator[tuple[int, list[Word]]]:
    runs: list[list[Word]] = []
    waiting: dict[int, list[list[Word]]] = {}  # by the number that they need next
    for word in (word for word in numbers if int(word.text) % step == 0):
        above = (
            run
            for run in waiting.get(int(word.text), ())
            if int(run[-1].text) + step == int(word.text) and _are_aligned(run[-1], word)
        )
        if (run := next(above, None)) is None:
            runs.append(run := [])
        run.append(word)
        waiting.setdefault(int(word.text) + step, []).append(run)
    return ((step, run) for run in runs if len(run) > 1)


def _are_aligned(upper: Word, lower: Word) -> bool:
    is_below = lower.base > upper.base and upper.size == lower.size
    return is_below and upper.left < lower.right and lower.left < upper.right


def _without(line: Line, numbers: set[Word]) -> Line | None:
    if line.words[0] not in numbers:
        return line
    return Line(line.words[1:], line.index) if line.words[1:] else None
