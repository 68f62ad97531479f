"""The standards paper's cleaning: hide what PDF parsers leave behind. The stored text stays."""

import re
from dataclasses import dataclass

import numpy as np
import regex

from sidu_core.text.ranges import Indices, Ranges, as_ranges
from sidu_core.text.segments import UNSPACED_SCRIPTS

LONGEST_WORD = 40
_CHAIN = re.compile(r"\.{3,}|_{3,}")
_LONG_STRETCH = regex.compile(rf"[^\s{UNSPACED_SCRIPTS}]{{{LONGEST_WORD + 1},}}")
_WITHIN_PUNCTUATION = regex.compile(r"[^\p{P}](?:.*[^\p{P}])?")


@dataclass(frozen=True)
class Cleaned:
    text: str
    origins: Indices  # where each of its characters stands in the stored text
    hidden: Ranges

    def stored_ranges(self, ranges: Ranges) -> Ranges:
        return np.column_stack([self.origins[ranges[:, 0]], self.origins[ranges[:, 1] - 1] + 1])


def clean(text: str) -> Cleaned:
    """Without chains of over two dots or underscores, and words of over 40 characters."""
    hidden = [match.span() for match in _CHAIN.finditer(text)]
    # Chains go first, so that the entry and the page number in a table of contents stay.
    unchained = _CHAIN.sub(lambda match: " " * len(match.group()), text)
    for stretch in _LONG_STRETCH.finditer(unchained):
        word = _WITHIN_PUNCTUATION.search(unchained, *stretch.span())
        if word and len(word.group()) > LONGEST_WORD:
            hidden.append(word.span())
    hidden.sort()

    characters = np.array(list(text), dtype=object)
    kept = np.ones(len(text), dtype=bool)
    is_spaced, reached = True, 0
    for start, end in hidden:
        kept[start:end] = False
        is_spaced = is_spaced if start == reached else text[start - 1].isspace()
        follows = text[end : end + 1]
        if is_spaced and follows == " ":
            kept[end] = False
        elif not is_spaced and follows.isalnum():  # or the neighbours would become one word
            characters[start], kept[start], is_spaced = " ", True, True
        reached = end
    return Cleaned("".join(characters[kept]), np.flatnonzero(kept), as_ranges(hidden))
