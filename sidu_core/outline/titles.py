"""Read the title that follows a section's number, on its own line or run into the text."""

import re
from typing import NamedTuple

LONGEST_TITLE = 160
_MOST_WORDS = 16
_MOST_PLAIN_WORDS = 6  # of a run-in title that is not in title case
_WRAPPED = 50  # a longer line may be the first of a hard-wrapped paragraph

_LEADING = re.compile(r"(?:[^\S\n]|[-–—:.*_])*")
_NEXT_LINE = re.compile(r"\s*\n[\s*•]*")
_NEXT_NUMBER = (
    r"\s(?:(?:Section|SECTION|§)\s+)?(?:\d{1,2}\.\d[\d.]*|1\.|\(?[a1Ai]\)|[Aa]\.)\s+[A-Z\"“(]"
)
_RUN_IN_END = re.compile(
    rf"(?<!\bInc)(?<!\bNo)(?<!\bU\.S)(?<!\bNr)(?<!\bAbs)\s?[.:](?=\s|$|\*|[A-Z][a-z])|{_NEXT_NUMBER}"
)
_DASH_OR_GAP = re.compile(r"\s[-–—]+\s|-{2,}|\s{2,}")
_CAPITALS = re.compile(r"(?:(?:[A-ZÄÖÜ][A-ZÄÖÜ'’/&,;-]+|&)(?:[^\S\n]+|$))+")
_DEFINED_TERM = re.compile(r"[\"“„][A-ZÄÖÜ][^\"“”\n]{1,60}[\"”“]")
_VERBS = re.compile(
    r"\b(?:shall|will|may|must|is|are|was|were|has|have|means|agrees?|hereby|can|does|we|you"
    r"|ist|sind|hat|haben|wird|werden|gilt|gelten|muss|müssen|kann|können|darf|dürfen)\b",
    re.I,
)
_GOES_ON = re.compile(r"(?:[,;]|\b(?:and|or|of|the|to|und|oder|sowie))$")
_MINOR_WORDS = re.compile(
    r"\W*(?:\w{1,3}|with|from|upon|into|over|under|after|before|between|against|this|that|than"
    r"|without|within|during|regarding|etc)?\W*"
)


class Title(NamedTuple):
    text: str
    end: int
    is_clear: bool  # set apart by capitals, or by a line of its own


def title_after(text: str, place: int, *, may_follow_below: bool) -> Title | None:
    """`may_follow_below` allows a title on the next line, where the number stands alone."""
    start = _end_of(_LEADING, text, place)
    if may_follow_below and (below := _NEXT_LINE.match(text, start)):
        start = below.end()
    line = text[start : start + 2 * LONGEST_TITLE].partition("\n")[0].rstrip()
    if term := _DEFINED_TERM.match(line):
        return Title(term[0], start + term.end(), is_clear=False)
    if not line[:1].isupper():
        return None
    own = _RUN_IN_END.split(line, maxsplit=1)[0]
    if own == line and _stands_alone(text, start + len(line), line):
        return _title(own, start, is_clear=is_title_case(own) or len(own) < _WRAPPED)
    if own != line and is_title_case(own):
        return _title(own, start, is_clear=True)
    if (before_gap := _DASH_OR_GAP.split(own, maxsplit=1)[0]) != own and _opens_sentence(
        line[len(before_gap) :], before_gap
    ):
        return _title(before_gap, start, is_clear=True)
    if capitals := _leading_capitals(line):
        return _title(capitals, start, is_clear=True)
    has_text_after = len(line) > len(own) + 2 and line[len(own)] != ":"
    if has_text_after and len(own.split()) <= _MOST_PLAIN_WORDS and not _VERBS.search(own):
        return _title(own, start, is_clear=False)
    return None


def is_title_case(title: str) -> bool:
    """Capitals count too, unless they are a whole sentence, as in a disclaimer."""
    words = title.split()
    if not 0 < len(words) <= _MOST_WORDS or _GOES_ON.search(title):
        return False
    if len(words) > _MOST_PLAIN_WORDS and _VERBS.search(title):
        return False
    major = [word.lstrip('("“[*') for word in words if not _MINOR_WORDS.fullmatch(word)]
    return not any(word[:1].islower() for word in major) and not (
        title != title.upper() and any(verb.islower() for verb in _VERBS.findall(title))
    )


def _stands_alone(text: str, end: int, line: str) -> bool:
    after = text[end : end + LONGEST_TITLE]
    is_block = not after.strip() or re.match(r"[^\S\n]*\n[^\S\n]*\n", after) is not None
    if len(line) > LONGEST_TITLE or _GOES_ON.search(line) or after.lstrip()[:1].islower():
        return False
    if is_title_case(line):
        return True
    return (is_block or len(line) < _WRAPPED) and not _VERBS.search(line.partition(",")[0])


def _opens_sentence(rest: str, title: str) -> bool:
    """In justified text, a wide gap after a capitalised word is only a space."""
    opening = rest.lstrip(" \t\xa0-–—")
    is_dash = rest.lstrip()[:1] in "-–—"
    return is_title_case(title) and opening[:1].isupper() and (is_dash or "  " not in opening[:60])


def _leading_capitals(line: str) -> str:
    """`SERVICES MMI will produce` has the title `SERVICES`: the sentence needs its subject."""
    if not (capitals := _CAPITALS.match(line)):
        return ""
    words, rest = list(re.finditer(r"\S+", capitals[0])), line[capitals.end() :]
    if not rest[:1].isupper() and not rest[:1].isdigit():
        words.pop()
    title = line[: words[-1].end()] if words else ""
    is_plausible = len(title) > 3 and not _VERBS.search(title) and is_title_case(title)
    return title if is_plausible and not rest.isupper() else ""


def _title(written: str, start: int, *, is_clear: bool) -> Title:
    return Title(tidied(written), start + len(written), is_clear)


def tidied(title: str) -> str:
    return " ".join(title.replace("**", "").split()).strip(" -–—:.*_")


def _end_of(pattern: re.Pattern[str], text: str, place: int) -> int:
    match = pattern.match(text, place)
    return match.end() if match else place
