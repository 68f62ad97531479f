"""Jobs that make or evaluate a model."""

import uuid
from dataclasses import dataclass

from annotations.runs import job_rows
from annotations.store import Store
from sidu_core.errors import SiduError
from sidu_core.training.dataset import Dataset
from sidu_core.training.status import Status
from sidu_workbench.inference.requests import EvaluationRequest, TrainingRequest, parse_request
from sidu_workbench.jobs.planned_job import PlannedJob
from sidu_workbench.jobs.queue import job_queue
from sidu_workbench.models.orders import ModelOrder
from sidu_workbench.workspace.model_folders import ModelFolders


@dataclass(frozen=True)
class ModelJob:
    row: job_rows.TextlessJob
    request: TrainingRequest | EvaluationRequest

    @property
    def is_active(self) -> bool:
        return self.row.state in job_rows.ACTIVE

    @property
    def status(self) -> Status | None:
        return Status.model_validate(self.row.preview) if self.row.preview else None


def list_jobs(store: Store) -> list[ModelJob]:
    requests = ((row, parse_request(row.request)) for row in job_rows.textless(store))
    return [
        ModelJob(row, request)
        for row, request in requests
        if isinstance(request, TrainingRequest | EvaluationRequest)
    ]


def start_training(store: Store, order: ModelOrder, dataset: Dataset, seconds: float) -> str:
    """The examples are kept as they are now, so that a run resumes on the same ones."""
    order.destination.check()
    for job in list_jobs(store):
        is_same = isinstance(job.request, TrainingRequest) and job.request.making.folder
        if is_same == order.folder and job.is_active:
            raise SiduError(f"a model named {order.folder.name} is being made already")
    key, examples = uuid.uuid4().hex, dataset.model_dump_json().encode()
    job_queue(store).submit(PlannedJob(key, None, TrainingRequest(making=order), seconds, examples))
    return key


def start_evaluation(store: Store, request: EvaluationRequest, seconds: float) -> str:
    """It takes the place of an earlier one of this model on this project."""
    for job in list_jobs(store):
        if isinstance(job.request, EvaluationRequest) and job.request.subject == request.subject:
            discard(store, job)
    key = uuid.uuid4().hex
    job_queue(store).submit(PlannedJob(key, None, request, seconds))
    return key


def resume(store: Store, job: ModelJob) -> None:
    job_queue(store).submit(PlannedJob(job.row.key, None, job.request, job.row.estimate_seconds))


def discard(store: Store, job: ModelJob) -> None:
    job_rows.remove(store, job.row.key)
    ModelFolders(store.folder).clear_work(job.row.key)
