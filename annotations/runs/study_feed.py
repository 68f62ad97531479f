"""Turn studies' steps into jobs, a few at a time, so that the queue stays short."""

import uuid
from collections.abc import Iterator, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from annotations.runs import job_rows, study_rows
from annotations.runs.job_rows import ACTIVE, CANCELLED, FAILED, QUEUED
from annotations.schema import Job, Study
from annotations.store import Store

JOB_KIND = "study-step"
# A step counts as this long, so that it waits for every other job and makes way for it.
STEP_SECONDS = 1e9
_WAITING_AT_ONCE = 2
_RESCORING_SECONDS_PER_STEP = 0.01


def feed(store: Store) -> dict[str, float]:
    """Clears away the jobs that have ended, and gives the keys and priorities of new ones."""
    active = select(Study).where(Study.state.in_((study_rows.RUNNING, study_rows.SCORING)))
    with store.reading() as session:
        if not any(_needs_care(study, _jobs(session, study)) for study in session.scalars(active)):
            return {}
    with store.writing() as session:
        added = [job for study in session.scalars(active).all() for job in _feed(session, study)]
        session.add_all(added)
    return {job.key: job.priority for job in added}


def _jobs(session: Session, study: Study) -> Sequence[Job]:
    return session.scalars(select(Job).filter_by(study_id=study.id)).all()


def _needs_care(study: Study, jobs: Sequence[Job]) -> bool:
    states = [job.state for job in jobs]
    has_more = study.state == study_rows.RUNNING and study.next_step < study.step_count
    is_short = has_more and states.count(QUEUED) < _WAITING_AT_ONCE
    return is_short or not states or not set(states) <= {*ACTIVE}


def _feed(session: Session, study: Study) -> list[Job]:
    jobs = _jobs(session, study)
    states = [job.state for job in jobs]
    for job in (job for job in jobs if job.state == FAILED):
        if (number := job.request["step"]) is None:
            study.failure = job.message
        else:
            study_rows.write_failure(session, study.id, number, job.message)
    # Stopping one of its jobs stops the study.
    ended = Job.study_id == study.id
    job_rows.remove_where(
        session, ended if CANCELLED in states else ended & Job.state.not_in(ACTIVE)
    )
    if CANCELLED in states:
        study.state = study_rows.IDLE
        return []
    if study.state == study_rows.SCORING:
        added = [] if jobs else [_job(study, None, study.step_count * _RESCORING_SECONDS_PER_STEP)]
    else:
        numbers = _next_steps(session, study, _WAITING_AT_ONCE - states.count(QUEUED))
        added = [_job(study, number, STEP_SECONDS) for number in numbers]
    if not added and not {*ACTIVE} & set(states):
        study.state = study_rows.IDLE
    return added


def _next_steps(session: Session, study: Study, count: int) -> Iterator[int]:
    for _ in range(count):
        number = study_rows.first_open_step(session, study.id, study.next_step)
        study.next_step = min(number + 1, study.step_count)
        if number < study.step_count:
            yield number


def _job(study: Study, step: int | None, seconds: float) -> Job:
    # A new key each time, so that a withdrawn job is not mistaken for the one that replaces it.
    request = {"study": study.id, "step": step}
    key = uuid.uuid4().hex
    return Job(
        key=key, kind=JOB_KIND, request=request, state=QUEUED, priority=-seconds, study_id=study.id
    )
