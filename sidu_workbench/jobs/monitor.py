"""Let a running job report progress and previews, be cancelled, and pause for a quicker one."""

import time
from collections.abc import Callable

from annotations.runs import job_rows, results
from annotations.runs.job_rows import ClaimedJob, ListedJob
from annotations.store import Store
from sidu_core import Explanation
from sidu_core.training.status import Status

_REPORT_SECONDS = 0.3
_PROGRESS_STEP = 0.005
_PREVIEW_SECONDS = 1.0
_PREVIEW_SHARE_OF_TIME = 0.05
_BEARABLE_WAIT_SECONDS = 2.0
DOWNLOAD_SECONDS = 120.0  # a guess; it only decides who waits for whom
_PACE_SECONDS = 1.0


class WithdrawnError(Exception):
    """The job was cancelled, or is no longer this worker's."""


class JobMonitor:
    """Writes seldom: the worker runs last, and saves wait while it holds the write lock."""

    def __init__(
        self,
        store: Store,
        job: ClaimedJob,
        run_other: Callable[[str], None],
        can_run_other: Callable[[ListedJob, float], bool],
    ) -> None:
        self._store = store
        self._job = job
        self._run_other = run_other
        self._can_run_other = can_run_other
        self._next_report = 0.0
        self._next_preview = 0.0
        self.start_clock()

    def start_clock(self) -> None:
        self._started = time.monotonic()
        self._mark = (0.0, 0.0)  # seconds worked and share done, when the pace was last taken
        self._seconds_left = self._job.estimate_seconds

    def say(self, message: str) -> None:
        self._write(0.0, message)

    def downloading(self, done: int, total: int) -> None:
        amount = f": {done / 1e6:,.0f} of {total / 1e6:,.0f} MB" if total else ""
        self._report(done / (total or 1), f"Downloading the model{amount}", DOWNLOAD_SECONDS)

    def report(self, share: float) -> None:
        # By the latest pace alone: cached work makes the share leap, and repeated work stall.
        worked = time.monotonic() - self._started
        seconds, gained = worked - self._mark[0], share - self._mark[1]
        if seconds >= _PACE_SECONDS:
            unknown = max(self._job.estimate_seconds, worked)
            self._seconds_left = seconds * (1 - share) / gained if gained > 0 else unknown
            self._mark = worked, share
        self._report(share, "", self._seconds_left)

    def yielding(self, share: float) -> None:
        """For a study's step, which makes way for every other job, however little is left."""
        self._report(share, "", self._job.estimate_seconds)

    def preview(self, explanation: Explanation) -> None:
        started = time.monotonic()
        is_quick = max(self._job.estimate_seconds, started - self._started) < _PREVIEW_SECONDS
        if is_quick or started < self._next_preview:
            return
        job_rows.save_preview(self._store, self._job, *results.pack_explanation(explanation))
        taken = time.monotonic() - started
        self._next_preview = started + max(_PREVIEW_SECONDS, taken / _PREVIEW_SHARE_OF_TIME)

    def watch(self, status: Status) -> None:
        if time.monotonic() >= self._next_preview:
            job_rows.save_preview(self._store, self._job, status.model_dump(mode="json"), b"")
            self._next_preview = time.monotonic() + _PREVIEW_SECONDS
        # Only the stage's pace is known, and more stages may follow it.
        planned = self._job.estimate_seconds - (time.monotonic() - self._started)
        seconds_left = max(status.seconds_left or 0.0, planned, 2 * _BEARABLE_WAIT_SECONDS)
        self._report(status.share, status.stage, seconds_left)

    def _report(self, share: float, message: str, seconds_left: float) -> None:
        if time.monotonic() < self._next_report:
            return
        while seconds_left > _BEARABLE_WAIT_SECONDS and (key := self._quicker(seconds_left / 2)):
            paused = time.monotonic()
            if not job_rows.pause(self._store, self._job, share, "Paused for a quicker job"):
                raise WithdrawnError
            self._run_other(key)
            self._started += time.monotonic() - paused
        status = job_rows.status(self._store, self._job.key)
        if status is None or status.state not in job_rows.STARTED:
            raise WithdrawnError
        is_changed = status.state == job_rows.PAUSED or status.message != message
        if is_changed or share - status.progress >= _PROGRESS_STEP:
            self._write(share, message)
        self._next_report = time.monotonic() + _REPORT_SECONDS

    def _quicker(self, seconds: float) -> str | None:
        waiting = job_rows.quicker_than(self._store, seconds)
        return next((job.key for job in waiting if self._can_run_other(job, seconds)), None)

    def _write(self, share: float, message: str) -> None:
        if not job_rows.report(self._store, self._job, share, message):
            raise WithdrawnError
