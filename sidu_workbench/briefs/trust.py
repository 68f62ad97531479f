"""Say how far a model's top passages can be trusted, from the project's latest study of it."""

from collections.abc import Iterator

from annotations.projects.projects import ProjectInfo
from annotations.runs import study_rows
from annotations.store import Store
from sidu_core.explainers.passage import PASSAGE
from sidu_core.explanation import Prediction
from sidu_core.metrics.significance import FEWEST_DOCUMENTS
from sidu_core.models.card import Card
from sidu_workbench.phrases import capitalised, count
from sidu_workbench.studies.design import Study, list_studies
from sidu_workbench.studies.summary import Row
from sidu_workbench.studies.summary_tables import count_of
from sidu_workbench.studies.table_cache import recent_tables
from sidu_workbench.workspace.model_versions import version_name

_OTHER_THRESHOLDS = "It used other thresholds than this brief, so it found other labels."


def trust_lines(
    store: Store, project: ProjectInfo, prediction: Prediction, card: Card | None = None
) -> list[str]:
    """Only a study of these weights, read as a brief reads, says anything about this brief."""
    # A calibrated model's brief quotes the top word's sentence, and any other's the top sentence.
    is_calibrated = card is not None and any(label.calibration for label in card.labels)
    metric = "prox_top1" if is_calibrated else "sentence_prox_top1"
    is_studied, of_other_weights = False, None
    for study in list_studies(store, project.id):
        for index, arm in enumerate(study.design.arms):
            is_studied |= (is_same := arm.weights == prediction.weights)
            if not is_same and arm.model.name in (
                prediction.model,
                version_name(prediction.model, arm.weights),
            ):
                of_other_weights = of_other_weights or study
            if is_same and arm.reading == "auto" and PASSAGE.name in study.design.methods:
                summary = recent_tables(store, study)[0].summary
                row = next(x for x in summary.rows if (x.arm, x.method) == (index, PASSAGE.name))
                if row.pairs:
                    learnt = summary.learnt_from[index]
                    lines = [
                        *_findings(study, row, metric),
                        *_limits(store, project, study, row, learnt),
                    ]
                    is_alike = arm.thresholds == prediction.thresholds
                    return lines if is_alike else [*lines, _OTHER_THRESHOLDS]
    lacking = (
        "No study of this model has results for passage evidence under the reading auto"
        if is_studied
        else "No study of this model has been run in this project"
    )
    lines = [f"{lacking}, so how often its passages are right is not known."]
    if of_other_weights:
        lines.append(f"{capitalised(of_other_weights.title)} was of another model of this name.")
    return lines


def _findings(study: Study, row: Row, metric: str) -> list[str]:
    if not row.correct_pairs:
        had = count(row.pairs, "label")
        return [f"In {study.title}, the model predicted none of the {had} that had evidence."]
    whose = "model-labelled" if study.sample.model_labelled else "expert"
    chance, documents = row.estimates[f"{metric}_chance"].total, row.estimates[metric].documents
    return [
        f"The top passage was near {whose} evidence in {count_of(row, metric):,} of "
        f"{count(row.correct_pairs, 'case')}; chance is {chance:,.{int(chance < 10)}f}.",
        f"From {study.title}, on {count(documents, 'document')}. Near is within "
        f"{study.design.scoring.w} characters. A case is a label that the model got right, "
        f"which it did for {row.correct_pairs:,} of the {row.pairs:,} that had evidence.",
        *(["That is too few documents to rely on."] if documents < FEWEST_DOCUMENTS else []),
    ]


def _limits(
    store: Store, project: ProjectInfo, study: Study, row: Row, learnt: int
) -> Iterator[str]:
    """Of this model's passages alone. The study's own caveats also name its other models."""
    if names := [label.name for label in project.labels if label.id in study.design.labels]:
        yield f"It covered only these labels: {', '.join(names)}."
    if learnt:
        yield f"The model learnt from {learnt:,} of its documents, which flatters it."
    if row.failed:
        yield f"It left out {count(row.failed, 'document')} on which the model failed."
    if study_rows.tally(store, study.id).ended < study.step_count:
        yield "It is not finished."
