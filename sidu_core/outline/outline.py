"""A document's outline, and the citation of any place in it."""

from bisect import bisect_right
from functools import lru_cache
from textwrap import shorten
from typing import NamedTuple

from sidu_core.outline.contents import split_off_contents
from sidu_core.outline.decisions import build_decision, paragraphs_of
from sidu_core.outline.extents import is_item, sure_stretches
from sidu_core.outline.headings import Unnumbered, headings_in_capitals, marked_headings
from sidu_core.outline.markers import find_markers, is_within
from sidu_core.outline.numbering import Kind
from sidu_core.outline.sections import Section, build_tree
from sidu_core.outline.sequence import best_sequence
from sidu_core.outline.titles import tidied
from sidu_core.outline.wording import Wording
from sidu_core.text.structure import Structure

_LONGEST_ENTRY = 100


class Entry(NamedTuple):
    """A line of the outline."""

    start: int
    level: int
    title: str


class Stretch(NamedTuple):
    start: int
    citation: str
    entry: int | None  # the index of the innermost entry that holds it


class Outline:
    def __init__(self, text: str, structure: Structure) -> None:
        self._text, self._structure = text, structure
        marked = marked_headings(text, structure)
        markers, self.contents = split_off_contents(text, find_markers(text, marked))
        headings = [Unnumbered(a, b, tidied(text[a:b]), level) for a, b, level in marked]
        if not marked:
            headings = [
                x for x in headings_in_capitals(text) if not is_within(self.contents, x.start)
            ]
        if paragraphs := paragraphs_of(text, markers):
            openings = build_decision(text, paragraphs, markers, headings)
        else:
            openings = build_tree(text, best_sequence(markers), headings)
        self.sections = [section for _, section in openings if section]
        self._listed = [section for section in self.sections if _is_listed(section)]
        self._stretches = sure_stretches(text, openings, markers)
        self._wording = Wording(text, self.sections)

    def entries(self) -> list[Entry]:
        """The headings and the numbered sections, without lists and a decision's paragraphs."""
        listed = set(self._listed)
        return [
            Entry(one.start, sum(x in listed for x in one.lineage), self._line(one))
            for one in self._listed
        ]

    def section_at(self, offset: int) -> Section | None:
        """The innermost one that surely holds this place."""
        index = bisect_right(self._stretches, offset, key=lambda stretch: stretch[0])
        return self._stretches[index - 1][1] if index else None

    def citation(self, start: int, end: int) -> str:
        """Of a passage. It is empty where the place is not sure."""
        return self._wording.between(self.section_at(start), self.section_at(max(start, end - 1)))

    def citation_and_page(self, start: int, end: int) -> str:
        parts = [self.citation(start, end), self._structure.cite(start, end)]
        return " · ".join(filter(None, parts))

    def stretches(self) -> list[Stretch]:
        """The whole text, in pieces that each have one citation."""
        entries = {section: index for index, section in enumerate(self._listed)}
        found = []
        for start, section in self._stretches:
            holders = [entries[x] for x in (section.lineage if section else ()) if x in entries]
            found.append(Stretch(start, self._wording.of(section), max(holders, default=None)))
        return found

    def _line(self, section: Section) -> str:
        if section.marker is None:
            line = section.title
        elif section.title:
            line = " ".join(
                self._text[section.start : section.heading_end].replace("*", "").split()
            )
        else:  # the number, and the first words if they are on its line
            line = self._text[section.start : section.start + 3 * _LONGEST_ENTRY].partition("\n")[0]
        return shorten(line, _LONGEST_ENTRY, placeholder=" …")


def _is_listed(section: Section) -> bool:
    if section.is_paragraph or is_item(section):
        return False
    if section.marked_level or not section.reading or section.kind < Kind.UNNAMED:
        return True
    is_bracketed = section.reading.style.punctuation in ("()", ")")
    return bool(section.title) or (len(section.parts) <= 2 and not is_bracketed)


@lru_cache(maxsize=4)
def outline_of(text: str, structure: Structure) -> Outline:
    return Outline(text, structure)
