"""A court's decision: paragraphs that are numbered throughout, whatever headings lie between."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from sidu_core.outline.headings import Unnumbered, headings_above
from sidu_core.outline.markers import Marker, Position
from sidu_core.outline.numbering import Digits, Kind
from sidu_core.outline.sections import Opening, Section, build_tree
from sidu_core.outline.sequence import Move, Step, best_sequence

_PARTIES = re.compile(
    r"\b(?:applicant|appellant|claimant|respondent|plaintiff|defendant|petitioner|veteran"
    r"|Kläger|Beklagte|Beschwerdeführer|Angeklagte)",
    re.I,
)
_PARTIES_EVERY = 1200  # characters, at least, in a decision
_FEWEST_PARAGRAPHS = 3
_LOWEST_HEADING = 99


def paragraphs_of(text: str, markers: Sequence[Marker]) -> list[Step]:
    """Those numbered `[32]`, or else `32.` if the text speaks of a case's parties throughout."""
    bracketed = _longest_series(markers, "[]")
    if _count(bracketed) >= _FEWEST_PARAGRAPHS and _is_body(bracketed, text):
        return bracketed
    if len(_PARTIES.findall(text)) * _PARTIES_EVERY < len(text):
        return []
    if sum(one.word in ("Article", "Section", "§") and one.is_titled for one in markers) > 9:
        return []  # a law, or rules of procedure
    dotted = _longest_series([one for one in markers if not _is_heading(one)], ".")
    return dotted if _count(dotted) >= _FEWEST_PARAGRAPHS else []


def _count(steps: list[Step]) -> int:
    return sum(step.reading is not None for step in steps)


def _is_body(steps: list[Step], text: str) -> bool:
    """A list of references is numbered in the same way, but takes up little of the text."""
    return steps[-1].marker.start - steps[0].marker.start > len(text) / 3


def _is_heading(marker: Marker) -> bool:
    return marker.marked_level is not None or (marker.title is not None and marker.title.is_clear)


def _longest_series(markers: Sequence[Marker], punctuation: str) -> list[Step]:
    """Runs within a paragraph are lists or quotations, and are left out."""
    alike = [
        replace(one, title=None)
        for one in markers
        if one.position.value >= Position.WRAPPED_LINE.value
        and all(
            style == (Kind.UNNAMED, Digits.ARABIC, punctuation) and len(number.parts) == 1
            for style, number in one.readings
        )
    ]
    steps = [step for step in best_sequence(alike) if len(step.runs) <= 1]
    first = next((index for index, step in enumerate(steps) if step.reading), len(steps))
    return steps[first:]


def build_decision(
    text: str, paragraphs: list[Step], markers: Sequence[Marker], headings: list[Unnumbered]
) -> list[Opening]:
    starts = {step.marker.start for step in paragraphs if step.reading}
    numbered = [
        one
        for one in markers
        if one.start not in starts and _is_heading(one) and one.position is Position.NEW_BLOCK
    ]
    leading = _leading_to(text, starts, [*numbered, *headings])
    steps = best_sequence([one for one in numbered if one.start in leading or one.marked_level])
    taken = {step.marker.start for step in steps} | {heading.start for heading in headings}
    lowest = [one for one in headings_above(text, starts) if one.start not in taken]
    # Capitals rank above numbered headings, and those above headings in plain type.
    levelled = [one._replace(marked_level=one.marked_level or 1) for one in headings]
    levelled += [one._replace(marked_level=_LOWEST_HEADING) for one in lowest]
    return _with_paragraphs(
        build_tree(text, [_ranked(step) for step in steps], levelled), paragraphs
    )


def _ranked(step: Step) -> Step:
    level = step.marker.marked_level or 1 + len(step.runs)
    return step._replace(marker=replace(step.marker, marked_level=level))


def _leading_to(text: str, starts: set[int], headings: list[Marker | Unnumbered]) -> set[int]:
    """The headings that lead to a paragraph of the court's own, unlike those that it quotes."""
    leading = set(starts)
    for heading in sorted(headings, key=lambda one: -one.start):
        end = heading.heading_end if isinstance(heading, Marker) else heading.end
        rest = text[end : end + 20]
        if end + len(rest) - len(rest.lstrip(".: \t\n\xa0")) in leading:
            leading.add(heading.start)
    return leading


def _with_paragraphs(headings: list[Opening], paragraphs: list[Step]) -> list[Opening]:
    openings, starts = list(headings), [start for start, _ in headings]
    last: Section | None = None
    for step in paragraphs:
        marker = step.marker
        if step.move is Move.SIGNS:
            openings.append((marker.start, None))
            continue
        index = bisect_right(starts, marker.start)
        section = Section(marker.start, marker.end, "", headings[index - 1][1] if index else None)
        section.marker, section.reading, section.is_paragraph = marker, step.reading, True
        if last and step.move is Move.CONTINUES:
            last.successor, section.missing_before = section, step.missing
        openings.append((marker.start, last := section))
    return sorted(openings, key=lambda opening: opening[0])
