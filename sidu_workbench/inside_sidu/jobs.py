"""The job that runs SIDU's masks one by one."""

from sidu_core.explainers import EXPLAINERS, sidu_trace
from sidu_core.explanation import Prediction
from sidu_workbench.inference.plans import reading_key_part
from sidu_workbench.inference.requests import MaskTraceRequest, ModelChoice
from sidu_workbench.jobs.planned_job import PlannedJob, job_key


def plan_mask_trace(
    text_hash: str, model: ModelChoice, prediction: Prediction, method: str, masks: int
) -> PlannedJob:
    request = MaskTraceRequest(model=model, weights=prediction.weights, method=method, masks=masks)
    explainer, asked = EXPLAINERS[method], request.model_dump(exclude={"model"})
    key = job_key(
        text_hash, asked, reading_key_part(prediction), explainer.version, sidu_trace.VERSION
    )
    options = explainer.choose_options("paper", {"masks": masks})
    return PlannedJob(key, text_hash, request, explainer.estimate_seconds(options, prediction))
