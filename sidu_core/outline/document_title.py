"""Find a document's own title: the one that its file declares, or the one at its top."""

import re

from sidu_core.outline.titles import is_title_case, tidied
from sidu_core.text.structure import Structure

TITLE_REACH = 2500  # characters from the start
_LONGEST = 300
_LONG_LINE = 80
_JOINING = {"and", "&", "to", "of", "for"}
_KINDS = (
    "Agreement|Contract|Amendment|Addendum|Licen[cs]e|Lease|Memorandum of Understanding|Deed"
    "|Terms and Conditions|Terms of (?:Use|Service)|Policy|Specification|Judgment|Statement"
    r"|\w*(?:vertrag|vereinbarung|bedingungen|ordnung)"
)
_NAMES_A_KIND = re.compile(rf"\b(?:{_KINDS})\b", re.I)
_ENDS_WITH_A_KIND = re.compile(rf".*\b(?:{_KINDS})\b(?: No\.? ?\d+)?", re.I)
_LAW = re.compile(
    r"^(?:(?:COMMISSION|COUNCIL) )?(?:REGULATION|DIRECTIVE) \(?E[UCG]\)?.*\n+of .*\n+on .*", re.M
)
_PIECES = re.compile(r"\n| {4,}|\t")
_START_OF_THE_TEXT = re.compile(r"\b(?:This|THIS)\b|\b(?i:(?:by and )?between|dated)\b")
_FILING = re.compile(
    r"^.*\b(?:exhibit|ex-)\s*\d[\w.()-]*|^\W*(?:\d+|(?:execution|conformed) (?:copy|version))\b",
    re.I,
)
_NO_TITLE = re.compile(
    r"confidential (?:treatment|portion|information)|omitted|redact|\bthis\b|\bdated\b|\*\*"
    r"|^source:|\bpursuant\b|\bherein|\bwhereas\b|\b(?:agreement|contract) (?:no\b|number|#)"
    r"|\bentire agreement\b",
    re.I,
)
_SELF_NAMING = re.compile(
    rf"\b(?:This|THIS) +(?P<title>(?:(?:[A-Z][\w&/,-]*|and|&|of|to) +){{1,8}}?(?i:{_KINDS}))\b"
    r"(?! [A-Z][a-z]| AGREEMENT)"
)


def title_of(text: str, structure: Structure) -> str:
    """Empty where no title is evident."""
    top = text[:TITLE_REACH]
    return (
        structure.title
        or _only_top_heading(top, structure)
        or _line_at_the_top(top)
        or _own_name(top)
    )


def _only_top_heading(text: str, structure: Structure) -> str:
    if structure.pages or not structure.headings:  # a PDF's largest type is often a letterhead
        return ""
    first, *others = structure.headings
    is_above_all = all(other.level > first.level for other in others)
    is_at_the_top = not text[: first.start].strip()
    return (
        tidied(text[first.start : first.end])[:_LONGEST] if is_above_all and is_at_the_top else ""
    )


def _line_at_the_top(top: str) -> str:
    if law := _LAW.search(top):
        return tidied(law[0])
    pieces = list(filter(str.strip, _PIECES.split(top)))
    lines = [tidied(_FILING.sub("", _START_OF_THE_TEXT.split(piece)[0])) for piece in pieces]
    usable = [
        "",
        *(x if is_title_case(f"{x} X") and not _NO_TITLE.search(x) else "" for x in lines),
        "",
    ]
    for piece, above, line, below in zip(pieces, usable, usable[1:], usable[2:], strict=False):
        if _NAMES_A_KIND.search(line):
            return _whole(above, line, below)
        if _SELF_NAMING.search(piece):
            break
    return ""


def _whole(above: str, line: str, below: str) -> str:
    """A title may be broken over two lines."""
    words = line.lower().split()
    ends_below = words[-1] != "agreement" and below.lower().endswith("agreement")
    if ends_below or (below and words[-1] in _JOINING):
        line = f"{line} {below}"
    elif above.isupper() and (len(words) == 1 or {above.lower().split()[-1], words[0]} & _JOINING):
        line = f"{above} {line}"
    named = _ENDS_WITH_A_KIND.match(line)
    return named[0] if named and len(line) > _LONG_LINE else line


def _own_name(top: str) -> str:
    """As in `This Supply Agreement is made…`."""
    named = _SELF_NAMING.search(top)
    return tidied(named["title"]) if named else ""
