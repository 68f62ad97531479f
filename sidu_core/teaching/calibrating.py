"""Turn a taught label's passage scores into a document's probability.

Answers are no random sample, and a no does not say that its document lacks the label. So they
estimate how common the label is, and constants from simulated teaching do the rest. They come
from `benchmarks.teaching --fit`. Whole documents that people have labelled correct them.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit, logit, softmax

from sidu_core.models.card import Calibration
from sidu_core.teaching.learner import Learner
from sidu_core.teaching.lessons import Lessons
from sidu_core.text.ranges import Flags, Floats, Indices

SHARPNESS = 4.0  # of the pooling: the best passage decides, and not the sum of many weak ones
FEWEST_ANSWERS, FEWEST_YES = 20, 3  # from which the probabilities were measured
_FEWEST_TEXTS, _FEWEST_KNOWN_TEXTS = 10, 20
_START_SLOPE, _START_EVEN_ODDS = 8.8, 0.55  # by a text's height above the mean passage
_SEEMING_ABSENT = 3.0  # log-odds
_MISS = 0.45  # the chance that a text's first question misses evidence that it has
_SHIFTS, _SHIFT_SPREAD = np.linspace(-8, 8, 65), 2.0  # of the start's log-odds, and their prior
_HALF_TRUSTED_AT = 10  # answers
SCORE_WEIGHT, CIRCUMSTANCE_WEIGHTS = 1.1, np.array([0.9, 3.1, 0.2])  # of the learnt part
_MOST_COVERAGE = 0.75  # that was simulated
_FOLDS = 3
_CORRECTION_SPREADS = np.array([0.5, 1.5])  # of its slope around 1, and its offset around 0


@dataclass(frozen=True)
class Evidence:
    """What a label's calibration is computed from."""

    anchored: Calibration  # keeps the label as frequent as the start and the answers say it is
    # 1, how far the answers have exhausted the pool, and that times the label's log-odds in it.
    # Once a small pool's evidence is used up, every answer is a no, and all scores sink.
    circumstances: Floats
    trust: float  # in the learnt part


def pooled(learner: Learner, scores: Floats) -> Floats:
    return learner.pool.pooled(SHARPNESS * scores) / SHARPNESS


def evidence_of(learner: Learner) -> Evidence:
    start = learner.start
    heights = pooled(learner, start.learnt.scores) / start.slope + start.height
    at_start = _START_SLOPE * (heights - _START_EVEN_ODDS)
    at_start -= _SEEMING_ABSENT * learner.lessons.seems_absent
    if learner.current is start.learnt:
        slope, offset = _START_SLOPE / start.slope, _START_SLOPE * (start.height - _START_EVEN_ODDS)
        frequency = float(expit(at_start).mean())
    else:
        scores, frequency = pooled(learner, learner.final.scores), _frequency(learner, at_start)
        slope = float((at_start.std() + 0.1) / (scores.std() + 0.1))
        reach = 10 + slope * np.abs(scores).max()
        offset = brentq(lambda b: expit(slope * scores + b).mean() - frequency, -reach, reach)
    count = learner.lessons.count
    coverage = min(count / (count + len(at_start)), _MOST_COVERAGE)
    return Evidence(
        Calibration(sharpness=SHARPNESS, slope=slope, offset=offset),
        np.array([1, coverage, coverage * logit(np.clip(frequency, 0.02, 0.98))]),
        learner.freedom * count**2 / (count**2 + _HALF_TRUSTED_AT**2),
    )


def calibrate(learner: Learner, *, classes: int = 0) -> Calibration:
    """`classes` counts those of an exclusive model, whose softmax adds their evidence up."""
    share = (classes - 1) / classes if classes else 1.0
    known, truth = learner.known_texts
    if len(known) >= _FEWEST_KNOWN_TEXTS and FEWEST_YES <= truth.sum() <= len(known) - FEWEST_YES:
        guessed = _guessed(learner, 1.0)
        slope, offset = share * _correction(_held_out(learner, known, guessed), truth)
        return Calibration(
            sharpness=SHARPNESS,
            slope=slope * guessed.slope,
            offset=slope * guessed.offset + offset,
            is_measured=True,
        )
    lessons = learner.lessons
    # Only what was simulated: free labels, taught by verdicts, on more than a few texts.
    is_measured = (
        sum(not answer.is_span for answer in lessons.answers) >= FEWEST_ANSWERS
        and lessons.yes_count >= FEWEST_YES
        and len(learner.pool.texts) >= _FEWEST_TEXTS
        and not learner.start.is_class
    )
    return _guessed(learner, share).model_copy(update={"is_measured": is_measured})


def log_odds(calibration: Calibration, scores: Floats, sizes: Indices) -> Floats:
    """Of texts with these pooled scores and these numbers of passages."""
    found: Floats = (calibration.slope * scores.T + calibration.length * np.log(sizes)).T
    return found + calibration.offset


def _guessed(learner: Learner, share: float) -> Calibration:
    known = evidence_of(learner)
    slope = known.trust * share * SCORE_WEIGHT
    offset = known.trust * share * float(CIRCUMSTANCE_WEIGHTS @ known.circumstances)
    return Calibration(
        sharpness=SHARPNESS,
        slope=(1 - known.trust) * known.anchored.slope + slope,
        offset=(1 - known.trust) * known.anchored.offset + offset,
    )


def _frequency(learner: Learner, at_start: Floats) -> float:
    """The share of the pool's texts that have the label, given the start and what people said."""
    pool, lessons = learner.pool, learner.lessons
    has = learner.has_yes | learner.texts_among(lessons.applies)
    numbers = [pool.number_of.get(answer.place.text_hash) for answer in lessons.answers]
    asked = np.bincount([n for n in numbers if n is not None], minlength=len(has))
    miss = (1 - learner.freedom * (1 - _MISS)) ** np.sqrt(asked)
    miss[learner.texts_among(lessons.lacks)] = 0
    chances = expit(at_start + _SHIFTS[:, None]).clip(1e-9, 1 - 1e-9)
    likelihoods = np.where(has, chances, 1 - chances + chances * miss)
    shifts = softmax(np.log(likelihoods).sum(axis=1) - (_SHIFTS / _SHIFT_SPREAD) ** 2 / 2)
    shares = np.where(has, 1, chances * miss / likelihoods).mean(axis=1)
    return float(np.clip(shifts @ shares, 0.002, 0.98))


def _held_out(learner: Learner, texts: Indices, calibration: Calibration) -> Floats:
    """Each text's log-odds under a model that learnt nothing about it."""
    pool, found = learner.pool, np.zeros(len(texts))
    for fold in range(_FOLDS):
        held = texts[fold::_FOLDS]
        lessons = _without(learner.lessons, {pool.texts[number].text_hash for number in held})
        scores = pooled(learner, Learner(learner.start, lessons).final.scores)
        found[fold::_FOLDS] = log_odds(calibration, scores, pool.sizes)[held]
    return found


def _without(lessons: Lessons, texts: set[str]) -> Lessons:
    return replace(
        lessons,
        answers=tuple(x for x in lessons.answers if x.place.text_hash not in texts),
        elsewhere=tuple(x for x in lessons.elsewhere if x.text_hash not in texts),
        applies=lessons.applies - texts,
        lacks=lessons.lacks - texts,
        labelled=lessons.labelled - texts,
    )


def _correction(guessed: Floats, truth: Flags) -> Floats:
    """Platt's slope and offset, drawn towards changing nothing."""

    def loss(line: Floats) -> float:
        corrected = line[0] * guessed + line[1]
        prior = (((line - [1, 0]) / _CORRECTION_SPREADS) ** 2).sum() / 2
        return float((np.logaddexp(0, corrected) - truth * corrected).sum() + prior)

    line: Floats = minimize(loss, [1.0, 0.0], bounds=[(0.05, None), (None, None)]).x
    return line
