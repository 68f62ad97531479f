import shutil
from dataclasses import replace
from datetime import timedelta
from unittest.mock import DEFAULT, Mock

import numpy as np
import pytest

from annotations import job_rows
from annotations.results import load_explanation, load_prediction
from annotations.store import StoreUnavailableError
from sidu_core import explain, load_classifier
from sidu_core.explainers import EXPLAINERS
from sidu_core.text.freezing import text_hash
from sidu_workbench.jobs import runner
from sidu_workbench.jobs.queue import JobQueue
from sidu_workbench.jobs.requests import ModelChoice, plan_explanation, plan_prediction
from tests.stored import add_document
from tests.tiny_models import REVIEW

HASH = text_hash(REVIEW)


@pytest.fixture
def queue(store):
    add_document(store, REVIEW)
    return JobQueue(store, runner.JobRunner(store, "worker").run)


@pytest.fixture
def plan(tiny):
    folder = tiny()
    prediction = load_classifier(folder).predict(REVIEW)

    def planned(method="ig", preset="quick", label="POSITIVE", seed=0, name=str(folder), **changes):
        explainer = EXPLAINERS[method]
        options = explainer.choose_options(preset, {})
        model = ModelChoice(name=name, device="auto")
        return plan_explanation(
            HASH, model, replace(prediction, **changes), explainer, options, label, seed
        )

    return planned


def work(queue):
    order = []
    while task := queue.huey.dequeue():
        order.append(task.args[0])
        queue.huey.execute(task)
    return order


def status(store, job):
    return job_rows.statuses(store, [job.key])[job.key]


def test_a_stored_result_equals_the_direct_one_and_is_reused(store, queue, plan, tiny):
    predicting, job = plan_prediction(HASH, plan().request.model), plan()
    for each in (job, job, predicting):
        queue.submit(each)
    assert work(queue) == [predicting.key, job.key]  # the quicker one first
    stored = load_explanation(store, job.key, HASH)
    direct = explain(load_classifier(tiny()), REVIEW, "ig", label="POSITIVE", preset="quick")
    np.testing.assert_allclose(stored.view("token")[1], direct.view("token")[1], atol=1e-6)
    assert (stored.options, stored.warnings, stored.text) == (
        direct.options,
        direct.warnings,
        REVIEW,
    )
    assert load_prediction(store, predicting.key) == stored.prediction
    queue.submit(job)
    assert work(queue) == []


def test_the_key_follows_all_that_affects_a_result_and_nothing_else(plan):
    changes = [{}, {"method": "lime"}, {"preset": "paper"}, {"label": "NEGATIVE"}, {"seed": 1}]
    changes += [{name: "other"} for name in ("weights", "reading", "pooling", "precision")]
    assert len({plan(**change).key for change in changes}) == len(changes)
    assert plan(name="moved", device="cuda:0", seconds_per_pass=9.0).key == plan().key


def test_a_model_that_cannot_load_fails_its_job_and_no_other(store, queue, plan):
    bad, good = plan(name="./nowhere", seed=1), plan()
    queue.submit(bad)
    queue.submit(good)
    work(queue)
    assert (status(store, bad).state, status(store, good).state) == ("failed", "done")
    assert "not a folder" in status(store, bad).message


def test_weights_that_changed_meanwhile_are_not_passed_off_as_the_old(
    store, queue, plan, tiny, tmp_path
):
    job = plan(name=str(shutil.copytree(tiny(seed=1), tmp_path / "retrained")))
    queue.submit(job)
    work(queue)
    assert "changed" in status(store, job).message


def test_a_running_job_can_be_cancelled_and_run_again(store, queue, plan, monkeypatch):
    job, reports, report = plan(), [], job_rows.report

    def cancel_midway(*arguments):
        reports.append(arguments[2])
        if arguments[2] > 0:
            job_rows.cancel(store, job.key)  # would wait forever if inference held a transaction
        return report(*arguments)

    queue.submit(job)
    with monkeypatch.context() as patch:
        patch.setattr(runner, "_REPORT_SECONDS", 0)
        patch.setattr(job_rows, "report", cancel_midway)
        work(queue)
    assert (status(store, job).state, sum(share > 0 for share in reports)) == ("cancelled", 1)
    queue.submit(job)
    work(queue)
    assert status(store, job).state == "done"


def test_the_job_of_a_silent_worker_runs_again_and_the_second_time_fails(
    store, queue, plan, monkeypatch
):
    job = plan()
    queue.submit(job)
    for expected in ("queued", "failed"):
        job_rows.beat(store, "doomed", {})
        claimed = job_rows.claim(store, queue.huey.dequeue().args[0], "doomed")
        queue.recover()
        assert status(store, job).state == "running"
        with monkeypatch.context() as patch:
            patch.setattr(job_rows, "SILENCE_BEFORE_DEAD", timedelta(0))
            queue.recover()
        job_rows.finish(store, claimed, {}, None)  # a worker that was only asleep has lost its say
        assert status(store, job).state == expected
    assert "died twice" in status(store, job).message


def test_a_job_whose_result_cannot_be_written_fails_once_that_can_be(
    store, queue, plan, monkeypatch
):
    finish_and_fail = Mock(
        side_effect=[*2 * [StoreUnavailableError("disk is full")], DEFAULT], wraps=job_rows.fail
    )
    for name in ("finish", "fail"):
        monkeypatch.setattr(job_rows, name, finish_and_fail)
    queue.submit(plan())
    work(queue)
    assert (status(store, plan()).state, status(store, plan()).message) == (
        "failed",
        "disk is full",
    )


def test_a_task_that_the_queue_lost_is_enqueued_again_once(store, queue, plan):
    queue.submit(plan())
    queue.huey.dequeue()
    queue.recover()
    queue.recover()
    assert work(queue) == [plan().key]
