"""Where sentences start: by sentencex, corrected for citations, numbered sections and layout."""

import re
from collections import Counter

import sentencex

_COMMON_WORDS = {
    "en": ("the", "and", "of", "is", "to", "that", "with", "for", "not"),
    "de": ("der", "die", "das", "und", "ist", "nicht", "mit", "für", "von"),
}
# Both languages' rules apply at once, since one quotes the other.
_NEVER_LAST = (
    r"Abb|Abs|Abschn|Anh|Anl|Anm|Aufl|Az|Bd|Bek|Beschl|BGBl|ABl|Bsp|bspw|Buchst|bzgl|bzw|ca|einschl"
    r"|evtl|ggf|Hrsg|inkl|insb|Kap|Nrn?|Pkt|Rn|Rz|sog|Unterabs|Urt|[Vv]gl|Ziff|zzgl|Dr|Prof|[Cc]f"
    r"|Civ|Crim|Evid|Mrs?|Ms|Sched|Supp|vs?|e\.g|i\.e|(?:Civ|Crim)\. P"
    r"|z\. ?B|d\. ?h|u\. ?a|i\. ?V\. ?m|i\. ?d\. ?R|i\. ?S\. ?[dv]"
)
# These are words as well ("a work of art."), so they count only before a number.
_BEFORE_NUMBER = (
    r"[Aa]rts?|Alt|ch|cl|Fig|gem|max|min|Nos?|(?:[Ss]ub)?[Pp]aras?|pp?|[Ss]|ss|subs|[Ss]ecs?|Stat"
    r"|Tab|[Vv]ol"
)
_ORDINAL = r"(?:[Dd](?:er|ie|as|em|en|es)|[AaIi]m|[Vv]om|[Zz]u[mr]) \d{1,2}"
_GOES_ON = re.compile(
    rf"(?<![\w.])(?:(?:{_NEVER_LAST})\.|{_ORDINAL}\.(?=\s+[A-ZÄÖÜ])"
    rf"|(?:{_BEFORE_NUMBER})\.(?=\s*(?:[\d§]|(?:[IVX]{{2,}}|[VX])\b)))"
    # An item's number belongs to the text that follows it.
    r"|^[ \t]*(?:\d{1,3}(?:\.\d{1,3})*|[A-Za-z]|[IVX]+)\.[ \t]+",
    re.M,
)
_SECTION = r"\d{1,3}(?:\.\d{1,3})+\.?[ \t]+"
_ALSO_ENDS = re.compile(
    r"[.!?][ \"'”’)\]]*\n"  # a line that ends like a sentence, whatever the next one's case
    r"|(?<=\w )[.!?] (?=\w)"  # tokenized text, where a full stop stands alone
    r"|[:;,][ \t]*\n(?=[ \t]*\d{1,3}(?:\.\d{1,3})*\.[ \t])"
    rf"|^{_SECTION}(?:[^\n.]{{0,40}} )?[A-ZÄÖÜ]\w+[ \t]*\n(?=[ \t]*[A-ZÄÖÜ\d])",  # a heading
    re.M,
)
# A blank line, or a line that opens a heading or a list item, or the end of a heading.
_LAYOUT = re.compile(
    r"\n\s*\n|\n(?=[ \t]*(?:#+|[-*•]|\(?(?:\d\w?|[a-z]{1,2})\))[ \t])|^#+ .*$", re.M
)
_SPACE = re.compile(r"\s*")


def sentence_breaks(text: str) -> list[int]:
    """Offsets, in no order, at or just before which a sentence starts."""
    found = sentencex.get_sentence_boundaries(_language(text), text)
    likely = [sentence["start_index"] for sentence in found]
    likely += [match.end() for match in _ALSO_ENDS.finditer(text)]
    mistaken = {_next_visible(text, match.end()) for match in _GOES_ON.finditer(text)}
    certain = [0, *(match.end() for match in _LAYOUT.finditer(text))]
    return certain + [place for place in likely if _next_visible(text, place) not in mistaken]


def _next_visible(text: str, place: int) -> int:
    spaces = _SPACE.match(text, place)
    return spaces.end() if spaces else place


def _language(text: str) -> str:
    counts = Counter(text[:20_000].lower().split())
    return max(_COMMON_WORDS, key=lambda code: sum(counts[w] for w in _COMMON_WORDS[code]))
