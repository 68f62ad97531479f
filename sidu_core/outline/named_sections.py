"""Find the passages that lie in sections with given titles, such as DETERMINATION."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from sidu_core.outline.outline import outline_of
from sidu_core.text.ranges import Flags, Ranges, as_ranges, touched
from sidu_core.text.structure import Structure

OUTSIDE_ITS_SECTIONS = -20.0  # what a passage elsewhere loses, in logits
# A short line without a closing mark, perhaps after a number or Markdown's hashes.
_HEADING_LINE = re.compile(
    r"^[^\S\n]*(?:#+ |(?:[\dIVX]+|[A-Z])[.)] |[\d.]+ )?(?P<title>\w[^\n]{0,60}?\w):?[^\S\n]*$", re.M
)


def in_named_sections(text: str, passages: Ranges, names: Sequence[str]) -> Flags:
    """All passages count if the text has no such section, or if no name is given.

    A classifier is given a bare text, so this reads no headings that a file has marked.
    """
    wanted = [name.casefold() for name in names]
    if not wanted:
        return np.ones(len(passages), bool)
    outline = outline_of(text, Structure())
    holders = map(outline.section_at, passages[:, 0].tolist())
    titles = (" | ".join(x.title for x in one.lineage).casefold() if one else "" for one in holders)
    is_named = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, wanted))})(?!\w)")
    found = np.array([is_named.search(title) is not None for title in titles], bool)
    if not found.any():
        found = touched(passages, as_ranges(_below_lines(text, wanted)))
    return found if found.any() else ~found


def _below_lines(text: str, wanted: Sequence[str]) -> Iterator[tuple[int, int]]:
    """For headings that the outline does not know: from such a line to the next that is like it."""
    lines = [line for line in _HEADING_LINE.finditer(text) if line["title"][0].isupper()]
    for line, end in zip(lines, [*(x.start() for x in lines[1:]), len(text)], strict=False):
        if line["title"].casefold() in wanted:
            yield line.start(), end
