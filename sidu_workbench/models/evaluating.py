"""Evaluate any classifier on a project's test documents."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from annotations.projects.documents import get_text
from annotations.projects.projects import ProjectInfo
from annotations.spans.training_data import Selection, project_dataset
from annotations.store import Store
from sidu_core.api import DEFAULT_SEED
from sidu_core.errors import SiduError
from sidu_core.models.card import Evaluation, Record
from sidu_core.training.dataset import Dataset, prepare
from sidu_core.training.splits import own_split
from sidu_core.training.status import Reporter
from sidu_workbench.inference.label_matching import project_labels
from sidu_workbench.workspace.model_folders import Made, ModelFolders

if TYPE_CHECKING:
    from sidu_core.models.classifier import Classifier


class ProjectEvaluation(Record):
    evaluation: Evaluation
    split: str
    labelled_by: tuple[str, ...]
    notes: tuple[str, ...]
    weights: str = ""  # that were evaluated; the first release did not store them


def evaluate_on(
    store: Store, project: ProjectInfo, classifier: Classifier, report: Reporter
) -> ProjectEvaluation:
    from sidu_core.training.evaluation import evaluate

    made = ModelFolders(store.folder).made(classifier.name)
    dataset = _split(_matched_dataset(store, project, classifier, made), made)
    test, rows = dataset.part("test"), []
    done, total = 0, sum(example.word_count for example in test)

    def progress(before: int, words: int, share: float) -> None:
        report("Predicting", (before + words * share) / total)

    for example in test:
        text = get_text(store, example.text_hash)
        prediction = classifier.predict(text, progress=partial(progress, done, example.word_count))
        rows.append([name in prediction.predicted for name in dataset.label_names])
        done += example.word_count
    report("Training the baselines")
    evaluation = evaluate(dataset, partial(get_text, store), np.array(rows))
    known = sum(bool(made and made.learnt_from.role_of(one.text_hash)) for one in test)
    return ProjectEvaluation(
        evaluation=evaluation.model_copy(update={"learnt_from": known}),
        split=dataset.split,
        labelled_by=dataset.labelled_by,
        notes=dataset.notes,
        weights=classifier.weights,
    )


def _matched_dataset(
    store: Store, project: ProjectInfo, classifier: Classifier, made: Made | None
) -> Dataset:
    matches = project_labels(store, project, classifier.name, classifier.labels)
    topics = {label.name: name for name, members in matches.items() for label in members}
    if not topics:
        raise SiduError(
            f"none of this model's labels is matched to one of {project.name}'s; "
            "match them on Compare"
        )
    as_it_learnt = bool(made and made.card.project == project.name and made.card.model_labelled)
    selection = Selection(labels=tuple(topics), topics=topics, model_labelled=as_it_learnt)
    raw = project_dataset(store, project, selection)
    if unmatched := [name for name in classifier.labels if not matches.get(name)]:
        note = f"Left out, because the project has no match for them: {', '.join(unmatched)}."
        raw = raw.model_copy(update={"notes": (*raw.notes, note)})
    return raw


def _split(raw: Dataset, made: Made | None) -> Dataset:
    """Where the data has no split, a model that learnt from some of it is tested on the rest."""
    roles = [made.learnt_from.role_of(one.text_hash) if made else None for one in raw.examples]
    if not {"train", None} <= set(roles) or any(own_split(one.split) for one in raw.examples):
        return prepare(raw, DEFAULT_SEED)
    examples = tuple(
        example.model_copy(update={"split": role or "test"})
        for example, role in zip(raw.examples, roles, strict=True)
    )
    dataset = prepare(raw.model_copy(update={"examples": examples}), DEFAULT_SEED)
    return dataset.model_copy(update={"split": "tested on all that the model did not learn from"})
