"""Split frozen text into words, sentences and paragraphs."""

import re
import sys
from collections.abc import Sequence
from functools import lru_cache
from importlib.metadata import version

import numpy as np
import regex

from sidu_core.text.ranges import Ranges, as_ranges
from sidu_core.text.sentence_breaks import sentence_breaks

# Raise the first number when a rule changes: explanations record it, and embeddings depend on it.
SPLITTER_VERSION = f"3+sentencex-{version('sentencex')}"

UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
# Scripts written without spaces fall through to the second branch, a character at a time.
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED_SCRIPTS}]]"
_WORD = regex.compile(
    rf"{_LETTER}(?:{_LETTER}|\p{{M}}|\p{{Cf}}+(?={_LETTER}))*|(?![\s\p{{Cc}}\p{{Cf}}])\X",
    regex.VERSION1,
)
_JOINS_ITS_NEIGHBOUR = regex.compile(
    r"[\p{M}\p{Cf}\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=Prepend}\p{GCB=Regional_Indicator}]"
)
_IN_A_RUN, _ALONE = 1, 2


@lru_cache(maxsize=8)
def words(text: str) -> Ranges:
    """Runs of letters and digits. Each punctuation mark or emoji is a word of its own."""
    characters = "".join(set(text))
    if _JOINS_ITS_NEIGHBOUR.search(characters):
        return _read_only(as_ranges(match.span() for match in _WORD.finditer(text)))
    # Most texts have no such character, and a lookup table splits those ten times faster.
    kinds = np.zeros(sys.maxunicode + 1, dtype=np.int8)
    for character in filter(_WORD.match, characters):
        kinds[ord(character)] = _IN_A_RUN if _WORD.fullmatch(2 * character) else _ALONE
    kind = kinds[np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")]
    joined = np.pad((kind[1:] == _IN_A_RUN) & (kind[:-1] == _IN_A_RUN), 1)[: len(kind) + 1]
    starts, lasts = (np.flatnonzero((kind > 0) & ~side) for side in (joined[:-1], joined[1:]))
    return _read_only(np.column_stack([starts, lasts + 1]))


def count_words(text: str) -> int:
    """Words as a word processor counts them, for showing a document's size."""
    return len(text.split())


@lru_cache(maxsize=8)
def sentences(text: str) -> Ranges:
    """Every word lies in exactly one sentence."""
    return _read_only(_split_at(text, sentence_breaks(text)))


def paragraphs(text: str) -> Ranges:
    """They end at blank lines, or at line ends in a text that has none."""
    by_blank_line, by_line = (
        _split_at(text, [0, *(match.end() for match in re.finditer(end, text))])
        for end in (r"\n\s*\n", r"\n")
    )
    return by_blank_line if len(by_blank_line) > 1 else by_line


def _split_at(text: str, breaks: Sequence[int]) -> Ranges:
    word_ranges = words(text)
    firsts = np.unique(np.searchsorted(word_ranges[:, 0], breaks))
    firsts = firsts[firsts < len(word_ranges)]
    lasts = np.append(firsts[1:], len(word_ranges)) - 1
    return np.column_stack([word_ranges[firsts, 0], word_ranges[lasts, 1]])


def _read_only(ranges: Ranges) -> Ranges:
    ranges.flags.writeable = False
    return ranges
