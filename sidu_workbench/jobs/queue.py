"""The Huey queue, and mending it after a worker has died."""

from collections.abc import Callable
from functools import cache

from huey import SqliteHuey

from annotations import job_rows, study_feed
from annotations.store import Store
from sidu_workbench.jobs.requests import PlannedJob


class JobQueue:
    """Tasks carry only a key. Running one twice is harmless, because a job is claimed once."""

    def __init__(self, store: Store, run: Callable[[str], None] | None = None) -> None:
        self._store = store
        self.huey = SqliteHuey(
            "sidu", filename=str(store.folder / "queue.db"), results=False, timeout=30
        )

        def run_job(key: str) -> None:
            assert run is not None, "only a worker consumes the queue"
            run(key)
            self.feed_studies()

        self._enqueue = self.huey.task()(run_job)

    def submit(self, job: PlannedJob) -> None:
        request = job.request.model_dump(mode="json")
        if job_rows.add(self._store, job.key, job.text_hash, request, job.estimate_seconds):
            self._enqueue(job.key, priority=-job.estimate_seconds)  # the quickest first

    def feed_studies(self) -> None:
        for key, priority in study_feed.feed(self._store).items():
            self._enqueue(key, priority=priority)

    def recover(self) -> None:
        """Huey forgets a task when it starts, so what a dead worker held is enqueued again."""
        for worker_id in job_rows.silent_workers(self._store):
            job_rows.retire(self._store, worker_id, crashed=True)
        pending = {task.args[0] for task in self.huey.pending()}
        for key, priority in job_rows.waiting(self._store).items():
            if key not in pending:
                self._enqueue(key, priority=priority)
        self.feed_studies()


@cache
def job_queue(store: Store) -> JobQueue:
    return JobQueue(store)
