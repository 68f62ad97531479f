"""The job that runs SIDU's masks one by one."""

from sidu_core.explainers import EXPLAINERS, sidu_trace
from sidu_core.explainers.sidu import SiduOptions
from sidu_core.explanation import Prediction
from sidu_core.models.progress import Progress
from sidu_workbench.inference.model_choice import ModelChoice
from sidu_workbench.inference.plans import reading_key_part
from sidu_workbench.inference.text_jobs import TextRequest, TextWork, text_job_kind
from sidu_workbench.jobs.kinds import JobResult
from sidu_workbench.jobs.planned_job import PlannedJob, job_key


class MaskTraceRequest(TextRequest, frozen=True):
    weights: str
    method: str
    masks: int


def _trace(work: TextWork, request: MaskTraceRequest) -> JobResult:
    from sidu_core.models.classifier import open_scorer

    classifier = work.classifier(request.model, weights=request.weights)
    scorer = open_scorer(classifier, work.text, Progress(work.report))
    options = SiduOptions(masks=request.masks)
    trace = sidu_trace.trace_masks(scorer, classifier.labels, request.method, options)
    return trace.model_dump(mode="json"), None


MASK_TRACE = text_job_kind(
    name="mask-trace", request=MaskTraceRequest, compute=_trace, title=lambda _: "SIDU's masks"
)


def plan_mask_trace(
    text_hash: str, model: ModelChoice, prediction: Prediction, method: str, masks: int
) -> PlannedJob:
    request = MaskTraceRequest(model=model, weights=prediction.weights, method=method, masks=masks)
    explainer, asked = EXPLAINERS[method], request.model_dump(exclude={"model"})
    key = job_key(
        text_hash, asked, reading_key_part(prediction), explainer.version, sidu_trace.VERSION
    )
    options = explainer.choose_options("paper", {"masks": masks})
    estimate = explainer.estimate_seconds(options, prediction)
    return PlannedJob(MASK_TRACE, key, text_hash, request, estimate)
