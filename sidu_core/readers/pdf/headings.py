"""Find a PDF's headings, by its bookmarks or else by how they are set, and its printed title.

Citations rest on these marks, so a line stays unmarked when in doubt.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from sidu_core.readers.blocks import Block
from sidu_core.readers.pdf.lines import MARKER, Line, commonest_size, distance

_LONGEST = 200
_MOST_LINES = 4
_DEEPEST = 4
_CELLS_NEARBY = 6  # blocks
_WIDEST_GAP_OF_CELLS = 8  # in multiples of the font size
_BLOCKS_BEFORE_A_TITLE = 8
_LINES_OF_PROSE = 3  # from which a page has a size of its own
_LABEL = (
    r"(?i:part|teil|chapter|kapitel|section|abschnitt|article|artikel|clause|annex|appendix"
    r"|schedule|exhibit|anhang|anlage|§+)\s*(?:\d+[a-z]?|[IVXL]+|[A-Z])\b"
)
_NUMBERED = re.compile(
    rf"(?:{_LABEL}|\d{{1,2}}|[A-Z](?=\.)|[IVX]+(?=\.))((?:\.\d{{1,3}})*)\.?(?:\s|$)"
)
_WORDY = re.compile(r"[^\W\d_]{3}|§")
_NO_HEADING = re.compile(
    r"(?:\. ?){4}|…\s*\d+$|_{4}"  # a line of the contents, or a blank to fill in
    r"|^(?i:figure|fig\.|table|abbildung|abb\.|bild|tabelle|tab\.)\s*[A-Z]?\.?\d"  # a caption
    r"|^[^(]*=|^\([^)]*\)$|^\[.*\]$|@|://"
    r"|^(?:\d{1,2}\.? )?[^\W\d]+\.? (?:\d{1,2}, )?(?:19|20)\d\d$"  # a date
    r"|[a-zäöüß]{3}[.!?] +[A-ZÄÖÜ].* [a-z]+ "  # more than one sentence
    r"|^[•▪◦●○■□➢✓‣]|[,;]$|\b(?:the|of|and|or|der|die|das|und|oder)$"
)
_FOOTNOTE_MARK = "⁰¹²³⁴⁵⁶⁷⁸⁹*"


class Bookmark(NamedTuple):
    page: int
    level: int
    title: str


class Look(NamedTuple):
    size: int
    is_bold: bool


@dataclass(frozen=True, eq=False)
class Typeset:
    block: Block
    lines: Sequence[Line]
    is_scanned: bool

    @property
    def page(self) -> int:
        return self.block.pages[0].page

    @cached_property
    def size(self) -> float:
        return min(line.size for line in self.lines)

    @cached_property
    def look(self) -> Look:
        return Look(round(self.size), all(line.is_bold for line in self.lines))

    @cached_property
    def number(self) -> re.Match[str] | None:
        return _NUMBERED.match(self.block.text)

    @cached_property
    def is_prose(self) -> bool:
        is_sentence = self.block.text.rstrip(_FOOTNOTE_MARK).endswith(".") and not self.is_short
        return self.lines[0].is_prose and (is_sentence or len(self.block.text) > _LONGEST)

    @property
    def is_short(self) -> bool:
        return len(self.block.text.split()) <= 6

    @cached_property
    def is_typewritten(self) -> bool:
        return all(word.is_typewritten for line in self.lines for word in line.words)

    def reads_like_a_heading(self) -> bool:
        text = self.block.text.rstrip(_FOOTNOTE_MARK)
        if len(text) > _LONGEST or len(self.lines) > _MOST_LINES or not _WORDY.search(text):
            return False
        title = text[self.number.end() :].lstrip() if self.number else text
        if text[0].islower() or "\t" in title or _NO_HEADING.search(text):
            return False
        if text.endswith("."):
            return self.is_short and bool(self.number) and (title.istitle() or title.isupper())
        if text.endswith(":"):
            return text.isupper() or len(title.split()) <= 3
        return True

    def is_near(self, other: "Typeset") -> bool:
        return distance(self.lines[0], other.lines[0]) < _WIDEST_GAP_OF_CELLS * self.size

    def stands_beside(self, other: "Typeset") -> bool:
        pairs = ((own, its) for own in self.lines for its in other.lines)
        return self.page == other.page and any(
            own.top < its.bottom and its.top < own.bottom for own, its in pairs
        )


def mark_headings(
    blocks: Sequence[Typeset], bookmarks: Sequence[Bookmark], body_size: float
) -> None:
    by_type = _set_apart(blocks, body_size)
    _mark_title(blocks, by_type, body_size)
    if not _mark_by_bookmarks(blocks, bookmarks):
        _mark_levels(_heading_something(blocks, by_type, body_size))


def _mark_by_bookmarks(blocks: Sequence[Typeset], bookmarks: Sequence[Bookmark]) -> bool:
    """Only if most of them lead to a line with their title."""
    by_page = defaultdict(list)
    for one in (one for one in blocks if len(one.block.text) <= _LONGEST):
        by_page[one.page].append(one)
    found = [(_taken(mark, by_page[mark.page]), mark.level) for mark in bookmarks]
    if not 2 * sum(one is not None for one, _ in found) > len(bookmarks) > 1:
        return False
    for heading, level in found:
        if heading:
            heading.block.level = level
    return True


def _taken(mark: Bookmark, blocks: list[Typeset]) -> Typeset | None:
    """The page may number a heading that the bookmark does not, or the other way round."""
    titles = _spellings(mark.title)
    fitting = [one for one in blocks if titles & _spellings(one.block.text)]
    if best := max(fitting, key=lambda one: one.look, default=None):
        blocks.remove(best)
    return best


def _spellings(title: str) -> set[str]:
    number = _NUMBERED.match(title) or re.match(r"[A-Z] ", title)
    forms = (title, title[number.end() :] if number else "")
    return {"".join(filter(str.isalpha, form.casefold())) for form in forms} - {""}


def _set_apart(blocks: Sequence[Typeset], body_size: float) -> set[Typeset]:
    """Blocks that read like headings, in a type that stands out from the text around them."""
    prose = [one for one in blocks if one.is_prose]
    by_page: dict[int, list[Line]] = defaultdict(list)
    for one in prose:
        by_page[one.page] += one.lines
    sizes = {x: commonest_size(own) for x, own in by_page.items() if len(own) >= _LINES_OF_PROSE}
    is_typescript = 2 * sum(one.is_typewritten for one in prose) > len(prose)

    def stands_out(one: Typeset) -> bool:
        local = sizes.get(one.page, body_size)
        if one.is_scanned:  # OCR tells no bold type, and sizes only roughly
            return one.page in sizes and one.size > 1.3 * local
        is_bold = one.look.is_bold and one.size > 0.85 * min(local, body_size)
        return is_bold or one.size > 1.15 * max(local, body_size)

    found = [
        one
        for place, one in enumerate(blocks)
        if stands_out(one) and one.reads_like_a_heading() and not _is_a_cell(blocks, place)
        if is_typescript or not one.is_typewritten
    ]
    # A type in which more paragraphs than headings are set is a type for text.
    balance = Counter(one.look for one in found)
    balance.subtract(one.look for one in prose)
    return {one for one in found if balance[one.look] > 0 or (one.number and one.look.is_bold)}


def _is_a_cell(blocks: Sequence[Typeset], place: int) -> bool:
    """A heading has its line to itself, unless the page has columns."""
    one = blocks[place]
    if one.number or MARKER.fullmatch(one.lines[0].words[0].text):
        return any(map(one.stands_beside, blocks[place + 1 : place + 2]))
    nearby = (
        *blocks[max(0, place - _CELLS_NEARBY) : place],
        *blocks[place + 1 : place + 1 + _CELLS_NEARBY],
    )
    return one.lines[0].edge is not None or any(
        one.stands_beside(other) for other in nearby if other.is_short and one.is_near(other)
    )


def _heading_something(
    blocks: Sequence[Typeset], found: set[Typeset], body_size: float
) -> list[Typeset]:
    """Without lines like those of a cover, after which comes a greater heading or nothing."""
    kept: list[Typeset] = []
    following: Typeset | None = None  # the next heading, unless text comes first
    has_text = False
    for one in reversed(blocks):
        if one not in found:
            is_displayed = one.is_short and (one.look.is_bold or one.size > 1.15 * body_size)
            has_text, following = True, following if is_displayed else None
        elif one.number or (has_text and not (following and following.look > one.look)):
            kept.append(following := one)
    return kept[::-1]


def _mark_levels(headings: Sequence[Typeset]) -> None:
    ranks = sorted({one.look for one in headings}, reverse=True)
    section_level = 0  # of the 5 to which a 5.1 belongs
    for one in headings:
        level = min(ranks.index(one.look) + 1, _DEEPEST)
        if one.number and (depth := one.number[1].count(".")):
            level = section_level + depth if section_level else max(level, depth)
        elif one.number:
            section_level = level
        one.block.level = level


def _mark_title(blocks: Sequence[Typeset], found: set[Typeset], body_size: float) -> None:
    """The opening lines in the document's largest type, if no other heading has that type."""
    opening = [one for one in blocks[:_BLOCKS_BEFORE_A_TITLE] if one.page == blocks[0].page]
    first = max(opening, key=lambda one: one.look.size)
    title = list(takewhile(lambda one: one.look == first.look, blocks[blocks.index(first) :]))
    is_alone = all(one.look.size < first.look.size for one in found.difference(title))
    is_large = first.size >= 1.3 * body_size and len(title) <= _MOST_LINES
    if is_alone and is_large and first in found and not first.number:
        for one in title:
            one.block.is_title = True
