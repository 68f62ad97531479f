"""Let an entailment model judge each new label's best passages, within a time budget."""

from collections.abc import Iterator
from itertools import zip_longest

import numpy as np

from annotations.projects.projects import LabelInfo
from annotations.teaching.hints import save_hints
from sidu_core.errors import DownloadError
from sidu_core.teaching.learner import ANSWERS_THAT_REPLACE_HINTS, Learner
from sidu_core.teaching.lessons import Hint, Place
from sidu_core.training.run import public_name
from sidu_workbench.teaching.classroom import Classroom
from sidu_workbench.teaching.course import Course, Preparation, statement_of
from sidu_workbench.teaching.preparing import Preparer

_TEXTS, _PASSAGES_OF_EACH = 10, 3
_STAGE = "Asking the entailment model"


def unhinted(course: Course, preparation: Preparation, labels: list[LabelInfo]) -> list[LabelInfo]:
    """A class gets no hints: what decides between classes are the words in which they differ."""
    if not course.hint_seconds:
        return []
    return [x for x in labels if not x.group and statement_of(x) not in preparation.hinted]


def add_hints(preparer: Preparer, classroom: Classroom) -> None:
    """Labels take turns, so that each has had its best texts judged when the time is up."""
    course, report = preparer.course, preparer.report
    labels = unhinted(course, preparer.preparation, preparer.labels)
    learners = ((x, classroom.learner(preparer.project, x, preparer.labels)) for x in labels)
    turns = [
        [(statement_of(label), places) for places in _candidates(learner)]
        for label, learner in learners
        if learner and learner.lessons.count < ANSWERS_THAT_REPLACE_HINTS
    ]
    work = [turn for each_labels in zip_longest(*turns) for turn in each_labels if turn]
    note = ""
    try:
        if work:
            preparer.fetch(course.entailment_model)
    except DownloadError:
        work, note = [], "The entailment model could not be downloaded, so teaching goes without."
    if work:
        from sidu_core.teaching.entailment import EntailmentModel

        report("Loading the entailment model")
        model, started = EntailmentModel(course.entailment_model, preparer.device), report.seconds
    for done, (statement, places) in enumerate(work):
        if (spent := (report.seconds - started) / course.hint_seconds) >= 1:
            break
        report(_STAGE, max(spent, done / len(work)))
        passages = [classroom.seats[x.text_hash].text[x.start : x.end] for x in places]
        judged = zip(places, model.judge(passages, statement), strict=True)
        hints = [Hint(place, chance) for place, chance in judged if chance is not None]
        save_hints(preparer.store, statement, public_name(course.entailment_model), hints)
    if labels:
        hinted = (*preparer.preparation.hinted, *map(statement_of, labels))
        preparer.note(hinted=hinted, hint_note=note)


def _candidates(learner: Learner) -> Iterator[list[Place]]:
    pool, scores = learner.pool, learner.start.learnt.scores
    judged = {hint.place.text_hash for hint in learner.lessons.hints}
    for text in np.argsort(-scores[pool.best_of_each(scores)])[:_TEXTS]:
        own = pool.passages_of(text)
        best = own.start + np.argsort(-scores[own])[:_PASSAGES_OF_EACH]
        if pool.texts[text].text_hash not in judged:
            yield list(map(pool.place, best))
