"""Convert between a PDF's own space and positions along and down text that is turned in it."""

from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Box: TypeAlias = tuple[float, float, float, float]  # left, bottom, right and top
_T = TypeVar("_T", float, NDArray[np.float64])  # for one word, or for many at once


def turned(x: _T, y: _T, turn: int) -> tuple[_T, _T]:
    """Along the text, and down from line to line."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turn % 4]


def turned_box(box: tuple[_T, ...], turn: int) -> tuple[_T, _T, _T, _T]:
    """Turning is its own inverse, so this converts in either direction."""
    a, b, c, d = box
    return ((a, -d, c, -b), (b, a, d, c), (-c, b, -a, d), (-d, -c, -b, -a))[turn % 4]


def word_box(left: _T, right: _T, base: _T, size: _T, turn: int) -> tuple[_T, _T, _T, _T]:
    """As high as the type: fonts' own heights are often far off, and ink would be ragged."""
    return turned_box((left, base - 0.8 * size, right, base + 0.22 * size), turn)


def around(one: Box, other: Box) -> Box:
    left, bottom = min(one[0], other[0]), min(one[1], other[1])
    return left, bottom, max(one[2], other[2]), max(one[3], other[3])
