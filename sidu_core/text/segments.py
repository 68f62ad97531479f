"""Split frozen text into words and sentences."""

import re
from collections import Counter
from functools import lru_cache
from importlib.metadata import version

import numpy as np
import regex
import sentencex

from sidu_core.text.ranges import Ranges, as_ranges

# Raise the first number when a rule here changes: stored explanations depend on it.
SPLITTER_VERSION = f"1+sentencex-{version('sentencex')}"

# Scripts written without spaces fall through to the second branch, a character at a time.
_LETTER = r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
_WORD = regex.compile(
    rf"{_LETTER}(?:{_LETTER}|\p{{M}}|\p{{Cf}}+(?={_LETTER}))*|(?![\s\p{{Cc}}\p{{Cf}}])\X",
    regex.VERSION1,
)
# A blank line, or a line that opens a heading or a list item, or the end of a heading.
_LAYOUT_BREAK = re.compile(r"\n\s*\n|\n(?=[ \t]*(?:#+|[-*•]|\(?\w{1,2}\))[ \t])|^#+ .*$", re.M)
_COMMON_WORDS = {
    "en": ("the", "and", "of", "is", "to", "that", "with", "for", "not"),
    "de": ("der", "die", "das", "und", "ist", "nicht", "mit", "für", "von"),
}


@lru_cache(maxsize=8)
def words(text: str) -> Ranges:
    """Runs of letters and digits. Each punctuation mark or emoji is a word of its own."""
    return _read_only(as_ranges(match.span() for match in _WORD.finditer(text)))


def count_words(text: str) -> int:
    """Words as a word processor counts them, for showing a document's size."""
    return len(text.split())


@lru_cache(maxsize=8)
def sentences(text: str) -> Ranges:
    """Every word lies in exactly one sentence."""
    word_ranges = words(text)
    found = sentencex.get_sentence_boundaries(_language(text), text)
    breaks = [0, *(sentence["start_index"] for sentence in found)]
    breaks += [match.end() for match in _LAYOUT_BREAK.finditer(text)]
    firsts = np.unique(np.searchsorted(word_ranges[:, 0], breaks))
    firsts = firsts[firsts < len(word_ranges)]
    lasts = np.append(firsts[1:], len(word_ranges)) - 1
    return _read_only(np.column_stack([word_ranges[firsts, 0], word_ranges[lasts, 1]]))


def _language(text: str) -> str:
    counts = Counter(text[:20_000].lower().split())
    return max(_COMMON_WORDS, key=lambda code: sum(counts[w] for w in _COMMON_WORDS[code]))


def _read_only(ranges: Ranges) -> Ranges:
    ranges.flags.writeable = False
    return ranges
