"""Decide how far each section surely reaches. Beyond that, only its parent is cited, or nothing."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sidu_core.outline.markers import Marker
from sidu_core.outline.numbering import Digits, Kind, missing_between, parting_depth
from sidu_core.outline.sections import Opening, Section

_PARAGRAPH_END = re.compile(r"\n\s*\n|(?<=[.;])[^\S\n]*\n")
_SENTENCE_END = re.compile(r"(?<=\w\w[.;])\s+(?=[A-Z])|\n\s*\n")
_SHORTEST_SECTIONS = 150  # characters on average; a run of shorter ones is a list
_CLEAR_MARKER = 1.0  # evidence
_REACH_OF_CAPITALS = 4000  # characters; further on, a heading of another look may have come


def is_item(section: Section) -> bool:
    """An entry of a list. Unlike a section, it does not hold the paragraphs that follow it."""
    if not section.reading or not section.series or section.marked_level:
        return False
    if section.kind != Kind.UNNAMED or len(section.parts) > 1:
        return False
    style, members = section.reading.style, section.series.members
    holders = [one for one in section.lineage[:-1] if one.reading]
    if holders and holders[-1].marker and holders[-1].marker.word == "§":
        return style[1:] != (Digits.ARABIC, "()")  # which is an Absatz
    if any(len(one.parts) > 1 for one in members):
        return False
    mean_length = (members[-1].start - members[0].start) / max(1, len(members) - 1)
    if 2 * sum(bool(one.title) for one in members) > len(members):
        return all(b.start - a.heading_end < 4 for a, b in pairwise(members)) and len(members) > 1
    is_outermost = all(one.kind < Kind.ARTICLE for one in holders)
    return not (is_outermost and style.digits == Digits.ARABIC and mean_length > _SHORTEST_SECTIONS)


def sure_stretches(text: str, openings: list[Opening], markers: Sequence[Marker]) -> list[Opening]:
    """Where each stretch of the text starts, and the innermost section that surely holds it."""
    taken = {start for start, _ in openings}
    passed_over = [one for one in markers if one.readings and one.start not in taken]
    doubts = [
        doubt
        for (_, section), (end, _) in pairwise([*openings, (len(text), None)])
        if section
        for doubt in _doubts(text, section, end, passed_over)
    ]
    return _applied(openings, doubts)


_Doubt = tuple[int, int, Section]  # from where to where a section, and all within it, is unsure


def _doubts(text: str, section: Section, end: int, passed_over: list[Marker]) -> Iterator[_Doubt]:
    """`end` is where the next section starts, be it within this one."""
    if not section.reading:
        if not section.marked_level and end > section.start + _REACH_OF_CAPITALS:
            yield _paragraph_end(text, section.start + _REACH_OF_CAPITALS), end, section
        return
    first = bisect_left(passed_over, section.heading_end, key=lambda one: one.start)
    stop = bisect_left(passed_over, end, key=lambda one: one.start)
    for marker in passed_over[first:stop]:
        for holder in section.lineage:
            if _may_end(marker, holder):
                yield marker.start, holder.successor.start if holder.successor else end, holder
        if misfit := _contradicted_by(marker, section):
            yield marker.start, _next_section(section, end), misfit
    after = section.successor
    if after and after.missing_before and not after.marked_level and section.kind != Kind.ANNEX:
        yield _paragraph_end(text, section.heading_end), after.start, _ended_by_gap(section, after)
    if _may_be_quoted(outermost := section.lineage[0], section):
        yield _paragraph_end(text, section.heading_end), end, outermost
    yield from _after_last_items(text, section, end)


def _may_be_quoted(section: Section, inner: Section) -> bool:
    """A `§ 7` without a § 6 or a § 8 may be another text's, so it holds only what is numbered."""
    is_alone = section.series is not None and len(section.series.members) == 1
    is_late = section.missing_before > 0 and section.kind in (Kind.ARTICLE, Kind.SECTION)
    return is_alone and is_late and not any(one.marked_level for one in inner.lineage)


def _may_end(marker: Marker, section: Section) -> bool:
    """Whether a marker that was passed over has the number that the section's run lacks."""
    after = section.successor
    if not section.reading or (after and not after.missing_before):
        return False
    return any(
        style == section.reading.style and missing_between(section.reading.number, number) == 0
        for style, number in marker.readings
        if len(number.parts) <= len(section.parts)
    )


def _contradicted_by(marker: Marker, section: Section) -> Section | None:
    """A clear `7.7` that fits no run still ends section 8.3, and section 8 too."""
    style, number = marker.readings[0]
    is_a_sections = len(number.parts) > 1 or style.kind in (Kind.ARTICLE, Kind.SECTION)
    if not is_a_sections or marker.evidence < _CLEAR_MARKER or section.is_paragraph:
        return None
    for one in section.lineage:
        is_rival = one.reading and one.kind >= Kind.ARTICLE and not one.marked_level
        if is_rival and one.parts != number.parts[: len(one.parts)]:
            return one
    return None


def _next_section(section: Section, end: int) -> int:
    """Where the next section starts, of those that are not an entry of an open list."""
    successors = [x.successor.start for x in section.lineage if x.successor and not is_item(x)]
    return min((start for start in successors if start >= end), default=end)


def _ended_by_gap(section: Section, after: Section) -> Section:
    """Between 5.3.2 and 5.5, the text may be in 5.4. It is surely in 5, but not in 5.3."""
    if not section.reading or not after.reading:
        return section
    shared = parting_depth(section.reading.number, after.reading.number)
    within = (x for x in section.lineage if x.series is section.series and len(x.parts) > shared)
    return next(within, section) if section.series else section


def _after_last_items(text: str, section: Section, end: int) -> Iterator[_Doubt]:
    """What follows a list's last entry belongs to whatever holds the list."""
    closing = None
    for one in reversed(section.lineage):
        if one.successor or not is_item(one):
            break
        closing = one
    if closing and section.marker:
        is_inline = "\n" not in text[max(0, section.start - 12) : section.start]
        pattern = _SENTENCE_END if is_inline else _PARAGRAPH_END
        found = pattern.search(text, section.heading_end + 3, end)
        if found and text[found.end() : end].strip():
            yield found.end(), end, closing


def _paragraph_end(text: str, place: int) -> int:
    """Of the first paragraph with text after `place`, which may be the end of a title."""
    found = _PARAGRAPH_END.search(text, place + 20)
    return found.end() if found else len(text)


def _stands_alone(section: Section) -> bool:
    """`6.4` says where it is, even if the section around its run is in doubt."""
    return section.parent is None or section.parent.series is not section.series


def _applied(openings: list[Opening], doubts: list[_Doubt]) -> list[Opening]:
    stretches: list[Opening] = []
    owners = dict(openings)
    waiting = sorted((x for x in doubts if x[0] < x[1]), key=lambda doubt: -doubt[0])
    active: list[_Doubt] = []
    owner = None
    for place in sorted({*owners, *(start for start, _, _ in waiting)}):
        owner = sure = owners.get(place, owner)
        while waiting and waiting[-1][0] <= place:
            active.append(waiting.pop())
        active = [doubt for doubt in active if doubt[1] > place]
        unsure = {section for _, _, section in active}
        for section in reversed(owner.lineage if owner else []):
            if section in unsure:
                sure = section.parent
            elif len(section.parts) > 1 and _stands_alone(section):
                break
        stretches.append((place, sure))
    return stretches
