"""The state of jobs. The queue only says what to look at next; this is the truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session

from annotations.schema import Job, JobInput, Preview, Result, now
from annotations.store import Store

QUEUED, RUNNING, DONE, FAILED, CANCELLED = "queued", "running", "done", "failed", "cancelled"
ACTIVE = (QUEUED, RUNNING)
PAUSED = "Paused for a quicker job"  # the message of a running job that has made way
CRASHES_BEFORE_FAILING = 2


@dataclass(frozen=True)
class JobStatus:
    state: str
    progress: float
    message: str
    preview: int  # counts up with each new one; 0 while there is none


@dataclass(frozen=True)
class ClaimedJob:
    key: str
    worker_id: str
    text_hash: str | None
    request: dict[str, Any]
    estimate_seconds: float


@dataclass(frozen=True)
class TextlessJob:
    """One that works on many documents."""

    key: str
    request: dict[str, Any]
    state: str
    progress: float
    message: str
    estimate_seconds: float
    preview: dict[str, Any] | None
    result: dict[str, Any] | None
    finished_at: datetime | None


def statuses(store: Store, keys: Sequence[str]) -> dict[str, JobStatus]:
    columns = (Job.state, Job.progress, Job.message, func.coalesce(Preview.number, 0))
    query = select(Job.key, *columns).outerjoin(Preview).where(Job.key.in_(keys))
    with store.reading() as session:
        return {row.key: JobStatus(*row[1:]) for row in session.execute(query)}


def status(store: Store, key: str) -> JobStatus | None:
    return statuses(store, [key]).get(key)


def add(
    store: Store,
    key: str,
    text_hash: str | None,
    request: dict[str, Any],
    estimate_seconds: float,
    given: bytes | None = None,
) -> bool:
    """False if the same job is already waiting, running or done."""
    with store.writing() as session:
        job = session.get(Job, key) or Job(key=key, text_hash=text_hash)
        if job.state in (QUEUED, RUNNING, DONE):
            return False
        job.request, job.priority, job.crashes = request, -estimate_seconds, 0
        requeue(job)
        session.add(job)
        if given is not None:
            session.flush()
            session.merge(JobInput(job_key=key, content=given))
        return True


def given_to(store: Store, key: str) -> bytes | None:
    with store.reading() as session:
        return session.scalar(select(JobInput.content).filter_by(job_key=key))


def keys_about(store: Store, text_hash: str, keys: Sequence[str]) -> list[str]:
    with store.reading() as session:
        return list(
            session.scalars(select(Job.key).where(Job.text_hash == text_hash, Job.key.in_(keys)))
        )


def request_of(store: Store, key: str, text_hash: str) -> dict[str, Any] | None:
    with store.reading() as session:
        job = session.get(Job, key)
        return job.request if job and job.text_hash == text_hash else None


def textless(store: Store) -> list[TextlessJob]:
    query = (
        select(Job.key, Job.request, Job.state, Job.progress, Job.message, -Job.priority)
        .add_columns(Preview.record, Result.record, Result.created_at)
        .outerjoin(Preview)
        .outerjoin(Result)
        .where(Job.text_hash.is_(None))
        .order_by(Job.queued_at)
    )
    with store.reading() as session:
        return [TextlessJob(*row) for row in session.execute(query)]


def remove(store: Store, key: str) -> None:
    with store.writing() as session:
        remove_where(session, Job.key == key)


def remove_where(session: Session, condition: ColumnElement[bool]) -> None:
    for table in (JobInput, Preview, Result):
        session.execute(delete(table).where(table.job_key.in_(select(Job.key).where(condition))))
    session.execute(delete(Job).where(condition))


def cancel(store: Store, key: str) -> None:
    with store.writing() as session:
        unfinished = update(Job).where(Job.key == key, Job.state.in_(ACTIVE))
        session.execute(unfinished.values(state=CANCELLED, message=""))
        drop_preview(session, key)


def claim(store: Store, key: str, worker_id: str) -> ClaimedJob | None:
    with store.writing() as session:
        row = session.execute(
            update(Job)
            .where(Job.key == key, Job.state == QUEUED)
            .values(state=RUNNING, worker_id=worker_id, started_at=now())
            .returning(Job.text_hash, Job.request, -Job.priority)
        ).first()
    return ClaimedJob(key, worker_id, *row) if row else None


def report(store: Store, job: ClaimedJob, progress: float, message: str = "") -> bool:
    """False once the job was cancelled or given to another worker."""
    with store.writing() as session:
        return _update_own(session, job, progress=progress, message=message)


def save_preview(store: Store, job: ClaimedJob, record: dict[str, Any], arrays: bytes) -> None:
    with store.writing() as session:
        if _update_own(session, job, state=RUNNING):
            number = session.scalar(select(Preview.number).filter_by(job_key=job.key)) or 0
            drop_preview(session, job.key)
            session.add(Preview(job_key=job.key, number=number + 1, record=record, arrays=arrays))


def finish(store: Store, job: ClaimedJob, record: dict[str, Any], arrays: bytes | None) -> None:
    with store.writing() as session:
        if _update_own(session, job, state=DONE, progress=1.0, message=""):
            drop_preview(session, job.key)
            session.execute(delete(JobInput).filter_by(job_key=job.key))
            session.add(Result(job_key=job.key, record=record, arrays=arrays))


def add_done(
    store: Store,
    key: str,
    text_hash: str | None,
    request: dict[str, Any],
    record: dict[str, Any],
    arrays: bytes | None,
) -> None:
    """Keep a result that another job made on its way. It ends the same job if one is under way."""
    with store.writing() as session:
        job = session.get(Job, key) or Job(key=key, text_hash=text_hash, priority=0.0)
        if job.state != DONE:
            job.request, job.state, job.progress, job.message = request, DONE, 1.0, ""
            session.add(job)
            drop_preview(session, key)
            session.add(Result(job_key=key, record=record, arrays=arrays))


def revive(store: Store, job: ClaimedJob) -> None:
    """Take back a cancel that came too late to stop the job's effect."""
    with store.writing() as session:
        own = update(Job).filter_by(key=job.key, state=CANCELLED, worker_id=job.worker_id)
        session.execute(own.values(state=RUNNING))


def fail(store: Store, job: ClaimedJob, message: str, *, may_pass: bool = False) -> None:
    """After a fault that may pass, it gets one more try."""
    with store.writing() as session:
        if _update_own(session, job, state=FAILED, message=message):
            drop_preview(session, job.key)
            row = session.get_one(Job, job.key)
            row.crashes += may_pass
            if may_pass and row.crashes < CRASHES_BEFORE_FAILING:
                requeue(row, "The workspace could not be used, so this starts again.")


def waiting(store: Store) -> dict[str, float]:
    """Keys and priorities of the jobs that no worker has."""
    query = select(Job.key, Job.priority).filter_by(state=QUEUED).order_by(Job.queued_at)
    with store.reading() as session:
        return {row.key: row.priority for row in session.execute(query)}


def quicker_than(store: Store, seconds: float) -> dict[str, dict[str, Any]]:
    """Keys and requests of the waiting jobs that should take less, the quickest first."""
    query = select(Job.key, Job.request).where(Job.state == QUEUED, Job.priority > -seconds)
    with store.reading() as session:
        return {r.key: r.request for r in session.execute(query.order_by(Job.priority.desc()))}


def running(store: Store) -> list[tuple[str, dict[str, Any], float, str]]:
    """Key, request, progress and message of the jobs that workers are busy with."""
    query = select(Job.key, Job.request, Job.progress, Job.message).filter_by(state=RUNNING)
    with store.reading() as session:
        return [(row.key, row.request, row.progress, row.message) for row in session.execute(query)]


def hand_back_all(session: Session) -> None:
    """In a copy of the database, which no worker is working for."""
    for job in session.scalars(select(Job).filter_by(state=RUNNING)):
        requeue(job)


def requeue(job: Job, message: str = "") -> None:
    job.state, job.progress, job.message = QUEUED, 0.0, message
    job.worker_id, job.queued_at, job.started_at = None, now(), None


def drop_preview(session: Session, key: str) -> None:
    session.execute(delete(Preview).filter_by(job_key=key))


def _update_own(session: Session, job: ClaimedJob, **values: object) -> bool:
    own = update(Job).filter_by(key=job.key, state=RUNNING, worker_id=job.worker_id)
    return session.scalar(own.values(**values).returning(Job.key)) is not None
