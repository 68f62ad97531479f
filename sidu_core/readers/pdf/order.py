"""Put the lines of one column in order. A table's cells are read one by one, row by row."""

from bisect import bisect_left
from itertools import pairwise

from sidu_core.readers.pdf.lines import MARKER, Line, are_level, distance, joined


def in_reading_order(pieces: list[Line]) -> list[Line]:
    drawn = _joining_level(_with_markers_in_place(sorted(pieces, key=lambda piece: piece.index)))
    stacks: list[list[Line]] = []
    for line in drawn:
        if stacks and _is_just_below(stacks[-1][-1], line):
            stacks[-1].append(line)
        else:
            stacks.append([line])
    bands: list[list[list[Line]]] = []
    reached = float("-inf")
    for stack in sorted(stacks, key=lambda stack: stack[0].top):
        if stack[0].top > reached:
            bands.append([])
        bands[-1].append(stack)
        reached = max(reached, stack[-1].bottom)
    return _joining_level([line for band in bands for stack in _across(band) for line in stack])


def _with_markers_in_place(pieces: list[Line]) -> list[Line]:
    """Some files draw all bullets or numbers apart from their items."""
    loose = {
        piece
        for piece, following in zip(pieces, [*pieces[1:], None], strict=False)
        if MARKER.fullmatch(piece.text) and not (following and are_level(piece, following))
    }
    others = sorted((piece for piece in pieces if piece not in loose), key=lambda x: x.base)
    places = {piece: float(piece.index) for piece in pieces}
    for marker in loose:
        near = (bisect_left(others, marker.base + x, key=lambda one: one.base) for x in (-2, 2))
        level = others[slice(*near)]
        if level and (item := min(level, key=lambda one: one.left)).left > marker.right:
            places[marker] = item.index - 0.5
    return sorted(pieces, key=places.__getitem__)


def _joining_level(pieces: list[Line]) -> list[Line]:
    runs: list[list[Line]] = []
    for piece in pieces:
        last = runs[-1][-1] if runs else None
        if last and are_level(last, piece) and piece.left > last.right - last.size:
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return [joined(run) if len(run) > 1 else run[0] for run in runs]


def _is_just_below(upper: Line, lower: Line) -> bool:
    return 0 < lower.base - upper.base < 1.6 * lower.size and distance(upper, lower) < 0


def _across(stacks: list[list[Line]]) -> list[list[Line]]:
    """From the left if they stand side by side, and otherwise as they are drawn."""
    extents = sorted(
        (min(x.left for x in stack), max(x.right for x in stack), place)
        for place, stack in enumerate(stacks)
    )
    if all(one[1] <= other[0] + 1 for one, other in pairwise(extents)):
        for _, right, place in extents[:-1]:
            for line in stacks[place]:
                line.edge = right
        return [stacks[place] for *_, place in extents]
    return sorted(stacks, key=lambda stack: stack[0].index)
