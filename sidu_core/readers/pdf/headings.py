"""Find a PDF's headings: by its bookmarks, or else by how they are set."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sidu_core.readers.blocks import Block
from sidu_core.readers.pdf.lines import Line

_LONGEST = 200
_DEEPEST = 4
_NUMBERED = re.compile(r"(?:\d{1,2}|[A-Z])((?:\.\d{1,3})+)\.?\s")
_WORDY = re.compile(r"[^\W\d_]{3}")


class Bookmark(NamedTuple):
    page: int
    level: int
    title: str


def mark_headings(
    blocks: Sequence[tuple[Block, Sequence[Line]]], bookmarks: Sequence[Bookmark], body_size: float
) -> None:
    short = [(block, lines) for block, lines in blocks if len(block.text) <= _LONGEST]
    by_page = defaultdict(list)
    for block, _ in short:
        by_page[block.pages[0].page].append(block)
    found = [(_target(mark, by_page[mark.page]), mark.level) for mark in bookmarks]
    if 2 * sum(block is not None for block, _ in found) > len(bookmarks) > 1:
        for target, level in found:
            if target:
                target.level = level
        return
    looks = [(x, look) for x, lines in short if (look := _look(x.text, lines, body_size))]
    ranks = sorted({look for _, look in looks}, reverse=True)
    section_level = 0
    for block, look in looks:
        block.level = min(ranks.index(look) + 1, _DEEPEST)
        if numbered := _NUMBERED.match(block.text):
            block.level = max(block.level, section_level + numbered[1].count("."))
        else:
            section_level = block.level


def _target(mark: Bookmark, blocks: Sequence[Block]) -> Block | None:
    """The page may number a heading that the bookmark does not, or the other way round."""
    title = _letters(mark.title)
    return next((x for x in blocks if title and _letters(x.text) == title and not x.level), None)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))


def _look(text: str, lines: Sequence[Line], body_size: float) -> tuple[int, bool] | None:
    if (
        "\t" in text
        or text.endswith((".", ",", ";"))
        or text[0].islower()
        or not _WORDY.search(text)
    ):
        return None
    size, is_bold = lines[0].size, all(line.is_bold for line in lines)
    is_set_apart = size > 1.15 * body_size or (is_bold and size > 0.85 * body_size)
    return (round(size), is_bold) if is_set_apart else None
