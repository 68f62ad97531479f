"""Choose the passages whose answers teach the most."""

from collections.abc import Callable, Collection, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from sidu_core.teaching.learner import Learner
from sidu_core.teaching.lessons import Place
from sidu_core.text.ranges import touched

_PER_QUESTION_IN_ITS_TEXT = 1.0  # logits
# A new text is worth a question only if its best passage reaches this, or nearly the best of all.
_LEAST_PROMISE, _PROMISE_GAP = -2.5, 1.0


class Question(NamedTuple):
    place: Place
    guess: float  # the log-odds of a yes


def questions(
    learner: Learner, quotable: Callable[[Place], Place | None], avoided: Collection[Place] = ()
) -> Iterator[Question]:
    """In turn the best passage, and the best one of a new text that is nearest to even odds.

    `quotable` completes a sentence to what a reader is shown, or rules it out.
    """
    pool, lessons = learner.pool, learner.lessons
    scores = np.where(learner.start.allowed, learner.current.scores, -np.inf)
    asked = np.zeros(len(pool.texts))

    def note(place: Place) -> None:
        if (text := pool.number_of.get(place.text_hash)) is not None:
            is_covered = touched(pool.texts[text].ranges, np.array([[place.start, place.end]]))
            scores[pool.passages_of(text)][is_covered] = -np.inf
            asked[text] += 1

    def is_settled(place: Place) -> bool:
        return not np.isfinite(scores[pool.passages_at(place)]).all()

    for place in (*(answer.place for answer in lessons.answers), *lessons.elsewhere, *avoided):
        note(place)
    # Boilerplate recurs, and one no to it is enough.
    refused = np.isin(pool.wordings, pool.wordings[learner.said == 0])
    scores[refused] = -np.inf
    for turn in count(len(lessons.answers) + len(avoided)):
        while True:
            best = pool.best_of_each(scores)
            if not np.isfinite(scores[best]).any():
                return
            is_promising = scores[best] >= min(_LEAST_PROMISE, scores.max() - _PROMISE_GAP)
            if turn % 2 and (fresh := best[is_promising & (asked == 0)]).size:
                passage = fresh[np.abs(scores[fresh]).argmin()]
            else:
                passage = best[(scores[best] - _PER_QUESTION_IN_ITS_TEXT * asked).argmax()]
            shown = quotable(pool.place(passage))
            if shown and not is_settled(shown):
                break
            scores[passage] = -np.inf
        yield Question(shown, guess_at(learner, shown))
        note(shown)


def guess_at(learner: Learner, place: Place) -> float:
    """The log-odds of a yes for a stretch of an encoded text, which are its best passage's."""
    scores = learner.current.scores
    return float(scores[learner.pool.passages_at(place)].max(initial=scores.min()))
