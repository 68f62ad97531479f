"""Build the tree of sections from the chosen numbering and the headings without a number."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from sidu_core.outline.headings import Unnumbered
from sidu_core.outline.markers import Marker
from sidu_core.outline.numbering import Kind, Reading, Style
from sidu_core.outline.sequence import Move, Step


@dataclass(eq=False)
class Series:
    """The sections whose numbers follow each other."""

    style: Style
    depth: int  # among the runs that were open
    members: list[Section] = field(default_factory=list)


@dataclass(eq=False)
class Section:
    start: int
    heading_end: int
    title: str
    parent: Section | None
    marked_level: int | None = None
    # These are None for a heading without a number.
    marker: Marker | None = None
    reading: Reading | None = None
    series: Series | None = None
    missing_before: int = 0
    successor: Section | None = None  # in its series
    is_paragraph: bool = False  # of a decision

    @property
    def lineage(self) -> list[Section]:
        """From the outermost section down to this one."""
        return [*(self.parent.lineage if self.parent else ()), self]

    @property
    def parts(self) -> tuple[int, ...]:
        return self.reading.number.parts if self.reading else ()

    @property
    def kind(self) -> Kind:
        return self.reading.style.kind if self.reading else Kind.UNNAMED


Opening = tuple[int, Section | None]  # None where a signature ends every section


def build_tree(text: str, steps: Sequence[Step], headings: Sequence[Unnumbered]) -> list[Opening]:
    builder = _Builder(text)
    starts = [step.marker.start for step in steps]
    events: list[Step | Unnumbered] = [*steps, *headings]
    for event in sorted(events, key=lambda x: x.marker.start if isinstance(x, Step) else x.start):
        if isinstance(event, Step):
            builder.add_step(event)
        else:
            index = bisect_right(starts, event.start)
            builder.add_heading(event, steps[index] if index < len(steps) else None)
    return builder.openings


class _Builder:
    def __init__(self, text: str) -> None:
        self.openings: list[Opening] = []
        self._text = text
        self._open: list[Section] = []
        self._series: list[Series] = []

    def add_step(self, step: Step) -> None:
        marker = step.marker
        if step.move is Move.SIGNS:
            self._open.clear()
            self.openings.append((marker.start, None))
            return
        series = self._series_of(step)
        self._close_for(step, series)
        is_bracketed = step.runs[-1].style.punctuation in ("()", ")")
        own = marker.title if marker.title and (marker.title.is_clear or not is_bracketed) else None
        title, heading_end = (own.text, own.end) if own else ("", marker.end)
        section = Section(marker.start, heading_end, title, self._parent())
        section.marked_level, section.marker = marker.marked_level, marker
        section.reading, section.series, section.missing_before = step.reading, series, step.missing
        if series.members:
            series.members[-1].successor = section
        series.members.append(section)
        self._begin(section)

    def add_heading(self, heading: Unnumbered, following: Step | None) -> None:
        if self._open and heading.start < self._open[-1].heading_end:
            return  # it is that section's title
        staying, is_above_next = _depth_that_goes_on(following), False
        if following and self._is_blank(heading.end, following.marker.start):
            staying, is_above_next = staying - _is_top_level(following), True
        numbered = [one for one in self._open if one.series and one.series.depth <= staying]
        if heading.marked_level is None and numbered and not is_above_next:
            return  # capitals within a numbered section are stress, or a page's header
        while self._open and self._is_ended_by(heading, self._open[-1], staying):
            self._open.pop()
        section = Section(heading.start, heading.end, heading.title, self._parent())
        section.marked_level = heading.marked_level
        self._begin(section)

    def _is_ended_by(self, heading: Unnumbered, last: Section, staying: int) -> bool:
        if heading.marked_level:
            marked = [one.marked_level for one in self._open if one.marked_level]
            is_outranked = bool(marked) and marked[-1] >= heading.marked_level
            is_going_on = last.series and last.series.depth <= staying and not last.marked_level
            return is_outranked or not (last.marked_level or is_going_on or last.kind == Kind.ANNEX)
        if last.marked_level or last.kind == Kind.ANNEX:
            return False
        return last.series is None or last.series.depth > staying

    def _series_of(self, step: Step) -> Series:
        depth, style = len(step.runs) - 1, step.runs[-1].style
        if step.move is Move.OPENS:
            self._series.append(Series(style, depth))
            return self._series[-1]
        if step.move is Move.CONTINUES:
            return next(one for one in reversed(self._series) if one.depth == depth)
        earlier = (one for one in reversed(self._series) if one.style == style)
        series = next(earlier, None) or Series(style, depth)
        series.depth = depth
        self._series.append(series)
        return series

    def _close_for(self, step: Step, series: Series) -> None:
        parts, level = step.runs[-1].number.parts, step.marker.marked_level
        for index, one in enumerate(self._open):
            if one.series is series:
                is_ended = len(one.parts) >= len(parts) or one.parts != parts[: len(one.parts)]
            elif one.series:
                is_ended = one.series.depth >= series.depth
            elif one.marked_level:
                is_ended = level is not None and one.marked_level >= level
            else:
                is_ended = self._ends_capitals(index, step, series)
            if is_ended:
                del self._open[index:]
                return

    def _ends_capitals(self, index: int, step: Step, series: Series) -> bool:
        """A heading in capitals holds the run that starts right below it, and plain lists."""
        heading, marker = self._open[index], step.marker
        if self._is_blank(heading.heading_end, marker.start):
            return False
        if index + 1 == len(self._open):
            return bool(marker.marked_level or marker.is_titled or marker.word)
        held = self._open[index + 1].series
        return held is not series and series.depth <= (held.depth if held else 0)

    def _is_blank(self, start: int, end: int) -> bool:
        return not self._text[start:end].strip(".: \n")

    def _parent(self) -> Section | None:
        return self._open[-1] if self._open else None

    def _begin(self, section: Section) -> None:
        self._open.append(section)
        self.openings.append((section.start, section))


def _depth_that_goes_on(following: Step | None) -> int:
    """The deepest run that the next marker still lies in; -1 if there is none."""
    if following is None or following.move is Move.SIGNS:
        return -1
    return len(following.runs) - (1 if following.move is Move.CONTINUES else 2)


def _is_top_level(step: Step) -> bool:
    return step.move is Move.CONTINUES and len(step.runs[-1].number.parts) == 1
