"""Find a page's columns by the gutters between them."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from sidu_core.readers.pdf.lines import MARKER, NARROWEST_GUTTER, Line, Rule, are_level, rows_of

_NARROWEST_COLUMN = 8  # in multiples of the font size
_FEWEST_ENTRIES = 10
_FAR = 1e9


class _Gutter(NamedTuple):
    left: float
    right: float
    first: int  # row


def columns_of(pieces: list[Line], rules: Sequence[Rule], size: float) -> list[list[Line]]:
    """Regions in reading order, none of which has columns of its own."""
    found, waiting = [], [pieces]
    while waiting:
        if parts := _parted(region := waiting.pop(), rules, size):
            waiting += [part for part in reversed(parts) if part]
        else:
            found.append(region)
    return found


def _parted(pieces: list[Line], rules: Sequence[Rule], size: float) -> list[list[Line]] | None:
    """What is above, left of, right of and below the longest gutter between prose."""
    rows = rows_of(pieces)
    runs = [
        (sum(map(len, rows[gutter.first : stop])), gutter, stop)
        for gutter, stop in _gutters(rows, rules, size)
    ]
    for _, gutter, stop in sorted(runs, reverse=True):
        middle, first = (gutter.left + gutter.right) / 2, gutter.first
        # One column may start higher, and a heading below may fit under the other.
        while (
            first and _are_close(rows[first - 1], rows[first]) and _clears(rows[first - 1], middle)
        ):
            first -= 1
        for row in range(stop - 1, first, -1):
            if any(piece.left > middle for piece in rows[row]):
                break
            if rows[row][0].top - max(piece.bottom for piece in rows[row - 1]) > size:
                is_last = stop == len(rows)
                stop = stop if is_last or stop - row > 2 else row
        inside = [piece for row in rows[first:stop] for piece in row]
        left, right = (
            [x for x in inside if x.left < middle],
            [x for x in inside if x.left >= middle],
        )
        is_prose = _is_prose(left) and _is_prose(right) and not _is_table(left, right)
        if is_prose or _are_lists(left, right):
            above, below = (
                [x for row in part for x in row] for part in (rows[:first], rows[stop:])
            )
            return [above, left, right, below]
    return None


def _gutters(
    rows: list[list[Line]], rules: Sequence[Rule], size: float
) -> Iterator[tuple[_Gutter, int]]:
    """White strips that run down through rows, each with the row that ends it."""
    running: list[_Gutter] = []
    narrowest = NARROWEST_GUTTER * size
    for index, row in enumerate(rows):
        taken, reached, free = sorted((x.left, x.right) for x in row), -_FAR, []
        for left, right in (*taken, (_FAR, _FAR)):
            free += [(reached, left)] if left - reached >= narrowest else []
            reached = max(reached, right)
        since = rows[index - 1][0].base if index else -_FAR
        across = [rule for rule in rules if since < rule.base <= row[0].base] if running else []
        going_on = []
        for gutter in running:
            narrowed = (
                _Gutter(max(gutter.left, a), min(gutter.right, b), gutter.first) for a, b in free
            )
            own = [
                x for x in narrowed if x.right - x.left >= narrowest and not _is_ruled(x, across)
            ]
            going_on += own
            if not own:
                yield gutter, index
        new = [_Gutter(left, right, index) for left, right in free if -_FAR < left < right < _FAR]
        running = _without_doubles(going_on + new)
    yield from ((gutter, len(rows)) for gutter in running)


def _without_doubles(gutters: list[_Gutter]) -> list[_Gutter]:
    """A gutter that holds an older one is the same gutter."""
    kept: list[_Gutter] = []
    for gutter in gutters:
        if not any(gutter.left <= x.left and x.right <= gutter.right for x in kept):
            kept.append(gutter)
    return kept


def _is_ruled(gutter: _Gutter, rules: Sequence[Rule]) -> bool:
    """A table's border may come in one piece for each cell."""
    return all(any(x.left <= end <= x.right for x in rules) for end in gutter[:2])


def _clears(row: list[Line], place: float) -> bool:
    return not any(piece.left < place < piece.right for piece in row)


def _are_close(upper: list[Line], lower: list[Line]) -> bool:
    gap: float = lower[0].top - max(piece.bottom for piece in upper)
    return gap < 0.7 * lower[0].size


def _is_prose(pieces: list[Line]) -> bool:
    long = [
        x
        for x in pieces
        if x.right - x.left >= _NARROWEST_COLUMN * x.size and ". . ." not in x.text
    ]
    return bool(long) and _length(long) >= 0.6 * _length(pieces)


def _are_lists(left: list[Line], right: list[Line]) -> bool:
    """As in an index: short lines, but many, and one side is drawn after the other."""
    if min(len(left), len(right)) < _FEWEST_ENTRIES or all(MARKER.fullmatch(x.text) for x in left):
        return False
    return max(piece.index for piece in left) < min(piece.index for piece in right)


def _length(pieces: list[Line]) -> float:
    return sum(piece.right - piece.left for piece in pieces)


def _is_table(left: list[Line], right: list[Line]) -> bool:
    """A table is drawn cell by cell. So are a few files' columns, but their sentences run on."""
    drawn = sorted([*left, *right], key=lambda piece: piece.index)
    on_left = set(left)
    cells = [list(own) for _, own in groupby(drawn, on_left.__contains__)]
    pairs = [(one, other) for one, other in pairwise(cells) if one[0] in on_left]
    level = sum(are_level(one[0], other[0]) for one, other in pairs)
    is_mostly_one_cell = max(map(len, cells)) > 0.35 * len(drawn)
    if len(pairs) < 2 or level < 0.6 * len(pairs) or is_mostly_one_cell:
        return len(left) == len(right) == 1
    is_by_line = len(pairs) >= 0.7 * min(len(rows_of(left)), len(rows_of(right)))
    return not (is_by_line and _flows(left) and _flows(right))


def _flows(pieces: list[Line]) -> bool:
    widest = max(piece.right - piece.left for piece in pieces)
    full = [piece for piece in pieces if piece.right - piece.left > 0.7 * widest]
    running_on = sum(piece.text[0].islower() for piece in pieces)
    return len(full) >= 0.6 * len(pieces) and running_on >= 0.25 * len(pieces)
