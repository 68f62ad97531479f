"""A text's structure: where its pages and headings lie, and notes on how its file was read."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sidu_core.text.freezing import OffsetMap


class PageStart(NamedTuple):
    """A page may start twice: its footnotes wait for the end of a paragraph that runs on."""

    start: int
    page: int


class Heading(NamedTuple):
    start: int
    end: int
    level: int


class Removed(NamedTuple):
    """Words of the file that are no part of its text, such as a running head."""

    page: int | None  # None in a file without pages
    kind: str
    text: str

    def __str__(self) -> str:
        where = f"Page {self.page}, {self.kind}" if self.page else self.kind.capitalize()
        return f"{where}: {' '.join(self.text.split())}"


@dataclass(frozen=True)
class Structure:
    pages: tuple[PageStart, ...] = ()
    headings: tuple[Heading, ...] = ()
    notes: tuple[str, ...] = ()  # on how it was read
    title: str = ""  # as the file itself declares it
    removed: tuple[Removed, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.pages or self.headings or self.notes or self.title or self.removed)

    @classmethod
    def from_json(cls, stored: dict[str, Any] | None) -> "Structure":
        stored = stored or {}
        return cls(
            pages=tuple(map(PageStart._make, stored.get("pages", ()))),
            headings=tuple(map(Heading._make, stored.get("headings", ()))),
            notes=tuple(stored.get("notes", ())),
            title=stored.get("title", ""),
            removed=tuple(map(Removed._make, stored.get("removed", ()))),
        )

    def as_json(self) -> dict[str, Any] | None:
        return dict(vars(self)) if self else None

    def frozen(self, offsets: OffsetMap) -> "Structure":
        """From offsets into raw text to those into its frozen form."""
        pages = (PageStart(offsets.range(start, start)[0], page) for start, page in self.pages)
        headings = (Heading(*offsets.range(start, end), x) for start, end, x in self.headings)
        return replace(self, pages=tuple(pages), headings=tuple(headings))

    def pages_of(self, start: int, end: int) -> tuple[int, int] | None:
        """The first and the last page of a range."""
        first = max(0, bisect_right(self.pages, start, key=lambda one: one.start) - 1)
        stop = bisect_left(self.pages, end, key=lambda one: one.start)
        pages = [one.page for one in self.pages[first : max(stop, first + 1)]]
        return (min(pages), max(pages)) if pages else None

    def cite(self, start: int, end: int) -> str:
        if (pages := self.pages_of(start, end)) is None:
            return ""
        return f"page {pages[0]}" if pages[0] == pages[1] else f"pages {pages[0]}–{pages[1]}"
