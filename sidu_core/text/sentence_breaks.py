"""Find where sentences start: by sentencex, corrected for citations, numbering and layout."""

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
    r"|Gem|entspr|approx|Messrs|Civ|Crim|Evid|Mrs?|Ms|Sched|Supp|vs?|e\.g|i\.e|(?:Civ|Crim)\. P"
    r"|z\. ?B|d\. ?h|u\. ?a|i\. ?V\. ?m|i\. ?d\. ?R|i\. ?S\. ?[dv]"
)
# These are words as well ("a work of art."), so they count only before a number.
_BEFORE_NUMBER = (
    r"[Aa]rts?|Alt|ch|cl|Fig|gem|max|min|Nos?|(?:[Ss]ub)?[Pp]aras?|pp?|[Ss]|ss|subs|[Ss]ecs?|Stat"
    r"|Tab|[Vv]ol"
)
_NUMBER = r"[\d§]|[A-Z]\.\d|(?:[IVX]{2,}|[VX]|DIN|EN|ISO)\b"
_ARTICLE = r"[Dd](?:er|ie|as|em|en|es)|[AaIi]m|[Vv]om|[Zz]u[mr]"
_ORDINAL = rf"(?:{_ARTICLE}) \d\d?(?:\. (?:und|oder|bis) \d\d?)?"
_GOES_ON = re.compile(
    rf"(?<![\w.])(?:(?:{_NEVER_LAST})\.|{_ORDINAL}\.(?=\s+[A-ZÄÖÜ])"
    rf"|(?:{_BEFORE_NUMBER})\.(?=\s*(?:{_NUMBER})))"
)
# 1.  2.3.  (a)  b)  [12]  IV.  or a bullet
_MARKER = (
    r"(?:\d{1,3}(?:\.\d{1,3})*|[A-Za-z]|[IVX]+)\.|\(?(?:\d{1,2}\w?|[a-z]{1,3})\)|\[\d{1,4}\]|[-*•]"
)
_ITEM = re.compile(rf"(?:\*\*)?(?:{_MARKER})(?:\*\*)?[^\S\n]+")
_ITEM_ON_ITS_LINE = re.compile(rf"^[^\S\n]*(?:{_ITEM.pattern})+", re.M)
_SECTION = r"\d{1,3}(?:\.\d{1,3})+\.?[ \t]+"
_ALSO_ENDS = re.compile(
    r"[.!?][ \"'”’)\]]*\n"  # a line that ends like a sentence, whatever the next one's case
    r"|(?<=\w )[.!?] (?=\w)"  # tokenized text, where a full stop stands alone
    # sentencex ends none within quotes, or before a footnote's number. Few abbreviations are long.
    r"|(?<=\w[a-zäöüß]{4})[.!?][\"”“’)]*\d{0,3}\s+(?=[\"“„(]?[A-ZÄÖÜ]|\[\d)"
    r"|(?<=[a-z]{2})\.\s+(?=(?:Th(?:e|ey|is|ere)|He|His|She|Her|It|In|At|We|When|Any|All|If)\s)"
    r"|[:;,][ \t]*\n(?=[ \t]*\d{1,3}(?:\.\d{1,3})*\.[ \t])"
    rf"|^{_SECTION}(?:[^\n.]{{0,40}} )?[A-ZÄÖÜ]\w+[ \t]*\n(?=[ \t]*[A-ZÄÖÜ\d])",  # a heading
    re.M,
)
# A blank line, or a line that opens a heading or a list item, or the end of a heading.
_LAYOUT = re.compile(
    r"\n\s*\n|\n(?=[ \t]*(?:#+|[-*•]|\[\d+\]|\(?(?:\d\w?|[a-z]{1,2})\))[ \t])|^#+ .*$", re.M
)
_SPACE = re.compile(r"\s*")
# "…arising from (i) Seller's breach, or (ii) Buyer's…" is one sentence. A colon or a semicolon
# before the marker makes it a list item.
_MARKER_IN_A_CLAUSE = re.compile(
    r"(?:(?<!; and)(?<!; or)(?<!; und)(?<!; oder)(?<=[^\W_])|(?<=[,*\])])(?<![.!?][\])]))"
    r"[^\S\n]+(?=\(?\w{1,5}\))"
)
# "thirty (30) Business Days", even where a line or a page ends before the bracket.
_NUMBER_IN_WORDS = re.compile(
    r"\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|[a-z]+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|zwei|drei|vier|fünf|sechs|sieben|acht|neun"
    r"|zwölf|[a-zü]*zehn|[a-zü]{4,}zig|dreißig)\s+(?=\(\d{1,3}\))",
    re.I,
)


def sentence_breaks(text: str) -> list[int]:
    """Offsets, in no order, at which a sentence starts."""
    # sentencex finds where list items start, but would take each for one sentence.
    unlisted = _ITEM_ON_ITS_LINE.sub(lambda item: " " * len(item.group()), text)
    language = language_of(text)
    likely = [
        sentence["start_index"]
        for version in {text, unlisted}
        for sentence in sentencex.get_sentence_boundaries(language, version)
    ]
    likely += [match.end() for match in _ALSO_ENDS.finditer(text)]
    mistaken = {_next_visible(text, match.end()) for match in _GOES_ON.finditer(text)}
    mistaken |= {match.end() for match in _MARKER_IN_A_CLAUSE.finditer(text)}
    certain = [0, *(match.end() for match in _LAYOUT.finditer(text))]
    starts = {_next_visible(text, place) for place in likely} - mistaken
    starts |= {_next_visible(text, place) for place in certain}
    starts -= {match.end() for match in _NUMBER_IN_WORDS.finditer(text)}
    # An item's number belongs to the text that follows it.
    items = [item for start in starts if (item := _ITEM.match(text, start))]
    return list(
        starts - {place for item in items for place in range(item.start() + 1, item.end() + 1)}
    )


def _next_visible(text: str, place: int) -> int:
    spaces = _SPACE.match(text, place)
    return spaces.end() if spaces else place


def language_of(text: str) -> str:
    counts = Counter(text[:20_000].lower().split())
    return max(_COMMON_WORDS, key=lambda code: sum(counts[w] for w in _COMMON_WORDS[code]))
