"""Join two lines, deciding from the document's own words what a hyphen between them means."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import regex

from sidu_core.text.segments import UNSPACED_SCRIPTS

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN = re.compile(r"([^\W\d_]{1,40})[-‐]$")
_FIRST_WORD = re.compile(r"[^\W\d_]+")
_RUNS_ON = regex.compile(rf"(?:\S[-‐–—/@]|[{UNSPACED_SCRIPTS}，。])$")
# As in "Ein- und Ausbau" and "short- or long-term".
_LEFT_HANGING = re.compile(r"(?:und|oder|bzw|sowie)\b|(?:and|or|to) \w+-")
_ALWAYS_HYPHENATED = {"self", "well", "non", "third", "cross", "half", "quasi", "long", "short"}
_TAIL = 42


class LineJoiner:
    def __init__(self, lines: Sequence[str]) -> None:
        self._known: Counter[str] = Counter()
        for word, uses in Counter(_WORD.findall("\n".join(lines).casefold())).items():
            parts = word.split("-")
            self._known.update(dict.fromkeys([*parts, *map("-".join, pairwise(parts))], uses))
        votes = [self._evidence(*x) for pair in pairwise(lines) if (x := _broken_word(*pair))]
        # Word does not hyphenate unless asked to, so there each hyphen belongs to its word.
        self._hyphens_are_real = sum(votes) > 0 and 4 * votes.count(-1) < votes.count(1)

    def glue(self, line: str, following: str) -> tuple[str, str]:
        """The first line as it is kept, and what comes between the two."""
        if (broken := _broken_word(line, following)) is None:
            return line, "" if _RUNS_ON.search(line[-2:]) else " "
        start, end = broken
        if evidence := self._evidence(start, end):
            return line[:-1] if evidence < 0 else line, ""
        if _LEFT_HANGING.match(following):
            return line, " "
        is_compound = (
            self._hyphens_are_real
            or len(start) == 1
            or ((end[0].isupper() or start.isupper()) and not (start + end).isupper())
            or start.casefold() in _ALWAYS_HYPHENATED
            or (start.islower() and line[: -len(start) - 1].endswith("-"))
        )
        return line if is_compound else line[:-1], ""

    def _evidence(self, start: str, end: str) -> int:
        """1 if the document writes it with a hyphen elsewhere, -1 if without, and else 0."""
        hyphenated, solid = (self._known[f"{start}{x}{end}".casefold()] for x in ("-", ""))
        return (hyphenated > solid) - (hyphenated < solid)


def _broken_word(line: str, following: str) -> tuple[str, str] | None:
    if not line.endswith(("-", "‐")):
        return None
    start, end = _BROKEN.search(line[-_TAIL:]), _FIRST_WORD.match(following)
    return (start[1], end[0]) if start and end else None
