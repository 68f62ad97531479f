"""Find every number that might open a section, and weigh how much it looks like one."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import pairwise

from sidu_core.outline.numbering import (
    ENGLISH_NUMBERS,
    GERMAN_ORDINALS,
    Digits,
    Kind,
    Reading,
    Style,
    values_of,
)
from sidu_core.outline.titles import Title, tidied, title_after
from sidu_core.text.structure import Heading

_WORDS = {
    Kind.ANNEX: "Annex|Annexure|Appendix|Schedule|Exhibit|Attachment|Addendum|Anhang|Anlage",
    Kind.PART: "Part|Teil|Book|Buch|Title|Titel",
    Kind.CHAPTER: "Chapter|Kapitel",
    Kind.DIVISION: "Abschnitt",
    Kind.SUBDIVISION: "Unterabschnitt",
    Kind.ARTICLE: "Article|Artikel|Art.",
    Kind.SECTION: "Section|Sec.|Clause|§",
}
_KINDS = {word.lower(): kind for kind, words in _WORDS.items() for word in words.split("|")}
_WORD = "|".join(re.escape(form) for word in _KINDS for form in (word.title(), word.upper()))
_DECIMAL = r"(?:\d{1,3}|[A-Z](?=\.\d))(?:\.\d{1,3}){0,5}[a-zA-Z]?"
_SPELLED = "|".join(ENGLISH_NUMBERS)
_MARKER = re.compile(
    rf"(?<![^\s*.:;-])(?<![\dA-Z][.:-])(?:"
    rf"(?P<word>{_WORD})\s{{0,12}}[\"“]?"
    rf"(?P<named>\d{{1,4}}(?:[.-]\d{{1,4}}){{0,5}}[a-zA-Z]?|[A-Z](?:[.-]\d\d?){{0,3}}|[IVXL]+|(?i:{_SPELLED}))"
    r"\b[\"”]?(?!\.?\d)"
    rf"|(?P<ordinal>(?i:{'|'.join(GERMAN_ORDINALS)})(?i:e[rs]?)) (?P<after_ordinal>{_WORD})\b"
    r"|\((?P<round>\d{1,3}[a-z]?|[a-z]{1,6}|[A-Z]{1,4})\)"
    r"|\[(?P<square>\d{1,3})\]"
    r"|(?P<half>\d{1,2}|[a-z]{1,4}|[A-Z])\)"
    r"|(?P<spaced>\d\d?(?:\. \d\d?){1,3})\.?(?=\s\s)"
    rf"|(?P<dotted>{_DECIMAL}|[IVXL]{{2,6}}|[ivx]{{2,4}}|[A-Za-z])\.(?!\d)"
    rf"|(?P<bare>{_DECIMAL})(?=\s|[-–:]\s)"
    r"|(?P<lone_annex>Anhang|Anlage|ANNEX|Annex|APPENDIX|Appendix|SCHEDULE)(?=[^\S\n]*\n)"
    r")"
)
_PUNCTUATION = {
    "round": "()",
    "square": "[]",
    "half": ")",
    "dotted": ".",
    "bare": "",
    "spaced": ".",
}
_REFERS = re.compile(
    r"(?:\b(?:(?:sub-?)?(?:sections?|clauses?|paragraphs?)|articles?|exhibits?|schedules?|annex"
    r"|appendix|attachment|items?|rules?|figure|fig\.|table|nos?\.|pages?|version|absatz|abs\."
    r"|satz|nummern?|nr\.|ziffer|tabelle|buchstabe|abschnitt|anhang|anlage)|[§$#€])\s*$",
    re.I,
)
_LEADS_TO_A_REFERENCE = re.compile(
    r"\b(?:in|of|to|this|under|see|with|by|on|as|at|per|the|through|from|nach|gemäß|aus|des|der"
    r"|dem|den|im|zu|bis|IN|OF|TO|THIS|UNDER|See)\s+$"
)
_CONTINUES_A_REFERENCE = re.compile(
    r"[,;)]|\(\w{1,4}\)(?!\s+[A-Z])|\s+(?:Abs\b|Absatz|Satz|Nr\.|Nummer|OF THIS|HERE|SHALL|AND\b)"
    r"|\s+\([A-Z][^)\n]*\)(?:[,;.]|\s+[a-z])"
)
_ENDS_A_SENTENCE = re.compile(r"(?:[.!?:;][\"”’')\]*]*\d{0,2}|; (?:and|or|und|oder)|\*\*\*\]?)$")
_ENDS_WITH_A_PAGE = re.compile(r"(?:^|\s\s)(?:-\s?\d{1,3}\s?-|\d{1,3}|Page \d+(?: of \d+)?)$")
_OPENS_A_SENTENCE = re.compile(r"[\s*_:.\-–—]*(?:[A-ZÄÖÜ\"“„'‘\[]|\(\w|\d+\.\d|$)")
_END_OF_A_LINE = re.compile(r"[^\S\n]*\n")
_QUOTATION = re.compile(
    r"(?::\s*|\n\s*)(?:“[^“”]{1,6000}”|„[^„“]{1,6000}“|‘[^‘]{1,6000}?’(?=[.;]?[^\S\n]*\n))"
    r"|:\s*\"[^\"]{1,6000}\"(?=[.;]?[^\S\n]*\n)"
)
_SIGNING = re.compile(
    r"\bIN\s+WITNESS\b|\bIn\s+[Ww]itness\s+(?:[WwTt]here|of)|\bAS WITNESS\b|(?<!\S)[/\\][sS][/\\]"
    r"|^\W*(?:Done at\s|\(signed\)|(?:EXECUTED|SIGNED|Signed) (?i:as|by|for)\b|By:|Geschehen zu\s)"
    r"|^(?:FOR THESE REASONS|Der Bundesrat hat zugestimmt)",
    re.M,
)


class Position(Enum):
    """Where a marker stands, with the evidence that this gives."""

    NEW_BLOCK = 1.0
    AFTER_A_SENTENCE = 0.0
    WRAPPED_LINE = -1.5
    WITHIN_A_SENTENCE = -3.5


_CLEAR_TITLE, _LIKELY_TITLE, _MARKED = 1.5, 0.5, 9.0
_MARKED_BARE = 5.0  # too little for a lone number, such as that of `14 CFR Part 39`
_TITLED_DECIMAL = 1.5
_ODD_OPENING, _BARE = -1.5, -1.5


@dataclass(frozen=True)
class Marker:
    start: int
    end: int
    word: str  # such as "Article"; empty if the number stands alone
    written: str  # the number, without its word and punctuation
    readings: tuple[Reading, ...]  # none for a signature, which ends every section
    evidence: float
    title: Title | None = None
    position: Position = Position.NEW_BLOCK
    follows_colon: bool = False
    has_its_own_line: bool = False  # with its title
    marked_level: int | None = None  # if the file marks it as a heading

    @property
    def heading_end(self) -> int:
        return self.title.end if self.title else self.end

    @property
    def is_titled(self) -> bool:
        return self.title is not None


def find_markers(text: str, headings: Sequence[Heading]) -> list[Marker]:
    """In the text's order. A number inside a quotation belongs to another document."""
    marked = {heading.start: heading for heading in headings}
    quotations = [match.span() for match in _QUOTATION.finditer(text)]
    unquoted = (
        marker
        for marker in _numbers(text, marked)
        if marker.marked_level or not is_within(quotations, marker.start)
    )
    signatures = [Marker(*match.span(), "", "", (), 0) for match in _SIGNING.finditer(text)]
    return sorted([*_with_divisions(list(unquoted)), *signatures], key=lambda one: one.start)


def is_within(ranges: list[tuple[int, int]], place: int) -> bool:
    index = bisect_right(ranges, place, key=lambda one: one[0])
    return index > 0 and place < ranges[index - 1][1]


def _numbers(text: str, marked: dict[int, Heading]) -> Iterator[Marker]:
    previous = None
    for match in _MARKER.finditer(text):
        if not (marker := _read(match)).readings:
            continue
        if heading := marked.get(marker.start):
            previous = _as_marked(text, marker, heading)
            yield previous
        elif weighed := _weighed(text, marker, previous):
            previous = weighed
            yield weighed


def _read(match: re.Match[str]) -> Marker:
    word = match["word"] or match["after_ordinal"] or match["lone_annex"] or ""
    group = "ordinal" if match["ordinal"] else match.lastgroup or ""
    written = "" if match["lone_annex"] else match[group].replace(" ", "")
    readings = []
    for digits, number in values_of(written or "1"):
        if not word:
            style = Style(Kind.UNNAMED, digits, _PUNCTUATION[group])
        elif (kind := _KINDS[word.lower()]) == Kind.ANNEX:
            style = Style(kind, digits, word.lower())
        else:  # `Article I` may be followed by `Article 2`
            style = Style(kind, Digits.ARABIC if digits == Digits.CAPITAL_ROMAN else digits, "")
        readings.append(Reading(style, number))
    if match["ordinal"]:
        written = str(readings[0].number.parts[0]) if readings else ""
    return Marker(match.start(), match.end(), word.title(), written, tuple(readings), 0)


def _as_marked(text: str, marker: Marker, heading: Heading) -> Marker:
    title: Title | None = Title(tidied(text[marker.end : heading.end]), heading.end, is_clear=True)
    if title and not title.text:
        title = _title_of(text, marker, may_follow_below=True)
    is_bare = marker.readings[0].style.punctuation == "" and marker.written.isdigit()
    evidence = _MARKED_BARE if is_bare and not marker.word else _MARKED
    return replace(marker, evidence=evidence, title=title, marked_level=heading.level)


def _title_of(text: str, marker: Marker, *, may_follow_below: bool) -> Title | None:
    title = title_after(text, marker.end, may_follow_below=may_follow_below)
    other = title and _MARKER.match(title.text)
    is_next_marker = other and (other["word"] or other["ordinal"] or other["dotted"])
    return None if is_next_marker or (title and len(title.text) < 2) else title


def _weighed(text: str, marker: Marker, previous: Marker | None) -> Marker | None:
    """None for what is a reference or a figure beyond doubt."""
    before = text[max(0, marker.start - 120) : marker.start]
    style, number = marker.readings[0]
    position = _position(before)
    if previous and not text[previous.heading_end : marker.start].strip(" \t\xa0.:-–*"):
        position = max(position, Position.AFTER_A_SENTENCE, key=lambda one: one.value)
    is_item = not marker.word and len(number.parts) == 1 and style.punctuation != ""
    is_bare = not marker.word and len(number.parts) == 1 and not is_item
    opens_sentence = _OPENS_A_SENTENCE.match(text, marker.end) is not None
    if _is_reference(text, marker, before, position) or not _is_set_apart(text, marker):
        return None
    if not opens_sentence and not is_item and (marker.word or position.value < 0):
        return None
    is_alone = position is Position.NEW_BLOCK and not is_bare
    title = _title_of(text, marker, may_follow_below=is_alone)
    if is_bare and (not title or position.value < 0 or before.rstrip(" ")[-1:] in ("*", "•")):
        return None
    is_in_capitals = marker.written and text[marker.start : marker.end].isupper()
    if style.kind < Kind.ARTICLE and not (is_alone or is_in_capitals):
        return None
    evidence = (
        position.value + _BARE * is_bare + _ODD_OPENING * (not opens_sentence and not is_item)
    )
    if title:
        evidence += _CLEAR_TITLE if title.is_clear else _LIKELY_TITLE
        evidence += _TITLED_DECIMAL * (title.is_clear and len(number.parts) > 1)
    elif (
        marker.word
        and is_alone
        and not text[marker.end : marker.end + 20].partition("\n")[0].strip(" .:")
    ):
        evidence += _CLEAR_TITLE
    return replace(
        marker,
        evidence=evidence,
        title=title,
        position=position,
        follows_colon=before.rstrip().endswith(":"),
        has_its_own_line=bool(is_alone and title and _END_OF_A_LINE.match(text, title.end)),
    )


def _is_set_apart(text: str, marker: Marker) -> bool:
    """Not the `U.` of `U.S.`, nor the `e.` of `e.g.`."""
    after = text[marker.end : marker.end + 2]
    is_glued_to_a_word = re.match(r"[A-Z][A-Za-z]|[\"“(]", after) is not None
    return not after or after[0].isspace() or after[0] in ".:*-–—" or is_glued_to_a_word


def _is_reference(text: str, marker: Marker, before: str, position: Position) -> bool:
    last_line = before.rstrip().rpartition("\n")[2]
    is_heading_above = position is Position.NEW_BLOCK and not last_line.split(" ")[-1].islower()
    if _REFERS.search(before[-30:]) and not is_heading_above:
        return True
    if not marker.word and "." not in marker.written:
        return False
    is_led_to = _LEADS_TO_A_REFERENCE.search(before) is not None
    return (is_led_to and not is_heading_above) or bool(
        _CONTINUES_A_REFERENCE.match(text, marker.end)
    )


def _position(before: str) -> Position:
    words = (
        before.rstrip(" \t\xa0*•#").rstrip() if before.rstrip()[-3:] != "***" else before.rstrip()
    )
    gap = before[len(words) :]
    if not words or gap.count("\n") > 1:
        return Position.NEW_BLOCK
    ends_sentence = _ENDS_A_SENTENCE.search(words[-12:]) is not None
    if "\n" in gap:
        line = words.rpartition("\n")[2].strip()
        is_wrapped = len(line) > 40 and not ends_sentence and line.split()[-1].islower()
        return Position.WRAPPED_LINE if is_wrapped else Position.NEW_BLOCK
    if ends_sentence or len(gap) > 2 or _ENDS_WITH_A_PAGE.search(words[-24:]):
        return Position.AFTER_A_SENTENCE
    return Position.WITHIN_A_SENTENCE


def _with_divisions(markers: list[Marker]) -> list[Marker]:
    """In the EU's laws a "Section" holds articles, and in contracts an article holds sections."""
    alone = [one for one in markers if one.word and one.position is Position.NEW_BLOCK]
    holds = [
        (outer.readings[0].style.kind, inner.readings[0].style.kind)
        for outer, inner in pairwise(alone)
        if inner.start - outer.heading_end < 10 and outer.word != "§"
    ]
    if holds.count((Kind.SECTION, Kind.ARTICLE)) <= holds.count((Kind.ARTICLE, Kind.SECTION)):
        return markers
    return [_as_division(one) if one.word == "Section" else one for one in markers]


def _as_division(marker: Marker) -> Marker:
    readings = (x._replace(style=x.style._replace(kind=Kind.DIVISION)) for x in marker.readings)
    return replace(marker, readings=tuple(readings))
