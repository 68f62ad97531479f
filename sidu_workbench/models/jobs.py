"""The jobs that make a model, and that evaluate one on a project."""

from pydantic import BaseModel

from annotations.projects.projects import find_project
from annotations.runs import job_rows
from sidu_core.errors import SiduError
from sidu_core.models.sources import locate_base
from sidu_core.training.dataset import Dataset
from sidu_core.training.status import Reporter
from sidu_workbench.inference.model_choice import ModelChoice
from sidu_workbench.inference.model_shelf import download, load_for_job
from sidu_workbench.jobs.kinds import JobKind, JobResult, RunningJob
from sidu_workbench.models.evaluating import evaluate_on
from sidu_workbench.models.orders import ModelOrder, carry_out
from sidu_workbench.workspace.model_folders import ModelFolders
from sidu_workbench.workspace.purging import drop_stray_embeddings


class TrainingRequest(BaseModel, frozen=True):
    order: ModelOrder

    @property
    def model_name(self) -> str:
        return self.order.folder.name

    @property
    def description(self) -> str:
        return f"Making {self.model_name}"


class EvaluationRequest(BaseModel, frozen=True):
    model: ModelChoice
    stamp: str  # of the model's files
    project: str

    @property
    def model_name(self) -> str:
        return self.model.name

    @property
    def description(self) -> str:
        return f"Evaluating {self.model_name} on {self.project}"

    @property
    def subject(self) -> tuple[str, str]:
        return self.model.name, self.project


def _train(job: RunningJob, request: TrainingRequest) -> JobResult:
    store, key, folders = job.store, job.row.key, ModelFolders(job.store.folder)
    if (examples := job_rows.given_to(store, key)) is None:
        raise SiduError("this job's examples are gone; discard it and start a new one")
    dataset = Dataset.model_validate_json(examples)
    # The order may come from another host, whose workspace lies elsewhere.
    order = request.order.model_copy(update={"folder": folders.folder_for(request.model_name)})
    with folders.finding(order.base) as base:
        download(base, locate_base, job.monitor)
    job.monitor.start_clock()
    carry_out(store, order, dataset, folders.work_folder(key) / "checkpoints", job.monitor.watch)
    folders.clear_work(key)
    drop_stray_embeddings(store)  # of what was purged meanwhile
    job_rows.revive(store, job.row)
    return {}, None


def _evaluate(job: RunningJob, request: EvaluationRequest) -> JobResult:
    from sidu_core.models.classifier import Classifier

    classifier = Classifier(load_for_job(job, request.model), request.model.settings)
    project = find_project(job.store, request.project)
    assert project, "projects are never deleted"
    evaluation = evaluate_on(job.store, project, classifier, Reporter(job.monitor.watch))
    return evaluation.model_dump(mode="json"), None


TRAINING = JobKind(
    name="training",
    request=TrainingRequest,
    run=_train,
    title=lambda _: "Making a model",
    model_name=lambda request: request.order.base,
    # The Trainer keeps state for the whole process.
    can_run_in_a_pause=lambda request: request.order.kind != "finetune",
)
EVALUATION = JobKind(
    name="evaluation",
    request=EvaluationRequest,
    run=_evaluate,
    title=lambda _: "Evaluating a model",
    model_name=lambda request: request.model_name,
)
