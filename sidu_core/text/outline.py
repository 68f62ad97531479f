"""A text's outline: the headings that its file marked, and the numbered sections that it shows."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sidu_core.text.structure import Heading

_LONGEST_TITLE = 100
_LONGEST_CITED = 70
_NEIGHBOURS = 3
_WELL_MARKED = 5  # headings
_TOP = 1500  # characters
_WORDS = {
    1: "Part|Teil|Book|Buch|Title|Titel|Annex|Appendix|Schedule|Exhibit|Anhang|Anlage",
    2: "Chapter|Kapitel",
    3: "Abschnitt",
    4: r"Article|Artikel|Art\.",
    5: r"Section|Sec\.|Clause|§",
}
_NAMED = "|".join(f"(?P<rank{rank}>{words}|{words.upper()})" for rank, words in _WORDS.items())
_OPENING = re.compile(
    r"^[^\S\n]*(?P<title>"
    rf"(?:(?:{_NAMED})[^\S\n]*(?P<own>\d{{1,4}}[a-z]?(?:[.-]\d{{1,4}})*|[IVXL]+|[A-Z])\b"
    r"|(?P<number>(?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,3}){0,5})(?=\.?[^\S\n]))"
    r"[.:]?(?P<rest>(?:[^\S\n][^\n]*)?))$",
    re.M,
)
_STARTS_A_TITLE = re.compile(r"[\s\-–—:]*[\"“„(]?[A-ZÄÖÜ]")
_GOES_ON_CITING = re.compile(
    r"\s*(?:Abs\b|Absatz|Satz|Nr\.|Nummer|[A-Z]\w*[A-Z]\b\W*$(?<![A-Z]{4}))"
)
_CONTENTS_ENTRY = re.compile(r"(?:(?:\. ?){4}|…|\t|\s{3})\s*\d{1,4}\s*$")
_FILING_NUMBER = re.compile(r"exhibit \d[\d.]\S*")
_TITLE_END = re.compile(r"(?<=\w\w\w)[.:](?=\s)")


class Section(NamedTuple):
    start: int
    level: int
    title: str


class _Numbered(NamedTuple):
    start: int
    rank: int  # of its kind: a part ranks above a chapter, and 5.3 above 5.3.2
    title: str
    number: tuple[int, ...]  # empty after a word such as Article, which needs no proof


def outline(text: str, headings: Sequence[Heading] = ()) -> list[Section]:
    marked = [Section(x.start, x.level, _shortened(text[x.start : x.end])) for x in headings]
    numbered = _without_filing_number(_in_sequence(list(_numbered(text))))
    if len(marked) >= _WELL_MARKED:  # then what has a plain number, and is not marked, is a list
        starts = {section.start for section in marked}
        numbered = [one for one in numbered if len(one.number) != 1 or one.start in starts]
    taken = {section.start: section.level for section in marked}
    uses = Counter(one.title.casefold() for one in numbered)
    sections, open_ranks = list(marked), list[tuple[int, int]]()
    for one, following in zip(numbered, [*numbered[1:], None], strict=False):
        if one.start not in taken and _is_listed(text, one, following, uses):
            continue
        while open_ranks and open_ranks[-1][0] >= one.rank:
            open_ranks.pop()
        above = bisect_right(marked, one.start, key=lambda section: section.start)
        level = open_ranks[-1][1] if open_ranks else marked[above - 1].level if above else 0
        open_ranks.append((one.rank, taken.get(one.start, level + 1)))
        if one.start not in taken:
            sections.append(Section(one.start, level + 1, one.title))
    top = min((section.level for section in sections), default=1)
    return sorted(section._replace(level=section.level - top + 1) for section in sections)


def as_cited(sections: Sequence[Section]) -> list[Section]:
    """A numbered paragraph has no title of its own, so it goes by its parent's and its number."""
    cited, parents = [], list[Section]()
    for own in sections:
        while parents and parents[-1].level >= own.level:
            parents.pop()
        title, number = own.title, _OPENING.match(own.title)
        if number and len(title) > _LONGEST_CITED:
            short = [x.title for x in parents[-1:] if _may_be_cited_above(x.title, number)]
            title = " › ".join([*short, title[: number.start("rest")]])
        cited.append(own._replace(title=title))
        parents.append(own)
    return cited


def _may_be_cited_above(parent: str, own: re.Match[str]) -> bool:
    """Where heading 21 went unrecognised, 21.4 follows heading 20, and is still no part of it."""
    above, number = _OPENING.match(parent), own["number"] or ""
    stem = (above["number"] or (above["rank4"] and above["own"]) or "") if above else ""
    is_foreign = stem[:1].isdigit() and "." in number and not number.startswith(f"{stem}.")
    return len(parent) <= _LONGEST_CITED and not is_foreign


def section_at(sections: Sequence[Section], offset: int) -> str:
    index = bisect_right(sections, offset, key=lambda section: section.start)
    return sections[index - 1].title if index else ""


def _numbered(text: str) -> Iterator[_Numbered]:
    for match in _OPENING.finditer(text):
        rest, before = match["rest"].rstrip(), text[max(0, match.start() - 80) : match.start()]
        if _CONTENTS_ENTRY.search(rest[-30:]) or _wraps_on(before):
            continue
        if rest and (not _STARTS_A_TITLE.match(rest) or _GOES_ON_CITING.match(rest)):
            continue
        title = _shortened(match["title"][: -len(match["rest"]) or None] + _run_in(rest))
        if match["own"]:
            rank = next(rank for rank in _WORDS if match[f"rank{rank}"])
            yield _Numbered(match.start("title"), rank, title, ())
        elif "." in match["number"] or _is_a_title(rest):
            parts = match["number"].split(".")
            number = tuple(int(x) if x.isdigit() else 100 + ord(x) for x in parts)
            yield _Numbered(match.start("title"), len(_WORDS) + len(number), title, number)


def _wraps_on(before: str) -> bool:
    """A hard-wrapped sentence may bring `§ 4` or `2.5` to the start of a line."""
    line = before.removesuffix("\n").rpartition("\n")[2].rstrip()
    return len(line) > 40 and line[-1] not in '.:;!?)"”' and line.split()[-1].islower()


def _run_in(rest: str) -> str:
    """A heading may have its paragraph on the same line."""
    return _TITLE_END.split(rest[: 2 * _LONGEST_TITLE], maxsplit=1)[0]


def _is_a_title(rest: str) -> bool:
    """A plain number opens far more list items than sections."""
    title = _run_in(rest).strip()
    words = [word for word in title.split() if len(word) > 3]
    if (
        not 0 < len(title) < 60
        or "\t" in title
        or re.search(r"(?:[,;]| und| oder| and| or)$", title)
    ):
        return False
    is_run_in = len(title) < len(rest.strip()) - 1
    is_title_case = bool(words) and all(word[0].isupper() for word in words)
    return is_title_case or (not is_run_in and (title.isupper() or title[-1] not in ".:"))


def _in_sequence(found: list[_Numbered]) -> list[_Numbered]:
    """A bare number counts if one nearby comes just before or after it."""
    bare = [one for one in found if one.number]
    proven = set()
    for index, one in enumerate(bare):
        for later in bare[index + 1 : index + 1 + _NEIGHBOURS]:
            if _follows(one.number, later.number):
                proven |= {one.start, later.start}
    return [one for one in found if not one.number or one.start in proven]


def _without_filing_number(found: list[_Numbered]) -> list[_Numbered]:
    """`Exhibit 10.28` at the top, and on later pages, names the whole text and no part of it."""
    own = found and found[0].start < _TOP and _FILING_NUMBER.match(found[0].title.casefold())
    return [x for x in found if not own or x.title.casefold().split()[:2] != own[0].split()]


def _follows(earlier: tuple[int, ...], later: tuple[int, ...]) -> bool:
    """5.3.2 is followed by 5.3.2.1, 5.3.3, 5.4 or 6, and by 6.1 if 6 has no title."""
    for depth in range(len(earlier) + 1):
        step = (*earlier[:depth], (*earlier, 0)[depth] + 1)
        if later[: len(step)] == step and set(later[len(step) :]) <= {1}:
            return True
    return False


def _is_listed(text: str, one: _Numbered, following: _Numbered | None, uses: Counter[str]) -> bool:
    """In a table of contents or a plain list, the next entry comes where a section's text would."""
    is_repeated = uses[one.title.casefold()] > 1
    uses[one.title.casefold()] -= 1
    if following is None or following.start - one.start > 2 * _LONGEST_TITLE:
        return False
    has_no_text = "\n" not in text[one.start : following.start].strip()
    is_item = len(one.number) == 1 and following.rank == one.rank
    is_bare = " ".join(text[one.start : following.start].split()).rstrip(".") == one.title
    return has_no_text and (is_repeated or (is_item and is_bare))


def _shortened(title: str) -> str:
    title = " ".join(title[: 3 * _LONGEST_TITLE].split())
    if len(title) <= _LONGEST_TITLE:
        return title
    return f"{title[:_LONGEST_TITLE].rsplit(' ', 1)[0]} …"
