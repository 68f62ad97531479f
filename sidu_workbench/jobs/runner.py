"""Run one job: get its model, compute, and store the result or the reason that there is none."""

import logging
import threading
import time

from annotations import job_rows, results
from annotations.documents import get_text
from annotations.job_rows import ClaimedJob
from annotations.store import Store, StoreUnavailableError
from sidu_core import Explanation, SiduError
from sidu_core.errors import first_line
from sidu_core.explanation import Prediction
from sidu_workbench.jobs.model_shelf import ModelShelf
from sidu_workbench.jobs.monitor import JobMonitor, WithdrawnError
from sidu_workbench.jobs.requests import Request

_RETRY_SECONDS = 1.0
_log = logging.getLogger(__name__)


class JobRunner:
    def __init__(self, store: Store, worker_id: str) -> None:
        self._store = store
        self._worker_id = worker_id
        self._shelf = ModelShelf()

    def run(self, key: str) -> None:
        job = job_rows.claim(self._store, key, self._worker_id)
        if job is None:
            return
        try:
            job_rows.finish(self._store, job, *results.pack(self._compute(job)))
        except WithdrawnError:
            pass
        except SiduError as error:
            self._fail(job, str(error))
        except MemoryError:
            self._fail(job, "There is too little memory; try the quick preset.")
        except Exception as error:
            _log.exception("job %s failed", key)
            self._fail(job, f"This failed unexpectedly: {first_line(error)}")

    def _run_meanwhile(self, key: str) -> None:
        """The paused job may be deep inside torch, whose modes belong to its thread."""
        thread = threading.Thread(target=self.run, args=(key,), daemon=True)
        thread.start()
        thread.join()

    def _fail(self, job: ClaimedJob, message: str) -> None:
        """Waits out a full disk, since the job would otherwise seem to run forever."""
        while True:
            try:
                return job_rows.fail(self._store, job, message)
            except StoreUnavailableError:
                time.sleep(_RETRY_SECONDS)

    def _compute(self, job: ClaimedJob) -> Prediction | Explanation:
        from sidu_core.explaining import run_explainer
        from sidu_core.models.classifier import Classifier

        request = Request.model_validate(job.request)
        monitor = JobMonitor(self._store, job, self._run_meanwhile)
        model = self._shelf.take(request.model.name, request.model.device, monitor)
        monitor.start_clock()
        classifier = Classifier(model, request.model.settings)
        text = get_text(self._store, job.text_hash)
        order = request.order
        if order is None:
            return classifier.predict(text, progress=monitor.report)
        if model.weights != order.weights:
            raise SiduError("the model's files changed while this waited; reload the page")
        return run_explainer(
            classifier,
            text,
            order.method,
            order.label,
            "paper",
            order.options,
            order.seed,
            monitor.report,
            monitor.preview,
        )
