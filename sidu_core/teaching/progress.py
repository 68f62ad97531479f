"""Say how a label is doing, from answers that the model had not yet learnt from."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from sidu_core.teaching.calibrating import FEWEST_ANSWERS, FEWEST_YES
from sidu_core.teaching.learner import Learner
from sidu_core.text.ranges import Indices

LOOK_BACK = 10  # answers
_GUESSES_SHOWN = 20
_SETTLED_BELOW = 0.1  # the share of texts that changed


@dataclass(frozen=True)
class Progress:
    stage: Literal["beginning", "without examples", "improving", "settled"]
    guesses: int  # the latest answers for which the model had made one
    right_guesses: int
    changed_texts: int | None  # in which the last answers changed the finding, of those with one
    found_texts: int | None


def progress_of(learner: Learner) -> Progress:
    lessons = learner.lessons
    guessed = [x for x in lessons.answers if x.guess is not None][-_GUESSES_SHOWN:]
    right = sum(x.guess is not None and (x.guess >= 0) == x.is_yes for x in guessed)
    if len(lessons.answers) < LOOK_BACK:
        return Progress("beginning", len(guessed), right, None, None)
    if lessons.yes_count < FEWEST_YES:
        return Progress("without examples", len(guessed), right, None, None)
    earlier = Learner(learner.start, replace(lessons, answers=lessons.answers[:-LOOK_BACK]))
    before, now = _findings(earlier), _findings(learner)
    is_found = (before >= 0) | (now >= 0)
    # Moving between two passages that were both confirmed changes nothing for a reader.
    are_confirmed = (before >= 0) & (now >= 0) & (learner.said[before] + learner.said[now] == 2)
    changed, found = int(((before != now) & ~are_confirmed).sum()), int(is_found.sum())
    is_settled = lessons.count >= FEWEST_ANSWERS and changed <= _SETTLED_BELOW * found
    return Progress("settled" if is_settled else "improving", len(guessed), right, changed, found)


def _findings(learner: Learner) -> Indices:
    """Each text's best passage, or -1 where none is more likely than not."""
    best = learner.pool.best_of_each(scores := learner.current.scores)
    return np.where(scores[best] >= 0, best, -1)
