"""Put another tool's spans on the right words, however it counts characters."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias
from unicodedata import normalize

from annotations.exchange.records import Remarks, SpanRecord
from annotations.spans.operations import MAX_NOTE_LENGTH
from sidu_core.errors import SiduError
from sidu_core.text.freezing import OffsetMap, freeze

Unit: TypeAlias = Literal["code-points", "utf-16"]
Claim: TypeAlias = tuple[SpanRecord, str | None]  # with the words that it says it covers
_Place: TypeAlias = tuple[int, int]

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_ACCENTED = re.compile(r"\w[\u0300-\u036f]+")
_SPANS_THAT_PROVE = 3
UNIT_TITLES: dict[Unit, str] = {"code-points": "code points", "utf-16": "UTF-16 units"}


@dataclass(frozen=True)
class _Counting:
    unit: Unit
    line_end: int | None = None  # how much one counts, if not as it is written
    shift: int = 0
    about: str = ""
    is_composed: bool = False

    def __str__(self) -> str:
        line_ends = f", with a line end as {self.line_end}" if self.line_end else ""
        return f"{UNIT_TITLES[self.unit]}{line_ends}{self.about}"


class Ruler:
    """Converts between a counting's offsets and a text's code points."""

    def __init__(
        self, text: str, unit: Unit, line_end: int | None = None, is_composed: bool = False
    ) -> None:
        odd = [(x.start(), 1, 2) for x in _ASTRAL.finditer(text)] if unit == "utf-16" else []
        if line_end:
            ends = re.finditer(r"\r\n|\n", text)
            odd += [(x.start(), len(x[0]), line_end) for x in ends if len(x[0]) != line_end]
        if is_composed:
            accented = ((x, len(normalize("NFC", x[0]))) for x in _ACCENTED.finditer(text))
            odd += [(x.start(), len(x[0]), width) for x, width in accented if width != len(x[0])]
        self._points, self._units, self._inside, gained = [0], [0], set[int](), 0
        for start, length, width in sorted(odd):
            self._inside.update(range(start + gained + 1, start + gained + width))
            gained += width - length
            self._points.append(start + length)
            self._units.append(start + length + gained)

    def to_point(self, offset: int) -> int:
        """-1 in the middle of a character."""
        index = max(0, bisect_right(self._units, offset) - 1)
        return -1 if offset in self._inside else self._points[index] + offset - self._units[index]

    def to_units(self, point: int) -> int:
        index = bisect_left(self._points, point + 1) - 1
        return self._units[index] + point - self._points[index]


@dataclass(frozen=True)
class Placer:
    """The format's own unit holds, unless the spans show that the file counts otherwise."""

    unit: Unit
    remarks: Remarks
    forced: Unit | None = None

    def place(
        self, raw: str, claims: Sequence[Claim], origin: str, lines: Sequence[int] = ()
    ) -> tuple[str, list[SpanRecord]]:
        text = freeze(raw)
        if not claims:
            return text, []
        offsets, spans = OffsetMap(raw), []
        for (span, quote), place in zip(
            claims, self._places(raw, claims, origin, lines), strict=True
        ):
            start, end = offsets.range(*place)
            if len(span.note) > MAX_NOTE_LENGTH:
                raise SiduError(f"a note is longer than {MAX_NOTE_LENGTH:,} characters")
            if not text[start:end].strip():
                self.remarks.add("Empty spans skipped", origin)
                continue
            if quote is None and any(_cuts_a_word(raw, edge) for edge in place):
                self.remarks.add("Spans that start or end inside a word", origin)
            spans.append(replace(span, start=start, end=end))
        return text, spans

    def _places(
        self, raw: str, claims: Sequence[Claim], origin: str, lines: Sequence[int]
    ) -> list[_Place]:
        usual = _Counting(self.forced or self.unit)
        places = _under(usual, raw, claims)
        fault = _first_fault(raw, claims, places, lines)
        edges = (
            x for (_, quote), own in zip(claims, places, strict=True) if not quote for x in own
        )
        if not fault and (self.forced or not any(_cuts_a_word(raw, edge) for edge in edges)):
            return places
        is_quoted = all(quote for _, quote in claims)
        is_provable = is_quoted or len(set(places)) >= _SPANS_THAT_PROVE
        fitting: dict[tuple[_Place, ...], _Counting] = {}
        for counting in _others(raw, usual, bool(self.forced), is_provable):
            own = _under(counting, raw, claims)
            if not _first_fault(raw, claims, own, ()) and _are_tidy(raw, claims, own):
                fitting.setdefault(tuple(own), counting)
        if len(fitting) == 1 or (fitting and is_quoted):
            found, counting = next(iter(fitting.items()))
            what = (
                f"Records read as counting {counting}, since only then do their spans cover words"
            )
            self.remarks.add(what, origin)
            return list(found)
        if fault:
            raise SiduError(fault)
        return places


def _others(
    raw: str, usual: _Counting, is_unit_fixed: bool, is_provable: bool
) -> Iterator[_Counting]:
    """What the text itself suggests; and what it does not, only if chance could not fit that."""
    units: list[Unit] = [usual.unit] if is_unit_fixed else [usual.unit, "code-points", "utf-16"]
    for unit in dict.fromkeys(units):
        yield from (_Counting(unit), _Counting(unit, 1))
        yield _Counting(unit, about=", with accents composed", is_composed=True)
        if padding := len(raw) - len(raw.lstrip()):
            yield _Counting(unit, None, padding, " from the first visible character")
        if is_provable:
            yield from (_Counting(unit, 2), _Counting(unit, None, -1, " from 1"))


def _under(counting: _Counting, raw: str, claims: Sequence[Claim]) -> list[_Place]:
    point = Ruler(raw, counting.unit, counting.line_end, counting.is_composed).to_point
    return [(point(x.start + counting.shift), point(x.end + counting.shift)) for x, _ in claims]


def _first_fault(
    raw: str, claims: Sequence[Claim], places: Sequence[_Place], lines: Sequence[int]
) -> str | None:
    for index, ((span, quote), (start, end)) in enumerate(zip(claims, places, strict=True)):
        named = f"the span {span.start} to {span.end}" + (
            f" on line {lines[index]}" if lines else ""
        )
        if not 0 <= start <= end <= len(raw):
            return f"{named} does not fit a text of {len(raw):,} characters"
        if quote is not None and squeezed(quote) != squeezed(raw[start:end]):
            return f"{named} covers {raw[start:end][:40]!r}, not its quote {quote[:40]!r}"
    return None


def squeezed(text: str) -> str:
    # Label Studio writes a line end in a quote as a backslash and an n.
    return re.sub(r"\s|\\[nr]", "", text)


def _are_tidy(raw: str, claims: Sequence[Claim], places: Sequence[_Place]) -> bool:
    """A quote is proof enough. Without one, people mark whole words."""
    return all(
        quote is not None
        or not (
            _cuts_a_word(raw, start) or _cuts_a_word(raw, end) or raw[start : start + 1].isspace()
        )
        for (_, quote), (start, end) in zip(claims, places, strict=True)
    )


def _cuts_a_word(text: str, offset: int) -> bool:
    around = text[max(0, offset - 1) : offset + 1]
    # Only in scripts with case, since others may not put spaces between words.
    return len(around) == 2 and all(x.isdigit() or x.lower() != x.upper() for x in around)
