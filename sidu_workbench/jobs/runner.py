"""Run one job of any kind, and store its result or the reason that there is none."""

import threading
import time
from typing import Any

from annotations.runs import job_rows
from annotations.runs.job_rows import ClaimedJob, ListedJob
from annotations.store import Store, StoreUnavailableError
from sidu_core.errors import SiduError
from sidu_core.models.sources import is_at_hand
from sidu_workbench.jobs.failures import why_it_failed
from sidu_workbench.jobs.kinds import JobKinds, JobResult, RunningJob
from sidu_workbench.jobs.monitor import DOWNLOAD_SECONDS, JobMonitor, WithdrawnError
from sidu_workbench.workspace.model_folders import ModelFolders
from sidu_workbench.workspace.model_sharing import sync_models

_RETRY_SECONDS = 1.0


class JobRunner:
    def __init__(self, store: Store, worker_id: str, kinds: JobKinds) -> None:
        self._store = store
        self._worker_id = worker_id
        self._kinds = kinds
        self._kept: dict[object, Any] = {}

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

    def _compute(self, job: ClaimedJob) -> JobResult:
        sync_models(self._store)
        kind = self._kinds.find(job.kind)
        monitor = JobMonitor(self._store, job, self._run_meanwhile, self._can_run_meanwhile)
        return kind.run(RunningJob(self._store, job, monitor, self._kept), kind.parse(job.request))

    def _can_run_meanwhile(self, waiting: ListedJob, seconds: float) -> bool:
        """Whether a waiting job can run within a pause of so many seconds."""
        try:
            kind = self._kinds.find(waiting.kind)
            request = kind.parse(waiting.request)
        except SiduError:
            return True  # it fails at once, with its own message
        if not kind.can_run_in_a_pause(request):
            return False
        name = kind.model_name(request)
        if name is None or seconds > DOWNLOAD_SECONDS:
            return True
        return is_at_hand(ModelFolders(self._store.folder).source(name))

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
