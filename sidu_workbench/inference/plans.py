"""The keys and estimates of the jobs that predict, explain and test faithfulness."""

from typing import Any

from sidu_core.explainers.interface import Explainer, Options
from sidu_core.explanation import Prediction
from sidu_core.metrics import faithfulness
from sidu_core.models.settings import PARAGRAPH_READINGS
from sidu_core.models.sources import stamp
from sidu_workbench.inference.jobs import (
    EXPLANATION,
    FAITHFULNESS,
    PREDICTION,
    ExplanationOrder,
    ExplanationRequest,
    FaithfulnessRequest,
    PredictionRequest,
)
from sidu_workbench.inference.model_choice import ModelChoice
from sidu_workbench.jobs.planned_job import PlannedJob, job_key
from sidu_workbench.workspace.model_folders import ModelFolders

# Until a prediction has timed the model, BERT-base's order of magnitude stands in.
_WORDS_PER_SECOND = {"cpu": 600, "gpu": 30_000}
_WORDS_IN_A_WINDOW = 600


def plan_prediction(
    folders: ModelFolders, text_hash: str, model: ModelChoice, word_count: int, *, on_cpu: bool
) -> PlannedJob:
    # Hashing the weights is the worker's job; the stamp notices that they may have changed.
    key = prediction_key(text_hash, model, stamp(folders.source(model.name)))
    settings = model.settings
    if settings.reading in (*PARAGRAPH_READINGS, "truncate"):
        word_count = min(word_count, settings.max_tokens or _WORDS_IN_A_WINDOW)
    return prediction_job(key, text_hash, model, reading_seconds(word_count, on_cpu))


def prediction_job(
    key: str, text_hash: str, model: ModelChoice, seconds: float = 0.0
) -> PlannedJob:
    return PlannedJob(PREDICTION, key, text_hash, PredictionRequest(model=model), seconds)


def prediction_key(text_hash: str, model: ModelChoice, files_stamp: str) -> str:
    return job_key(text_hash, model.model_dump(), files_stamp)


def reading_seconds(word_count: float, on_cpu: bool) -> float:
    return word_count / _WORDS_PER_SECOND["cpu" if on_cpu else "gpu"]


def plan_explanation(
    text_hash: str,
    model: ModelChoice,
    prediction: Prediction,
    explainer: Explainer[Any],
    options: Options,
    label: str,
    seed: int,
) -> PlannedJob:
    order = ExplanationOrder(
        weights=prediction.weights,
        method=explainer.name,
        label=label,
        options=options.model_dump(),
        seed=seed,
    )
    key = job_key(text_hash, order.model_dump(), reading_key_part(prediction), explainer.version)
    estimate = explainer.estimate_seconds(options, prediction)
    request = ExplanationRequest(model=model, order=order)
    return PlannedJob(EXPLANATION, key, text_hash, request, estimate)


def plan_faithfulness(
    text_hash: str,
    model: ModelChoice,
    prediction: Prediction,
    label: str,
    explanation: str | None,
    seed: int,
) -> PlannedJob:
    seed = 0 if explanation else seed  # only the random ranking depends on it
    request = FaithfulnessRequest(
        model=model, weights=prediction.weights, label=label, explanation=explanation, seed=seed
    )
    asked = request.model_dump(exclude={"model"})
    key = job_key(text_hash, asked, reading_key_part(prediction), faithfulness.VERSION)
    estimate = faithfulness.PASSES * prediction.seconds_per_pass
    return PlannedJob(FAITHFULNESS, key, text_hash, request, estimate)


def reading_key_part(prediction: Prediction) -> object:
    pooling = prediction.pooling if prediction.window_count > 1 else None
    return prediction.reading, prediction.reading_options, pooling, prediction.precision
