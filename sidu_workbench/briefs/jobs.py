"""The jobs that find a brief's passages, and that answer a what-if."""

from annotations.runs import results
from sidu_core.api import DEFAULT_SEED
from sidu_core.explainers.passage import PASSAGE
from sidu_core.explanation import Explanation
from sidu_core.findings import find_passages, labels_worth_showing
from sidu_core.what_if import Edit, WhatIf
from sidu_workbench.briefs.content import Findings
from sidu_workbench.inference.plans import plan_explanation, prediction_job
from sidu_workbench.inference.text_jobs import (
    TextRequest,
    TextWork,
    compute_and_keep,
    text_job_kind,
)
from sidu_workbench.inference.thresholds import with_thresholds
from sidu_workbench.jobs.kinds import JobResult


class BriefRequest(TextRequest, frozen=True):
    prediction: str  # its key
    thresholds: dict[str, float]


class WhatIfRequest(TextRequest, frozen=True):
    weights: str
    thresholds: dict[str, float]
    edits: tuple[Edit, ...]
    overturn: str | None  # a label, in place of edits


def _brief(work: TextWork, request: BriefRequest) -> JobResult:
    """The prediction and the heatmaps are stored as Compare would store them."""
    from sidu_core.models.classifier import Classifier

    store, model, text_hash, report = work.store, work.model, work.text_hash, work.report
    text, keys = work.text, {}
    reading = 1.0 if model.network.reads_passages else 0.5  # its share of the work

    def tell(share: float) -> None:
        report(reading + (1 - reading) * share)

    predicting = prediction_job(request.prediction, text_hash, request.model)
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
    return Findings(findings=findings, explanations=keys).model_dump(mode="json"), None


def _what_if(work: TextWork, request: WhatIfRequest) -> JobResult:
    classifier = work.classifier(
        request.model, weights=request.weights, thresholds=request.thresholds
    )
    what_if = WhatIf(classifier, work.text, work.report)
    if request.overturn:
        return what_if.fewest_passages(request.overturn).model_dump(mode="json"), None
    return what_if.outcome(request.edits).model_dump(mode="json"), None


BRIEF = text_job_kind(name="brief", request=BriefRequest, compute=_brief, title=lambda _: "Brief")
WHAT_IF = text_job_kind(
    name="what-if", request=WhatIfRequest, compute=_what_if, title=lambda _: "What-if"
)
