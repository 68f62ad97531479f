"""Search a project's passages by their words or by their meaning."""

import re
from collections.abc import Mapping
from functools import reduce

import numpy as np

from sidu_core.models.card import ModelLabel
from sidu_core.teaching.lessons import Place
from sidu_core.teaching.pool import Vector
from sidu_core.teaching.start import make_start, phrases_of
from sidu_core.text.ranges import Flags, Floats, Indices
from sidu_workbench.teaching.classroom import Classroom

_PHRASE_OR_WORD = re.compile(r'["“„]([^"“”„]+)["”“]|(\S+)')


def by_words(classroom: Classroom, query: str, scores: Floats) -> Indices:
    """The passages that hold every word, even within a longer one, or a phrase in quotes.

    They come in the order of `scores`.
    """
    wanted = [(phrase or word).lower().split() for phrase, word in _PHRASE_OR_WORD.findall(query)]
    patterns = [re.compile(r"\s+".join(map(re.escape, words))) for words in wanted if words]
    if not patterns:
        return np.zeros(0, np.int64)
    found = np.flatnonzero(reduce(np.logical_and, (_holding(classroom, x) for x in patterns)))
    return found[np.argsort(-scores[found], kind="stable")]


def as_label(phrase: str) -> ModelLabel:
    """A search by meaning ranks passages as a label of that name would."""
    return ModelLabel(name=" ".join(phrase.split()))


def by_meaning(classroom: Classroom, phrase: str, meanings: Mapping[str, Vector]) -> Indices:
    """All passages, the most alike first."""
    everywhere = np.ones(len(classroom.pool), bool)
    start = make_start(classroom.pool, as_label(phrase), [], meanings, everywhere)
    return np.argsort(-start.learnt.scores, kind="stable")


def like(classroom: Classroom, place: Place) -> Indices:
    """All other passages, by their likeness to this one. It needs no encoder."""
    own = classroom.pool.passages_at(place)
    if not len(own):
        return own
    quote = classroom.seats[place.text_hash].text[place.start : place.end]
    meaning = classroom.pool.rows(own).dense.mean(axis=0)
    found = by_meaning(classroom, quote, dict.fromkeys(phrases_of(as_label(quote)), meaning))
    return found[~np.isin(found, own)]


def _holding(classroom: Classroom, pattern: re.Pattern[str]) -> Flags:
    flags = np.zeros(len(classroom.pool), bool)
    for first, seat in zip(classroom.pool.edges, classroom.seats.values(), strict=False):
        starts = [match.start() for match in pattern.finditer(seat.lowered)]
        own = seat.encoded.ranges[:, 0].searchsorted(starts, side="right") - 1
        flags[first + own.clip(min=0)] = True
    return flags
