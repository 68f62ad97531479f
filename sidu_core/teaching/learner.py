"""Learn one label's weights from its start and its lessons."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from sidu_core.outline.named_sections import OUTSIDE_ITS_SECTIONS
from sidu_core.teaching.fitting import Examples, fit
from sidu_core.teaching.lessons import Lessons
from sidu_core.teaching.pool import Learnt
from sidu_core.teaching.start import Start
from sidu_core.text.ranges import Flags, Floats, Indices

ANSWERS_THAT_REPLACE_HINTS = 20
_BACKGROUND, _BACKGROUND_WEIGHT = 300, 0.2  # random passages, which stand in for a no
_HINT_WEIGHT = 0.2
_UNPLACED_WEIGHT = 0.5
_PASSAGES_OF_A_LACKING_TEXT = 3
_GUESSED, _GUESSED_WEIGHT = 10, 0.3
_RUNNERS_UP, _RUNNER_UP_WEIGHT, _RUNNER_UP_BELOW = 4, 0.3, -1.0
_NEIGHBOURS = 2
_FREEDOM_WITHOUT_A_YES, _YESES_FOR_FULL_FREEDOM = 0.05, 8
_LEAST_FREEDOM, _WRONG_FOR_FULL_FREEDOM, _TEXTS_OF_GOOD_FAITH = 0.03, 0.3, 5


class Learner:
    def __init__(self, start: Start, lessons: Lessons) -> None:
        self.start = start
        self.pool = pool = start.pool
        self.lessons = lessons
        self.said = np.full(len(pool), np.nan)  # 1 or 0, where a person has said so
        for place in lessons.elsewhere:
            self.said[pool.passages_at(place)] = 0
        for answer in lessons.answers:
            self.said[pool.passages_at(answer.place)] = answer.is_yes
        self.has_yes: Flags = np.logical_or.reduceat(self.said == 1, pool.edges[:-1])

    @cached_property
    def known_texts(self) -> tuple[Indices, Flags]:
        """Texts that were not chosen because they seemed to have the label, and which have it."""
        lessons = self.lessons
        known, having = self.texts_among(lessons.labelled), self.texts_among(lessons.applies)
        if self.start.is_class:  # any class that was confirmed settles its rivals too
            lacking = self.texts_among(lessons.lacks)
            has_rival = self.texts_among(place.text_hash for place in lessons.elsewhere)
            known |= having | lacking | (self.has_yes ^ has_rival)
            having |= self.has_yes & ~has_rival & ~lacking
        else:
            having |= self.has_yes
        return np.flatnonzero(known), having[known]

    @cached_property
    def freedom(self) -> float:
        """How far the model may leave its start.

        A no says nothing about which class a document has. So a class keeps close to its start,
        which was made to be compared with its rivals', until people show it deciding wrongly.
        """
        if self.start.wins is None:
            return 1.0
        texts, truth = self.known_texts
        wrong = (self.start.wins[texts] != truth).sum() / (len(texts) + _TEXTS_OF_GOOD_FAITH)
        return min(1.0, _LEAST_FREEDOM + float(wrong / _WRONG_FOR_FULL_FREEDOM) ** 2)

    @cached_property
    def current(self) -> Learnt:
        """Quick enough to follow every answer."""
        first, lessons = self.start.learnt, self.lessons
        if not (lessons.texts or lessons.hints):
            return first
        # Which passages a document's label is about depends on the weights. So marked passages
        # teach first, where there are any, and then the documents are looked at again.
        told = self._told(first)
        learnt = self._fit(told if self.has_yes.any() else told + self._unplaced(first))
        if not (lessons.applies or lessons.lacks):
            return learnt
        return self._fit(self._told(learnt, first) + self._unplaced(learnt))

    @cached_property
    def final(self) -> Learnt:
        """For the model. It also learns from what it is sure of in the texts nobody answered."""
        if self.current is self.start.learnt or (self.freedom == 1 and not self.has_yes.any()):
            return self.current
        told = self._told(self.current, self.start.learnt) + self._unplaced(self.current)
        return self._fit(told + self._guessed() + self._runners_up(), self.freedom)

    def texts_among(self, hashes: Iterable[str]) -> Flags:
        flags = np.zeros(len(self.pool.texts), bool)
        flags[[self.pool.number_of[x] for x in hashes if x in self.pool.number_of]] = True
        return flags

    def unanswered(self, scores: Floats) -> Floats:
        return np.where(np.isnan(self.said), scores, -np.inf)

    def _fit(self, examples: Examples, freedom: float = 1.0) -> Learnt:
        pool, start = self.pool, self.start
        size = min(_BACKGROUND, len(pool))
        background = np.random.default_rng(0).choice(len(pool), size, replace=False)
        examples += Examples.of(background, 0, _BACKGROUND_WEIGHT)
        # Fitted freely to nothing but noes, it would turn its back on the description.
        yeses = float(examples.weights @ examples.targets)
        freedom = min(freedom, _FREEDOM_WITHOUT_A_YES + yeses / _YESES_FOR_FULL_FREEDOM)
        weights = fit(pool, start.learnt.weights, examples, freedom)
        return Learnt(weights, pool.scores(weights) + OUTSIDE_ITS_SECTIONS * ~start.allowed)

    def _told(self, *stages: Learnt) -> Examples:
        answered = np.flatnonzero(~np.isnan(self.said))
        examples = Examples.of(answered, self.said[answered], 1.0)
        lacking = np.flatnonzero(self.texts_among(self.lessons.lacks))
        for learnt in stages:
            strongest = self._strongest(learnt.scores, lacking, _PASSAGES_OF_A_LACKING_TEXT)
            examples += Examples.of(strongest, 0, 1.0)
        return examples + self._hinted()

    def _unplaced(self, learnt: Learnt) -> Examples:
        """The best passage of each text that has the label, but no marked evidence."""
        texts = self.texts_among(self.lessons.applies) & ~self.has_yes
        best = self.pool.best_of_each(self.unanswered(learnt.scores))
        return Examples.of(best[texts], 1, _UNPLACED_WEIGHT)

    def _hinted(self) -> Examples:
        """Hints fade as answers come, so that the model ends up with people's idea of the label."""
        weight = _HINT_WEIGHT * (1 - self.lessons.count / ANSWERS_THAT_REPLACE_HINTS)
        hints = self.lessons.hints if weight > 0 else ()
        found = {n: hint.probability for hint in hints for n in self.pool.passages_at(hint.place)}
        return Examples.of(np.array([*found]), np.array([*found.values()]), weight)

    def _guessed(self) -> Examples:
        scores = self.unanswered(self.current.scores)
        is_open = ~self.has_yes & ~self.texts_among(self.lessons.lacks)
        best = self.pool.best_of_each(scores)[is_open]
        surest = best[np.argsort(-scores[best], kind="stable")[:_GUESSED]]
        return Examples.of(surest[scores[surest] > 0], 1, _GUESSED_WEIGHT)

    def _runners_up(self) -> Examples:
        """In a text with a yes, its next best passages teach more as a no than random ones."""
        near_a_yes = np.convolve(self.said == 1, np.ones(2 * _NEIGHBOURS + 1))
        is_apart = near_a_yes[_NEIGHBOURS:-_NEIGHBOURS] == 0
        scores = self.current.scores
        candidates = np.where(is_apart & (scores < _RUNNER_UP_BELOW), scores, -np.inf)
        passages = self._strongest(candidates, np.flatnonzero(self.has_yes), _RUNNERS_UP)
        return Examples.of(passages, 0, _RUNNER_UP_WEIGHT)

    def _strongest(self, scores: Floats, texts: Indices, each: int) -> Indices:
        owns = map(self.pool.passages_of, texts)
        found = [own.start + np.argsort(-scores[own], kind="stable")[:each] for own in owns]
        passages: Indices = np.concatenate([np.zeros(0, np.int64), *found])
        return passages[np.isfinite(scores[passages])]
