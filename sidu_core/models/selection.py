"""The readings that choose a part of the document: the two papers' ways with long texts."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sidu_core.models.features import group, slices
from sidu_core.models.settings import PARAGRAPH_READINGS, Settings
from sidu_core.text import segments
from sidu_core.text.ranges import Flags, Indices, Ranges, merge_overlapping


def select(text: str, token_ranges: Ranges, settings: Settings, capacity: int) -> Flags:
    """Which tokens are read."""
    count = len(token_ranges)
    if settings.reading not in (*PARAGRAPH_READINGS, "truncate"):
        return np.ones(count, dtype=bool)
    # Byte-level tokens that share a character are never parted.
    characters = group(token_ranges, merge_overlapping(token_ranges)[0]).edges
    if settings.reading == "truncate":
        limit = settings.max_tokens or capacity
        return np.arange(count) < (characters[characters <= limit].max() or limit)

    paragraphs = slices(group(token_ranges, segments.paragraphs(text)).edges)
    units = (segments.sentences(text), segments.words(text))
    finer = [group(token_ranges, ranges).edges for ranges in units]
    filler = _Filler([*finer, characters], settings.paragraphs)
    if settings.reading == "first-last":
        taken = _from_both_ends(filler, paragraphs, capacity)
    elif settings.reading == "last":
        taken = filler.fill(paragraphs[::-1], capacity, from_end=True)
    elif settings.reading == "random":
        # With the text in the seed, documents of equal length do not all give the same picks.
        random = np.random.default_rng([settings.seed, zlib.crc32(text.encode())])
        taken = filler.fill([paragraphs[i] for i in random.permutation(len(paragraphs))], capacity)
    else:
        taken = filler.fill(paragraphs, capacity)
    chosen = np.zeros(count, dtype=bool)
    for stretch in taken:
        chosen[stretch] = True
    return chosen


@dataclass(frozen=True)
class _Filler:
    boundaries: Sequence[Indices]  # of sentences, then of ever finer units
    most: int | None

    def fill(
        self, paragraphs: Sequence[slice], size: int, *, from_end: bool = False
    ) -> list[slice]:
        """Whole paragraphs while they fit. One that never could is cut to the room that is left."""
        taken: list[slice] = []
        room = size
        for paragraph in paragraphs[: self.most]:
            length = paragraph.stop - paragraph.start
            if length > room:
                if length > size:
                    kinds = self.boundaries[:1] if taken else self.boundaries
                    taken += _cut(paragraph, room, kinds, from_end=from_end)
                break
            taken.append(paragraph)
            room -= length
        return taken


def _cut(paragraph: slice, room: int, kinds: Sequence[Indices], *, from_end: bool) -> list[slice]:
    start, stop = paragraph.start, paragraph.stop
    for places in kinds:
        distances = stop - places if from_end else places - start
        if length := int(distances[distances <= room].max()):
            return [slice(stop - length, stop) if from_end else slice(start, start + length)]
    return []


def _from_both_ends(filler: _Filler, paragraphs: list[slice], capacity: int) -> list[slice]:
    """Each end has half the window, and what one leaves is the other's."""

    def size(taken: list[slice]) -> int:
        return sum(stretch.stop - stretch.start for stretch in taken)

    front = filler.fill(paragraphs, capacity // 2)
    reached = size(front)
    rest = [slice(max(p.start, reached), p.stop) for p in paragraphs if p.stop > reached]
    back = filler.fill(rest[::-1], capacity - reached, from_end=True)
    limit = paragraphs[-1].stop - size(back)
    before = [slice(p.start, min(p.stop, limit)) for p in paragraphs if p.start < limit]
    return max(front, filler.fill(before, capacity - size(back)), key=size) + back
