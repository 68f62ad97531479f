"""Give each word of the finished text the box that it had on its page."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from sidu_core.readers.pdf.geometry import Box, around
from sidu_core.readers.pdf.lines import Line
from sidu_core.text.freezing import OffsetMap
from sidu_core.text.word_boxes import WordBoxes


class WrittenLine(NamedTuple):
    line: Line
    page: int
    kept: str  # its text, perhaps without its last hyphen
    after: str  # what parts it from the next line


def boxes_of(paragraphs: Iterable[Sequence[WrittenLine]]) -> WordBoxes:
    """For the text in which a blank line parts these paragraphs."""
    edges: list[int] = []
    boxes: list[Box] = []
    pages: list[int] = []
    turns: list[int] = []
    origin = 0  # of the paragraph
    for paragraph in paragraphs:
        own: list[int] = []
        start = 0
        for line, page, kept, after in paragraph:
            end = start
            for index, (space, word) in enumerate(zip(line.spaces, line.words, strict=True)):
                if space or not index:
                    own += end + len(space), 0
                    boxes.append(word.box)
                    turns.append(word.turn)
                else:
                    boxes[-1] = around(boxes[-1], word.box)
                own[-1] = end = end + len(space) + len(word.text)
            own[-1] = start + len(kept)
            pages += [page] * (len(boxes) - len(pages))
            start += len(kept) + len(after)
        raw = "".join(line.kept + line.after for line in paragraph)
        if (frozen := normalize("NFC", raw)) != raw:
            own = list(chain.from_iterable(map(OffsetMap(raw).range, own[::2], own[1::2])))
        edges += [origin + edge for edge in own]
        origin += len(frozen) + len("\n\n")
    ranges = np.array(edges, np.int64).reshape(-1, 2)
    # An accent at a line's start may have joined the letter before it.
    ranges[1:, 0] = np.maximum(ranges[1:, 0], ranges[:-1, 1])
    is_written = ranges[:, 0] < ranges[:, 1]
    return WordBoxes(
        ranges=ranges[is_written],
        pages=np.array(pages, np.int64)[is_written],
        boxes=np.fromiter(chain.from_iterable(boxes), np.float32).reshape(-1, 4)[is_written],
        turns=np.array(turns, np.uint8)[is_written],
    )
