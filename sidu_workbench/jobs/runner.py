"""Run one job: load the model, compute, report progress, store the result."""

from __future__ import annotations

import gc
import logging
import time
from typing import TYPE_CHECKING

from annotations import job_rows, results
from annotations.documents import get_text
from annotations.job_rows import ClaimedJob
from annotations.store import Store, StoreUnavailableError
from sidu_core import Explanation, SiduError, explain, load_classifier
from sidu_core.errors import first_line
from sidu_core.explanation import Prediction
from sidu_core.models.sources import stamp
from sidu_workbench.jobs.requests import ModelChoice, Request

if TYPE_CHECKING:
    from sidu_core.models.classifier import Classifier

_REPORT_SECONDS = 0.3
_PROGRESS_STEP = 0.005
_RETRY_SECONDS = 1.0
_log = logging.getLogger(__name__)


class _WithdrawnError(Exception):
    """The job was cancelled, or is no longer this worker's."""


class JobRunner:
    def __init__(self, store: Store, worker_id: str) -> None:
        self._store = store
        self._worker_id = worker_id
        self._loaded: dict[tuple[ModelChoice, str], Classifier] = {}
        self._last_report = 0.0

    def run(self, key: str) -> None:
        job = job_rows.claim(self._store, key, self._worker_id)
        if job is None:
            return
        try:
            job_rows.finish(self._store, job, *results.pack(self._compute(job)))
        except _WithdrawnError:
            pass
        except SiduError as error:
            self._fail(job, str(error))
        except MemoryError:
            self._fail(job, "There is too little memory; try the quick preset.")
        except Exception as error:
            _log.exception("job %s failed", key)
            self._fail(job, f"This failed unexpectedly: {first_line(error)}")

    def _fail(self, job: ClaimedJob, message: str) -> None:
        """Waits out a full disk, since the job would otherwise seem to run forever."""
        while True:
            try:
                return job_rows.fail(self._store, job, message)
            except StoreUnavailableError:
                time.sleep(_RETRY_SECONDS)

    def _compute(self, job: ClaimedJob) -> Prediction | Explanation:
        request = Request.model_validate(job.request)
        classifier = self._classifier(job, request.model)
        text = get_text(self._store, job.text_hash)
        order = request.order
        prediction = classifier.predict(
            text, progress=lambda share: self._report(job, 0.0 if order else share)
        )
        if order is None:
            return prediction
        if prediction.weights != order.weights:
            raise SiduError("the model's files changed while this waited; reload the page")
        return explain(
            classifier,
            text,
            order.method,
            label=order.label,
            options=order.options,
            seed=order.seed,
            progress=lambda share: self._report(job, share),
        )

    def _classifier(self, job: ClaimedJob, model: ModelChoice) -> Classifier:
        """One model stays loaded, and makes room before the next one loads."""
        if (model, stamp(model.name)) not in self._loaded:
            job_rows.report(self._store, job, 0.0, "Loading the model (the first use downloads it)")
            self._loaded.clear()
            gc.collect()
            classifier = load_classifier(model.name, device=model.device)
            self._loaded[model, stamp(model.name)] = classifier
        return next(iter(self._loaded.values()))

    def _report(self, job: ClaimedJob, share: float) -> None:
        """Writes seldom: this process runs last, and saves wait while it holds the write lock."""
        if time.monotonic() - self._last_report < _REPORT_SECONDS:
            return
        self._last_report = time.monotonic()
        status = job_rows.statuses(self._store, [job.key])[job.key]
        is_news = status.message or share - status.progress >= _PROGRESS_STEP
        if status.state != job_rows.RUNNING or (
            is_news and not job_rows.report(self._store, job, share)
        ):
            raise _WithdrawnError
