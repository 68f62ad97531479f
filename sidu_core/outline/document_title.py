"""Find a document's own title: the one that its file declares, or the one at its top."""

import re

from sidu_core.outline.titles import is_title_case, tidied
from sidu_core.text.structure import Structure

TITLE_REACH = 2500  # characters from the start
_LONGEST = 300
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
    r"|^source:|\bpursuant\b|\bherein|\bwhereas\b",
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
    above = ""
    for piece in filter(str.strip, _PIECES.split(top)):
        line = tidied(_FILING.sub("", _START_OF_THE_TEXT.split(piece)[0]))
        if _NAMES_A_KIND.search(line) and is_title_case(line) and not _NO_TITLE.search(line):
            is_cut = len(line.split()) == 1 or line.split()[0].lower() in ("and", "&", "to")
            whole = f"{above} {line}".strip() if is_cut and above.isupper() else line
            named = _ENDS_WITH_A_KIND.match(whole)
            return named[0] if named and len(whole) > 80 else whole
        if _SELF_NAMING.search(piece):
            break
        above = line if not _NO_TITLE.search(line) else ""
    return ""


def _own_name(top: str) -> str:
    """As in `This Supply Agreement is made…`."""
    named = _SELF_NAMING.search(top)
    return tidied(named["title"]) if named else ""
