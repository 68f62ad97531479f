"""Find the headings that have no number: those that the file marks, and those set in capitals."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sidu_core.outline.contents import POINTS_TO_A_PAGE
from sidu_core.outline.titles import LONGEST_TITLE, is_title_case, tidied
from sidu_core.text.structure import Heading, Structure

_CAPITALS = r"[A-ZÄÖÜ][A-ZÄÖÜ'’/&,;: \xa0()-]{2,80}[A-ZÄÖÜ)]"
_ON_ITS_LINE = re.compile(rf"^[^\S\n]*(?P<title>{_CAPITALS})[.:]?[^\S\n]*$", re.M)
_RUN_IN = re.compile(
    rf"(?:^[^\S\n]*|(?<=[a-z]\.)[^\S\n]+)(?P<title>{_CAPITALS})"
    r"(?:[.:][^\S\n]+|[^\S\n]+(?=(?:The|This|In|If|Each|All|Any|Neither|No)\s))(?=[A-Z\"“].{40})",
    re.M,
)
_SHORT_LINE = re.compile(r"^[^\S\n]*(?P<title>[A-ZÄÖÜ][^\n]{2,100}?)[^\S\n]*$", re.M)
_NO_HEADING = re.compile(
    r"\b(?:INC|LLC|LTD|LIMITED|CORP|CORPORATION|GMBH|PLC|WHEREAS|THEREFORE|WITNESS|BETWEEN|X{3,}"
    r"|CONFIDENTIAL TREATMENT|(?:EXECUTION|CONFORMED) (?:COPY|VERSION)|ATTN|ATTENTION|CONTENTS)\b"
    r"|^(?:AND|BY|EFFECTIVE AS OF.*|DATED .*|(?:\w )+\w|CONFIDENTIAL|NOTE|DATED?|NAME|TITLE)$"
)
_CAPTION = re.compile(r"(?:Figure|Table|Abbildung|Tabelle) \d")
_WORD = re.compile(r"[^\W\d_]{3}")
_BODY_TEXT = re.compile(r"[a-zäöü]{2} +[a-zäöü]{2}")
_MOST_REPEATS = 2  # more is a running header
_FEWEST_RUN_IN = 3
_MOST_WORDS_OF_A_SENTENCE = 8


class Unnumbered(NamedTuple):
    start: int
    end: int
    title: str
    marked_level: int | None = None


def marked_headings(text: str, structure: Structure) -> list[Heading]:
    """A PDF's marks come from its type, which contents lines, captions and stressed prose share."""
    return [
        heading
        for heading in structure.headings
        if not POINTS_TO_A_PAGE.search(title := text[heading.start : heading.end])
        and not (structure.pages and _is_prose(title.strip()))
    ]


def _is_prose(title: str) -> bool:
    is_sentence = title.endswith(".") and len(title.split()) > _MOST_WORDS_OF_A_SENTENCE
    is_lead_in = title.endswith((":", ",", ";")) and not is_title_case(title[:-1])
    is_formula = not _WORD.search(title) or "=" in title
    return (
        is_sentence
        or is_lead_in
        or is_formula
        or title[:1].islower()
        or len(title) > LONGEST_TITLE
        or _CAPTION.match(title) is not None
    )


def headings_in_capitals(text: str) -> list[Unnumbered]:
    alone = [one for one in _matches(_ON_ITS_LINE, text) if _has_text_below(text, one)]
    run_in = list(_matches(_RUN_IN, text))
    found = sorted([*alone, *(run_in if len(run_in) >= _FEWEST_RUN_IN else ())])
    uses = Counter(one.title for one in found)
    return [
        one
        for one in found
        if uses[one.title] <= _MOST_REPEATS
        and is_title_case(one.title)
        and not _NO_HEADING.search(one.title)
    ]


def _has_text_below(text: str, heading: Unnumbered) -> bool:
    """Directly, or below one more heading. A cover page and a signature have none."""
    lines = [line for line in text[heading.end : heading.end + 600].split("\n")[1:] if line.strip()]
    is_cut_off = bool(lines) and lines[0].lstrip()[:1].islower()
    return not is_cut_off and any(len(x) > 25 and _BODY_TEXT.search(x) for x in lines[:3])


def headings_above(text: str, paragraph_starts: set[int]) -> list[Unnumbered]:
    """In a decision, a short line just above a numbered paragraph is a heading in any type."""
    found = []
    for line in _matches(_SHORT_LINE, text):
        above = text[max(0, line.start - 200) : line.start].rstrip().rpartition("\n")[2]
        is_apart = above.isupper() or re.search(r"[.?!\"”)]\d{0,3}$", above)
        is_finished = re.search(r"[.,;:\"”]\d{0,3}$", text[line.start : line.end])
        below = line.end + len(rest := text[line.end : line.end + 20]) - len(rest.lstrip())
        if below in paragraph_starts and is_apart and not is_finished:
            found.append(line)
    return found


def _matches(pattern: re.Pattern[str], text: str) -> Iterator[Unnumbered]:
    for match in pattern.finditer(text):
        yield Unnumbered(*match.span("title"), tidied(match["title"]))
