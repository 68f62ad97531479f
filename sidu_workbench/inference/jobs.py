"""Run a model on one text, and give the result as it is stored."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from annotations.projects.documents import get_text
from annotations.runs import job_rows, results
from annotations.store import Store
from sidu_core.errors import SiduError
from sidu_core.explainers.sidu import SiduOptions
from sidu_core.explainers.sidu_trace import trace_masks
from sidu_core.explanation import Explanation
from sidu_core.metrics.faithfulness import faithfulness
from sidu_core.models.progress import Progress, Report
from sidu_core.text.ranges import inside
from sidu_core.text.segments import words
from sidu_core.what_if import WhatIf
from sidu_workbench.inference.requests import (
    ExplanationOrder,
    MaskTraceRequest,
    Request,
    TextRequest,
    WhatIfRequest,
)
from sidu_workbench.jobs.planned_job import PlannedJob

if TYPE_CHECKING:
    from sidu_core.models.model import Model


def compute(
    store: Store,
    model: Model,
    text_hash: str,
    request: TextRequest,
    report: Report,
    preview: Callable[[Explanation], None] | None = None,
) -> tuple[dict[str, Any], bytes | None]:
    from sidu_core.explaining import run_explainer
    from sidu_core.models.classifier import Classifier, open_scorer

    text, classifier = get_text(store, text_hash), Classifier(model, request.model.settings)
    order = request.order if isinstance(request, Request) else request
    if order is None:
        return results.pack(classifier.predict(text, progress=report))
    if model.weights != order.weights:
        raise SiduError("the model's files changed while this waited; reload the page")
    if isinstance(order, ExplanationOrder):
        asked = (order.method, order.label, "paper", order.options, order.seed)
        return results.pack(run_explainer(classifier, text, *asked, report, preview))
    if isinstance(order, WhatIfRequest):
        asking = WhatIf(Classifier(model, order.model.settings, order.thresholds), text, report)
        found = (
            asking.fewest_passages(order.overturn)
            if order.overturn
            else asking.outcome(order.edits)
        )
        return found.model_dump(mode="json"), None
    scorer = open_scorer(classifier, text, Progress(report))
    if isinstance(order, MaskTraceRequest):
        steps = trace_masks(scorer, model.labels, order.method, SiduOptions(masks=order.masks))
        return steps.model_dump(mode="json"), None

    units = words(text)
    if order.explanation:
        scores = results.load_explanation(store, order.explanation, text_hash).view("word")[1]
    else:
        scores = np.random.default_rng([order.seed, int(text_hash[:8], 16)]).random(len(units))
        scores[inside(units, scorer.document.unread)] = np.nan
    return asdict(faithfulness(scorer, model.labels.index(order.label), units, scores)), None


def compute_and_keep(store: Store, model: Model, job: PlannedJob, report: Report) -> None:
    """Without the queue. The result is stored as if its own job had run."""
    assert job.text_hash
    assert isinstance(job.request, TextRequest)
    found = compute(store, model, job.text_hash, job.request, report)
    job_rows.add_done(store, job.key, job.text_hash, job.request.model_dump(mode="json"), *found)
