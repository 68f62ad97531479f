"""The worker's part of a brief."""

from __future__ import annotations

from typing import TYPE_CHECKING

from annotations.projects.documents import get_text
from annotations.runs import results
from annotations.store import Store
from sidu_core.api import DEFAULT_SEED
from sidu_core.explainers.passage import PASSAGE
from sidu_core.explanation import Explanation
from sidu_core.findings import find_passages, labels_worth_showing
from sidu_core.models.progress import Report
from sidu_workbench.briefs.content import Findings
from sidu_workbench.inference.jobs import compute_and_keep
from sidu_workbench.inference.plans import plan_explanation
from sidu_workbench.inference.requests import BriefRequest, Request
from sidu_workbench.inference.thresholds import with_thresholds
from sidu_workbench.jobs.planned_job import PlannedJob

if TYPE_CHECKING:
    from sidu_core.models.model import Model


def compute_brief(
    store: Store, model: Model, text_hash: str, request: BriefRequest, report: Report
) -> Findings:
    """The prediction and the heatmaps are stored as Compare would store them."""
    from sidu_core.models.classifier import Classifier

    text, keys = get_text(store, text_hash), {}
    reading = 1.0 if model.network.reads_passages else 0.5  # its share of the work

    def tell(share: float) -> None:
        report(reading + (1 - reading) * share)

    predicting = PlannedJob(request.prediction, text_hash, Request(model=request.model), 0.0)
    compute_and_keep(store, model, predicting, lambda share: report(reading * share))
    stored = results.load_prediction(store, predicting.key)
    assert stored
    prediction = with_thresholds(stored, request.thresholds)

    def explain(label: str) -> Explanation:
        how = (PASSAGE, PASSAGE.options(), label, DEFAULT_SEED)
        job = plan_explanation(text_hash, request.model, prediction, *how)
        keys[label] = job.key
        if not (found := results.find_explanation(store, job.key, text)):
            compute_and_keep(store, model, job, tell)
        return found or results.load_explanation(store, job.key, text_hash)

    labels = labels_worth_showing(prediction)
    if labels:
        explain(labels[0])  # first, since it can tell its progress
    classifier = Classifier(model, request.model.settings)
    findings = find_passages(classifier, text, prediction, labels, explain, lambda _: tell(1.0))
    return Findings(findings=findings, explanations=keys)
