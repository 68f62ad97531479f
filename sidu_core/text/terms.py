"""Describe passages by their words, hashed into buckets so that a model stores none of them.

A term is a word with its runs of four and five letters, two adjacent words, or a negator with a
word that it governs. Stored heads depend on all this, so it changes only with the model format.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from sidu_core.text.ranges import Floats, Indices, Ranges, as_ranges
from sidu_core.text.segments import words

_PART = 2**16
WORDS, PAIRS, LETTERS, NEGATED = (slice(n * _PART, (n + 1) * _PART) for n in range(4))
BUCKETS = NEGATED.stop
SOFTNESS = 600.0  # added to a passage's squared length, so that a word or two cannot fill it

_DIGIT = re.compile(r"\d")
_NEGATORS = frozenset(
    "not no neither nor never cannot without don doesn didn isn aren wasn weren hasn haven "  # noqa: SIM905
    "nicht kein keine keinen keiner keinem keines weder nie niemals ohne".split()
)
_CLAUSE_ENDS = frozenset(",;:.")
_WORDS_GOVERNED = 7
_PAIR_MIXER = 0x9E3779B1


@dataclass(frozen=True)
class Terms:
    """A text's terms. `left` and `right` are the ranges of a term's two words, or of its one."""

    passage: Indices
    left: Ranges
    right: Ranges
    kind: Indices  # its row of `kinds`, which terms of the same word share
    kinds: csr_array  # how often each falls into each bucket
    passage_count: int

    def by_passage(self) -> csr_array:
        """Counts, (passages, buckets)."""
        shape = (self.passage_count, self.kinds.shape[0])
        return _counted(self.passage, self.kind, shape) @ self.kinds


def find_terms(text: str, passages: Ranges) -> Terms:
    """No term reaches across two passages, so each passage's terms depend on it alone."""
    ranges = words(text)
    owner = np.searchsorted(passages[:, 0], ranges[:, 0], side="right") - 1
    is_inside = (owner >= 0) & (ranges[:, 0] < passages[owner, 1])
    ranges, owner = ranges[is_inside], owner[is_inside]
    seen: dict[str, int] = {}
    spelling = np.array([seen.setdefault(text[a:b], len(seen)) for a, b in ranges.tolist()], int)
    folded = [_DIGIT.sub("0", word.casefold()) for word in seen]
    is_word, negates, ends_clause = (
        np.fromiter(map(test, folded), bool, len(folded))[spelling]
        for test in (lambda x: x[0].isalnum(), _NEGATORS.__contains__, _CLAUSE_ENDS.__contains__)
    )
    hashes = np.fromiter(map(_hash, folded), np.int64, len(folded))[spelling]

    places = np.arange(len(ranges))
    opens = np.diff(owner, prepend=-1) > 0
    singles = places[is_word]
    seconds = places[is_word & np.roll(is_word, 1) & ~opens]
    negator = np.maximum.accumulate(np.where(negates, places, -1))
    clause = np.maximum.accumulate(np.where(ends_clause | opens, places, 0))
    is_governed = (negator >= clause) & (places - negator <= _WORDS_GOVERNED)
    governed = places[is_word & ~negates & is_governed]

    pairs = ((hashes[seconds - 1] * _PAIR_MIXER >> 16) ^ hashes[seconds]) % _PART + PAIRS.start
    joint = np.concatenate([pairs, hashes[governed] % _PART + NEGATED.start])
    joint_kinds = _counted(np.arange(len(joint)), joint, (len(joint), BUCKETS))
    right = np.concatenate([singles, seconds, governed])
    return Terms(
        passage=owner[right],
        left=ranges[np.concatenate([singles, seconds - 1, negator[governed]])],
        right=ranges[right],
        kind=np.concatenate([spelling[singles], len(folded) + np.arange(len(joint))]),
        kinds=vstack([_word_kinds(folded), joint_kinds], format="csr"),
        passage_count=len(passages),
    )


def count_terms(phrases: Sequence[str]) -> csr_array:
    """Counts, (phrases, buckets), for short texts that are each one passage."""
    ends = list(accumulate(len(phrase) + 1 for phrase in phrases))
    places = as_ranges(zip([0, *ends], ends, strict=False))
    return find_terms("\n".join(phrases), places).by_passage()


def rarity_of(passages_with: Indices, passages: int) -> NDArray[np.float32]:
    """A power of each bucket's inverse document frequency, as precise as a model stores it."""
    rarity: Floats = (np.log((passages + 1) / (passages_with + 1)) + 1) ** 1.5
    return rarity.astype(np.float16).astype(np.float32)


def term_lengths(counts: csr_array, rarity: NDArray[np.float32]) -> NDArray[np.float32]:
    """What each passage's counts, times their rarity, are divided by."""
    lengths: NDArray[np.float32] = np.sqrt(counts @ rarity**2 + np.float32(SOFTNESS))
    return lengths


def _counted(rows: Indices, columns: Indices, shape: tuple[int, int]) -> csr_array:
    places = (rows.astype(np.int32), columns.astype(np.int32))
    return csr_array((np.ones(len(rows), np.float32), places), shape=shape)


def _word_kinds(folded: Sequence[str]) -> csr_array:
    buckets = [_buckets(word) for word in folded]
    rows = np.repeat(np.arange(len(folded)), np.fromiter(map(len, buckets), int, len(folded)))
    return _counted(rows, np.concatenate([np.zeros(0, int), *buckets]), (len(folded), BUCKETS))


@lru_cache(maxsize=100_000)
def _buckets(word: str) -> Indices:
    padded = f" {word} "
    runs = (padded[at : at + size] for size in (4, 5) for at in range(len(padded) - size + 1))
    return np.array([_hash(word) % _PART, *(_hash(run) % _PART + LETTERS.start for run in runs)])


def _hash(text: str) -> int:
    """Below 2**31, so that mixing two stays within 64 bits."""
    return zlib.crc32(text.encode("utf-8", "surrogatepass")) >> 1
