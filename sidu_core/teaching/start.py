"""A label's weights before any answer: what its description means, and the words that it uses.

The constants were chosen on CUAD's training contracts and by cross-validation on other corpora.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from sidu_core.models.card import ModelLabel, entries
from sidu_core.outline.named_sections import OUTSIDE_ITS_SECTIONS
from sidu_core.teaching.pool import Learnt, Pool, Vector, Weights
from sidu_core.text.ranges import Flags
from sidu_core.text.terms import BUCKETS, NEGATED, SOFTNESS, WORDS, count_terms

Meanings: TypeAlias = Mapping[str, Vector]  # the encoder's features of each phrase

# A weak start lets answers overrule it. Classes need a steep one, or the many passages that
# resemble both would outweigh the one that decides.
_SLOPE, _SLOPE_OF_A_CLASS = 4.0, 10.0
_SPREAD_OF_MEANING = 0.12  # encoders differ in how far apart they put unrelated sentences
_LEAST_SPREAD = 0.02
_CENTRING = 0.4
_NAME = 0.7
_WORDS = 1.1
_BREVITY = 0.25
_KEYWORDS = 1.0
_COUNTER_EXAMPLES = 0.5
_CONTRAST = 2.0  # of the words in which a class differs from its rivals
_TERMS_OF_A_WORD = 10.0  # roughly: itself and its runs of letters
_NEGATION, _NEGATION_OF_A_CLASS = 0.25, 1.0
_EVEN_ODDS_PERCENTILE = 99.5
_PASSAGES_SAMPLED = 4000


@dataclass(frozen=True, eq=False)
class Start:
    """A label before any answer, on one pool. Few of its passages score above even odds."""

    pool: Pool
    learnt: Learnt
    allowed: Flags  # the passages in the sections that the label is restricted to
    height: float  # how far the best passages stand out from the mean one
    wins: Flags | None  # for a class, the texts in which it beats its rivals

    @property
    def is_class(self) -> bool:
        return self.wins is not None

    @property
    def slope(self) -> float:
        return _SLOPE_OF_A_CLASS if self.is_class else _SLOPE


def phrases_of(label: ModelLabel) -> list[str]:
    """The texts whose meanings the start needs."""
    return [_name(label), *_statements(label), *entries(label.counter_examples)]


def make_start(
    pool: Pool, label: ModelLabel, rivals: Sequence[ModelLabel], meanings: Meanings, allowed: Flags
) -> Start:
    """`rivals` are the classes that exclude the label. All of a group are scaled alike."""
    group, centre = [label, *rivals], last_layer(pool.centre)
    senses = [unit(sense_of(one, meanings) - _CENTRING * centre) for one in group]
    shared_sense = np.mean(senses, axis=0)
    sample = pool.texts[:: max(1, len(pool) // _PASSAGES_SAMPLED)]
    spread = float(np.concatenate([text.features @ shared_sense for text in sample]).std())
    slope = _SLOPE_OF_A_CLASS if rivals else _SLOPE

    def weights_of(sense: Vector, terms: Vector) -> Weights:
        dense = sense * (_SPREAD_OF_MEANING / max(spread, _LEAST_SPREAD))
        dense[-1] = -_BREVITY
        return Weights(slope * dense, slope * _WORDS * terms)

    terms = start_terms(group, pool.rarity * (pool.bucket_uses > 0), pool.rarity)
    own = weights_of(senses[0], terms[0])
    scores = np.stack([pool.scores(weights_of(*one)) for one in zip(senses, terms, strict=True)])
    usual = scores.mean(axis=0)
    level = float(np.percentile(usual, _EVEN_ODDS_PERCENTILE))
    scores += OUTSIDE_ITS_SECTIONS * ~allowed - level
    wins = np.maximum.reduceat(scores, pool.edges[:-1], axis=1).argmax(axis=0) == 0
    learnt = Learnt(replace(own, bias=-level), scores[0])
    return Start(pool, learnt, allowed, (level - usual.mean()) / slope, wins if rivals else None)


def start_terms(group: Sequence[ModelLabel], worth: Vector, rarity: Vector) -> Vector:
    """For each label, weights under which a passage's terms score their cosine with its words.

    `worth` is the rarity, or 0 for a term that no passage has and that would only dilute the rest.
    """
    negation = _NEGATION_OF_A_CLASS if len(group) > 1 else _NEGATION

    def terms_of(one: ModelLabel) -> Vector:
        described = [_name(one), *entries(one.description), *entries(one.examples)]
        terms = _wording(described, worth, rarity, negation)
        terms += _KEYWORDS * _wording(entries(one.keywords), worth, rarity, negation)
        against = _wording(entries(one.counter_examples), worth, rarity, 0.0)
        # What both sides say is no reason against.
        found: Vector = terms - _COUNTER_EXAMPLES * against * (terms <= 0)
        return found

    own = np.stack(list(map(terms_of, group)))
    shared = own.mean(axis=0)
    contrasted: Vector = shared + _CONTRAST * (own - shared)
    return contrasted


def last_layer(features: Vector) -> Vector:
    """The encoder's own sentence embedding, with zeros for the other features."""
    width = (len(features) - 1) // 3
    return np.pad(features[-1 - width : -1], (2 * width, 1))


def unit(vector: Vector) -> Vector:
    return vector / max(float(np.linalg.norm(vector)), 1e-6)


def _wording(phrases: Sequence[str], worth: Vector, rarity: Vector, negation: float) -> Vector:
    """A negated word counts for a passage if the phrases negate it too, and else against it."""
    is_used = np.zeros(BUCKETS, bool)
    is_used[count_terms(phrases).indices] = True
    terms = worth * is_used
    terms[NEGATED] = 0
    length = max(float(np.linalg.norm(terms)), SOFTNESS**0.5)
    sign = np.where(is_used[NEGATED], 1, -1) * is_used[WORDS]
    terms[NEGATED] = negation * _TERMS_OF_A_WORD * sign * worth[WORDS] ** 2 / rarity[NEGATED]
    return terms / length


def sense_of(label: ModelLabel, meanings: Meanings) -> Vector:
    def mean(phrases: Sequence[str]) -> Vector:
        return unit(np.sum([last_layer(meanings[phrase]) for phrase in phrases], axis=0))

    sense = _NAME * mean([_name(label)]) + mean(_statements(label) or [_name(label)])
    if against := entries(label.counter_examples):
        sense += _COUNTER_EXAMPLES * (unit(sense) - mean(against))
    return unit(sense)


def _name(label: ModelLabel) -> str:
    return re.sub(r"_+", " ", label.name).strip() or label.name


def _statements(label: ModelLabel) -> list[str]:
    described = (f"{_name(label)}: {line}" for line in entries(label.description))
    return [*described, *entries(label.examples)]
