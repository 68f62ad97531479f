"""Remove text that is printed over other text: second copies, and watermarks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sidu_core.readers.pdf.geometry import Box
from sidu_core.readers.pdf.lines import Line, Page, Word
from sidu_core.text.structure import Removed

WATERMARK = "watermark"

# In multiples of the font size.
_SHIFT_OF_A_COPY = 0.15
_LARGE = 2.2


def without_doubles(words: list[Word]) -> list[Word]:
    """Programs draw a word again, slightly shifted, to make it bold or give it a shadow."""
    order = sorted(range(len(words)), key=words.__getitem__)  # by text, and then from the left
    doubles = set()
    for place in range(1, len(order)):
        word, back = words[order[place]], place - 1
        while back >= 0 and (other := words[order[back]]).text == word.text:
            shift = min(_SHIFT_OF_A_COPY * word.size, (word.right - word.left) / 2)
            if word.left - other.left > shift:
                break
            is_alike = other.turn == word.turn and abs(other.size - word.size) < 0.1 * word.size
            if is_alike and abs(other.base - word.base) <= _SHIFT_OF_A_COPY * word.size:
                doubles.add(max(order[place], order[back]))
            back -= 1
    return [word for index, word in enumerate(words) if index not in doubles] if doubles else words


def remove_watermarks(pages: Sequence[Page], body_size: float) -> list[Removed]:
    """Large or pale words that lie across the text, on this page or at that place on another."""
    places: dict[tuple[str, int, int], list[tuple[Page, Line]]] = defaultdict(list)
    for page in pages:
        for line in filter(lambda x: _stands_out(x, body_size), (*page.lines, *page.asides)):
            left, bottom, _, _ = line.words[0].box
            places[line.text, round(left / line.size), round(bottom / line.size)] += [(page, line)]
    marks = {
        line
        for own in places.values()
        if any(_lies_across_text(line, page) for page, line in own)
        or (len(own) > max(1, len(pages) / 2) and _is_large_and_pale(own[0][1], body_size))
        for _, line in own
    }
    return [one for page in pages for one in page.remove(marks, WATERMARK)] if marks else []


def may_be_a_watermark(line: Line) -> bool:
    """Judged by its looks alone, for a page that has no other text."""
    return _stands_out(line, body_size=14)


def _stands_out(line: Line, body_size: float) -> bool:
    is_set_so = line.size >= _LARGE * body_size or line.words[0].is_faint
    return is_set_so and sum(map(str.isalpha, line.text)) >= 3


def _is_large_and_pale(line: Line, body_size: float) -> bool:
    return line.size >= 1.5 * _LARGE * body_size and line.words[0].is_faint


def _lies_across_text(line: Line, page: Page) -> bool:
    is_faint = line.words[0].is_faint
    beneath = [
        other
        for other in page.lines
        if _LARGE * other.size <= line.size or (is_faint and not other.words[0].is_faint)
        if len(other.text) > 3
    ]
    crossed = (other for other in beneath if next(_covered(other, line), None))
    # A large title's box may well reach one line above or below it.
    needed = 1 if is_faint and line.size < _LARGE * page.usual_size else 2
    return sum(1 for _ in crossed) >= needed


def _covered(line: Line, mark: Line) -> Iterator[Word]:
    return (word for own in mark.words for word in line.words if _is_within(word.box, own.box))


def _is_within(box: Box, other: Box) -> bool:
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return other[0] < x < other[2] and other[1] < y < other[3]
