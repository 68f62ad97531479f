from dataclasses import replace

import pytest
from pydantic import BaseModel

from annotations.runs import job_rows, results, worker_rows
from annotations.upkeep import backups
from sidu_workbench.job_kinds import JOB_KINDS
from sidu_workbench.jobs import monitor
from sidu_workbench.jobs.kinds import JobKind, JobKinds
from sidu_workbench.jobs.planned_job import PlannedJob
from sidu_workbench.jobs.queue import JobQueue
from sidu_workbench.jobs.runner import JobRunner
from sidu_workbench.viewer.heatmap_calls import state_for_viewer

pytestmark = pytest.mark.both_databases


class Numbers(BaseModel):
    values: list[int]


SUM = JobKind(
    name="sum",
    request=Numbers,
    run=lambda _job, request: ({"sum": sum(request.values)}, None),
    title=lambda request: f"Adding {len(request.values)} numbers",
)


def submit(store, kind, key, seconds=1.0):
    JobQueue(store).submit(PlannedJob(kind, key, None, Numbers(values=[2, 3]), seconds))


def state(store, key):
    return job_rows.status(store, key).state


def test_a_declared_kind_is_all_that_a_worker_needs(store):
    kinds = JobKinds(SUM)
    submit(store, SUM, "key")
    JobRunner(store, "worker", kinds).run("key")
    assert results.load_record(store, "key") == {"sum": 5}
    assert kinds.title("sum", {"values": [2, 3]}) == "Adding 2 numbers"


def test_an_unknown_kind_fails_by_name_and_runs_on_a_worker_that_knows_it(store):
    submit(store, SUM, "key")
    JobRunner(store, "older", JOB_KINDS).run("key")
    assert state(store, "key") == "failed"
    assert "cannot run a job of the kind sum" in job_rows.status(store, "key").message
    assert JOB_KINDS.title("sum", {}) == "sum"
    submit(store, SUM, "key")
    JobRunner(store, "newer", JobKinds(SUM)).run("key")
    assert state(store, "key") == "done"


def test_a_request_that_does_not_fit_its_kind_fails_with_the_cause(store):
    job_rows.add(store, "key", None, {"model": {"name": "x", "device": "cpu"}}, 1.0, kind="brief")
    JobRunner(store, "worker", JOB_KINDS).run("key")
    message = job_rows.status(store, "key").message
    assert message.startswith("this brief job's request cannot be read: prediction")


def test_two_kinds_cannot_share_a_name():
    with pytest.raises(ValueError, match="same name"):
        JobKinds(SUM, replace(SUM))


def test_a_job_is_paused_while_others_run_and_no_fault_of_theirs_harms_it(store, monkeypatch):
    monkeypatch.setattr(monitor, "_REPORT_SECONDS", 0)
    seen = {}

    def run_slowly(job, _request):
        job.monitor.report(0.0)
        seen["after"] = job_rows.status(store, "slow")
        return {}, None

    def look(_job, _request):
        seen["meanwhile"] = state(store, "slow")
        seen["listed"] = {job.key: job.state for job in job_rows.running(store)}
        return {}, None

    slow, quick = replace(SUM, name="slow", run=run_slowly), replace(SUM, name="quick", run=look)
    alone = replace(SUM, name="alone", can_run_in_a_pause=lambda _request: False)
    submit(store, slow, "slow", 3600)
    for kind in (quick, alone, SUM):
        submit(store, kind, kind.name)
    JobRunner(store, "worker", JobKinds(slow, quick, alone)).run("slow")
    assert seen["meanwhile"] == "paused"
    assert seen["listed"] == {"slow": "paused", "quick": "running"}
    assert seen["after"].state == "running"
    assert seen["after"].message == ""
    states = {key: state(store, key) for key in ("slow", "quick", "alone", "sum")}
    assert states == {"slow": "done", "quick": "done", "alone": "queued", "sum": "failed"}


@pytest.fixture
def paused(store):
    submit(store, SUM, "key")
    job_rows.pause(store, claimed := job_rows.claim(store, "key", "worker"), 0.5)
    return claimed


def test_a_paused_job_is_not_queued_twice_and_can_be_cancelled(store, paused):
    submit(store, SUM, "key")
    assert state(store, "key") == "paused"
    assert state_for_viewer(state(store, "key")) == "running"
    job_rows.cancel(store, "key")
    assert not job_rows.report(store, paused, 0.6)
    assert state(store, "key") == "cancelled"


def test_a_paused_job_of_a_silent_worker_is_handed_back(store, paused):
    JobQueue(store).recover()
    assert state(store, "key") == "queued"


def test_a_paused_job_in_a_backup_is_queued_again(store, paused, tmp_path):
    backups.back_up(store, tmp_path / "backup.zip")
    restored = backups.restore(tmp_path / "backup.zip", tmp_path / "elsewhere", None).store
    assert state(restored, "key") == "queued"


def test_a_message_does_not_make_a_job_paused(store):
    submit(store, SUM, "key")
    for _ in range(job_rows.CRASHES_BEFORE_FAILING):
        claimed = job_rows.claim(store, "key", "doomed")
        job_rows.report(store, claimed, 0.5, "Paused for a quicker job")
        worker_rows.retire(store, "doomed", crashed=True)
    assert state(store, "key") == "failed"
