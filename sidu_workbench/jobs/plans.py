"""A job's estimate, and the key under which its result is kept and reused."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sidu_core import findings, what_if
from sidu_core.explainers import EXPLAINERS, sidu_trace
from sidu_core.explainers.interface import Explainer, Options
from sidu_core.explainers.passage import PASSAGE
from sidu_core.explanation import Prediction
from sidu_core.metrics import faithfulness
from sidu_core.models.settings import PARAGRAPH_READINGS
from sidu_core.models.sources import stamp
from sidu_core.text.segments import SPLITTER_VERSION
from sidu_workbench.jobs.requests import (
    AnyRequest,
    BriefRequest,
    ExplanationOrder,
    FaithfulnessRequest,
    ModelChoice,
    Request,
    StepsRequest,
    WhatIfRequest,
)
from sidu_workbench.models.library import Library

# Until a prediction has timed the model, BERT-base's order of magnitude stands in.
_WORDS_PER_SECOND = {"cpu": 600, "gpu": 30_000}
_WORDS_IN_A_WINDOW = 600
_PASSES_OF_A_SEARCH = 10.0  # roughly, where windows are cut anew


@dataclass(frozen=True)
class PlannedJob:
    key: str
    text_hash: str | None
    request: AnyRequest
    estimate_seconds: float
    given: bytes | None = None  # a training job's examples


def plan_prediction(
    library: Library, text_hash: str, model: ModelChoice, word_count: int, *, on_cpu: bool
) -> PlannedJob:
    # Hashing the weights is the worker's job; the stamp notices that they may have changed.
    key = prediction_key(text_hash, model, stamp(library.source(model.name)))
    settings = model.settings
    if settings.reading in (*PARAGRAPH_READINGS, "truncate"):
        word_count = min(word_count, settings.max_tokens or _WORDS_IN_A_WINDOW)
    return PlannedJob(key, text_hash, Request(model=model), reading_seconds(word_count, on_cpu))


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
    key = job_key(text_hash, order.model_dump(), _how_read(prediction), explainer.version)
    estimate = explainer.estimate_seconds(options, prediction)
    return PlannedJob(key, text_hash, Request(model=model, order=order), estimate)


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
    key = job_key(text_hash, asked, _how_read(prediction), faithfulness.VERSION)
    return PlannedJob(key, text_hash, request, faithfulness.PASSES * prediction.seconds_per_pass)


def plan_brief(predicting: PlannedJob, thresholds: Mapping[str, float]) -> PlannedJob:
    """One job makes the prediction and finds the passages, so that neither waits for the page."""
    assert isinstance(predicting.request, Request)
    model, own = predicting.request.model, dict(thresholds)
    request = BriefRequest(model=model, prediction=predicting.key, thresholds=own)
    key = job_key(predicting.key, own, findings.VERSION, PASSAGE.version)
    return replace(predicting, key=key, request=request)


def plan_what_if(
    text_hash: str,
    brief: BriefRequest,
    prediction: Prediction,
    edits: Sequence[what_if.Edit],
    overturn: str | None,
) -> PlannedJob:
    request = WhatIfRequest(
        model=brief.model,
        weights=prediction.weights,
        thresholds=brief.thresholds,
        edits=tuple(edits),
        overturn=overturn,
    )
    asked = request.model_dump(exclude={"model"})
    key = job_key(text_hash, asked, _how_read(prediction), what_if.VERSION)
    search = 1.0 if prediction.strongest else _PASSES_OF_A_SEARCH
    passes = search if overturn else min(1.0, len(edits) / prediction.window_count)
    return PlannedJob(key, text_hash, request, passes * prediction.seconds_per_pass)


def plan_steps(
    text_hash: str, model: ModelChoice, prediction: Prediction, method: str, masks: int
) -> PlannedJob:
    request = StepsRequest(model=model, weights=prediction.weights, method=method, masks=masks)
    explainer, asked = EXPLAINERS[method], request.model_dump(exclude={"model"})
    key = job_key(text_hash, asked, _how_read(prediction), explainer.version, sidu_trace.VERSION)
    options = explainer.choose_options("paper", {"masks": masks})
    return PlannedJob(key, text_hash, request, explainer.estimate_seconds(options, prediction))


def _how_read(prediction: Prediction) -> object:
    pooling = prediction.pooling if prediction.window_count > 1 else None
    return prediction.reading, prediction.reading_options, pooling, prediction.precision


def job_key(*parts: object) -> str:
    return hashlib.sha256(
        json.dumps([SPLITTER_VERSION, *parts], sort_keys=True).encode()
    ).hexdigest()
