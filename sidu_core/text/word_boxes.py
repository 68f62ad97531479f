"""Where each word of a text stands on the pages of the PDF that it was read from."""

import struct
import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sidu_core.errors import SiduError
from sidu_core.text.ranges import Indices, Ranges

SLANTED = 4  # a value of `turns`, beside the four quarter turns

_VERSION = 1
_HEADER = struct.Struct("<BI")  # the version, and the number of entries
_FIELDS = 8  # of four bytes each


@dataclass(frozen=True, eq=False)
class WordBoxes:
    """An entry for each piece of a word: one that is hyphenated over two lines has two.

    A word is what stands between white space. `ranges` are code points of the frozen text, in
    order and without overlap, and `pages` count from 1. `boxes` are left, bottom, right and top in
    the PDF's own user space, as the quad points of an annotation are: a page's /Rotate, CropBox
    and MediaBox do not change them. `turns` says which way the text runs in that space, in quarter
    turns against the clock: 0 is to the right, 1 upwards, 2 to the left, 3 downwards, and
    `SLANTED` any other way.
    """

    ranges: Ranges
    pages: Indices
    boxes: NDArray[np.float32]
    turns: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.pages)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WordBoxes) and all(
            map(np.array_equal, vars(self).values(), vars(other).values())
        )

    def to_bytes(self) -> bytes:
        """Without loss, in about nine bytes an entry."""
        steps = np.diff(self.ranges.ravel(), prepend=0).reshape(-1, 2)
        bits = self.boxes.astype("<f4").view("<u4")
        table = np.column_stack([steps, self.pages, self.turns, bits]).astype("<u4", order="C")
        # Neighbours share most of their bytes, which compress well once they stand together.
        by_byte = table.view(np.uint8).T.tobytes()
        return _HEADER.pack(_VERSION, len(self)) + zlib.compress(by_byte, level=1)

    @classmethod
    def from_bytes(cls, stored: bytes) -> "WordBoxes":
        try:
            version, count = _HEADER.unpack_from(stored)
            if version != _VERSION:
                raise SiduError("these word boxes were stored by a newer release")
            by_byte = np.frombuffer(zlib.decompress(stored[_HEADER.size :]), np.uint8)
            table = by_byte.reshape(4 * _FIELDS, count).T.copy().view("<u4")
        except (struct.error, zlib.error, ValueError) as error:
            raise SiduError("the stored word boxes are damaged") from error
        return cls(
            ranges=np.cumsum(table[:, :2], dtype=np.int64).reshape(-1, 2),
            pages=table[:, 2].astype(np.int64),
            boxes=table[:, 4:].copy().view("<f4"),
            turns=table[:, 3].astype(np.uint8),
        )
