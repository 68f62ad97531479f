"""What every reader produces: documents with frozen text and spans that fit it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

from annotations.people import Author
from annotations.projects import Evidence, LabelSpec
from sidu_core.text.files import Warn

UNNAMED_AUTHOR = Author("Imported")
_EXAMPLES = 3


@dataclass(frozen=True)
class SpanRecord:
    start: int
    end: int
    label: str
    author: Author
    note: str = ""
    saw_heatmap: bool | None = None
    saved_at: datetime | None = None


@dataclass(frozen=True)
class DocumentRecord:
    origin: str  # file and line, for messages
    name: str
    text: str
    split: str | None = None
    labels: dict[Author, list[str]] = field(default_factory=dict)
    spans: list[SpanRecord] = field(default_factory=list)
    scheme: tuple[LabelSpec, ...] = ()  # labels that the source declares, used or not
    extra: dict[str, Any] = field(default_factory=dict)
    evidence: Evidence | None = None  # what kind the source says that it holds


class Remarks:
    """What was skipped or adjusted, counted by kind, so that nothing happens silently."""

    def __init__(self) -> None:
        self._places: dict[str, list[str]] = defaultdict(list)

    def add(self, what: str, where: str) -> None:
        self._places[what].append(where)

    def about_file(self, name: object) -> Warn:
        return lambda what: self.add(f"Files that are {what}", str(name))

    def lines(self) -> list[str]:
        lines = []
        for what, places in self._places.items():
            distinct = list(dict.fromkeys(places))
            more = ", …" if len(distinct) > _EXAMPLES else ""
            lines.append(f"{what}: {len(places):,} ({', '.join(distinct[:_EXAMPLES])}{more})")
        return lines


class Source(Protocol):
    def __call__(self, remarks: Remarks, /) -> Iterator[DocumentRecord]: ...
