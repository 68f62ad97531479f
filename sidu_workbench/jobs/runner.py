"""Run one job: get its model, compute, and store the result or the reason that there is none."""

from __future__ import annotations

import threading
import time
from typing import TYPE_CHECKING, Any

from annotations.projects.projects import find_project
from annotations.runs import job_rows
from annotations.runs.job_rows import ClaimedJob
from annotations.store import Store, StoreUnavailableError
from sidu_core.errors import SiduError
from sidu_core.models.sources import locate_base
from sidu_core.training.dataset import Dataset
from sidu_core.training.status import Reporter
from sidu_workbench.briefs.jobs import compute_brief
from sidu_workbench.inference.jobs import compute
from sidu_workbench.inference.model_shelf import ModelShelf, download
from sidu_workbench.inference.requests import (
    BriefRequest,
    EvaluationRequest,
    ModelChoice,
    StudyRequest,
    TextRequest,
    TrainingRequest,
    parse_request,
)
from sidu_workbench.jobs.failures import why_it_failed
from sidu_workbench.jobs.monitor import JobMonitor, WithdrawnError
from sidu_workbench.models.evaluating import evaluate_on
from sidu_workbench.models.orders import ModelOrder, carry_out
from sidu_workbench.studies.design import find_study
from sidu_workbench.studies.steps import run_step, score_stored
from sidu_workbench.studies.survey import survey
from sidu_workbench.workspace.model_folders import ModelFolders
from sidu_workbench.workspace.model_sharing import sync_models
from sidu_workbench.workspace.purging import drop_stray_embeddings

if TYPE_CHECKING:
    from sidu_core.models.model import Model

_RETRY_SECONDS = 1.0


class JobRunner:
    def __init__(self, store: Store, worker_id: str) -> None:
        self._store = store
        self._worker_id = worker_id
        self._folders = ModelFolders(store.folder)
        self._shelf = ModelShelf(self._folders)

    def run(self, key: str) -> None:
        job = job_rows.claim(self._store, key, self._worker_id)
        if job is None:
            return
        try:
            job_rows.finish(self._store, job, *self._compute(job))
        except WithdrawnError:
            pass
        except Exception as error:
            self._fail(job, why_it_failed(error), may_pass=isinstance(error, StoreUnavailableError))

    def _run_meanwhile(self, key: str) -> None:
        """The paused job may be deep inside torch, whose modes belong to its thread."""
        thread = threading.Thread(target=self.run, args=(key,), daemon=True)
        thread.start()
        thread.join()

    def _fail(self, job: ClaimedJob, message: str, *, may_pass: bool) -> None:
        """Waits out a full disk or a lost connection, or the job would seem to run forever."""
        while True:
            try:
                return job_rows.fail(self._store, job, message, may_pass=may_pass)
            except StoreUnavailableError:
                time.sleep(_RETRY_SECONDS)

    def _compute(self, job: ClaimedJob) -> tuple[dict[str, Any], bytes | None]:
        request = parse_request(job.request)
        sync_models(self._store)
        monitor = JobMonitor(self._store, job, self._run_meanwhile)
        if isinstance(request, TrainingRequest):
            self._train(job.key, request.making, monitor)
            job_rows.revive(self._store, job)
            return {}, None
        if isinstance(request, StudyRequest):
            self._study(request, monitor)
            return {}, None
        from sidu_core.models.classifier import Classifier

        model = self._shelf.take(request.model.name, request.model.device, monitor)
        monitor.start_clock()
        classifier = Classifier(model, request.model.settings)
        if isinstance(request, BriefRequest):
            assert job.text_hash
            brief = compute_brief(self._store, model, job.text_hash, request, monitor.report)
            return brief.model_dump(mode="json"), None
        if isinstance(request, TextRequest):
            assert job.text_hash
            return compute(
                self._store, model, job.text_hash, request, monitor.report, monitor.preview
            )
        project = find_project(self._store, request.project)
        assert project, "projects are never deleted"
        found = (
            evaluate_on(self._store, project, classifier, Reporter(monitor.watch))
            if isinstance(request, EvaluationRequest)
            else survey(self._store, project, request, model, monitor.report)
        )
        return found.model_dump(mode="json"), None

    def _study(self, request: StudyRequest, monitor: JobMonitor) -> None:
        study = find_study(self._store, request.study)
        if study is None:
            raise WithdrawnError
        if request.step is None:
            return score_stored(self._store, study, monitor.report)

        def take(model: ModelChoice) -> Model:
            return self._shelf.take(model.name, model.device, monitor)

        return run_step(self._store, study, request.step, take, monitor.yielding)

    def _train(self, key: str, order: ModelOrder, monitor: JobMonitor) -> None:
        work = self._folders.work_folder(key)
        if (examples := job_rows.given_to(self._store, key)) is None:
            raise SiduError("this job's examples are gone; discard it and start a new one")
        dataset = Dataset.model_validate_json(examples)
        # The order may come from another host, whose workspace lies elsewhere.
        order = order.model_copy(update={"folder": self._folders.folder_for(order.folder.name)})
        download(self._folders.source(order.base), locate_base, monitor)
        monitor.start_clock()
        carry_out(self._store, order, dataset, work / "checkpoints", monitor.watch)
        self._folders.clear_work(key)
        drop_stray_embeddings(self._store)  # of what was purged meanwhile
