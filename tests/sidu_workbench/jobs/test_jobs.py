import shutil
import threading
from dataclasses import replace
from datetime import timedelta
from unittest.mock import DEFAULT, Mock

import numpy as np
import pytest

from annotations.runs import job_rows, worker_rows
from annotations.runs.results import load_explanation, load_prediction, load_preview
from annotations.store import StoreUnavailableError
from sidu_core import explain, load_classifier
from sidu_core.explainers import EXPLAINERS
from sidu_core.models import sources
from sidu_core.models.settings import Settings
from sidu_core.text.freezing import text_hash
from sidu_workbench.inference.model_choice import ModelChoice
from sidu_workbench.inference.plans import plan_explanation, plan_prediction
from sidu_workbench.job_kinds import JOB_KINDS
from sidu_workbench.jobs import monitor, runner
from sidu_workbench.jobs.queue import JobQueue
from sidu_workbench.workspace.model_folders import ModelFolders
from tests.stored import add_document
from tests.tiny_models import REVIEW, SHORT

pytestmark = pytest.mark.both_databases

HASH = text_hash(REVIEW)


@pytest.fixture
def queue(store):
    add_document(store, REVIEW)
    return JobQueue(store, runner.JobRunner(store, "worker", JOB_KINDS).run)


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
    predicting, job = (
        plan_prediction(ModelFolders(store.folder), HASH, plan().request.model, 0, on_cpu=True),
        plan(),
    )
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
    changes += [{"reading_options": {"clean": True}}]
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
        patch.setattr(monitor, "_REPORT_SECONDS", 0)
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
        worker_rows.beat(store, "doomed", {})
        claimed = job_rows.claim(store, queue.huey.dequeue().args[0], "doomed")
        queue.recover()
        assert status(store, job).state == "running"
        with monkeypatch.context() as patch:
            patch.setattr(worker_rows, "SILENCE_BEFORE_DEAD", timedelta(0))
            queue.recover()
        job_rows.finish(store, claimed, {}, None)  # a worker that was only asleep has lost its say
        assert status(store, job).state == expected
    assert "died twice" in status(store, job).message


def test_a_job_whose_result_cannot_be_written_runs_again_once_that_can_be(
    store, queue, plan, monkeypatch
):
    finish_and_fail = Mock(
        side_effect=[*2 * [StoreUnavailableError("disk is full")], DEFAULT], wraps=job_rows.fail
    )
    for name in ("finish", "fail"):
        monkeypatch.setattr(job_rows, name, finish_and_fail)
    queue.submit(plan())
    work(queue)
    assert status(store, plan()).state == "queued"
    monkeypatch.undo()
    queue.recover()
    work(queue)
    assert status(store, plan()).state == "done"


def test_a_task_that_the_queue_lost_is_enqueued_again_once(store, queue, plan):
    queue.submit(plan())
    queue.huey.dequeue()
    queue.recover()
    queue.recover()
    assert work(queue) == [plan().key]


@pytest.fixture
def on_report(monkeypatch):
    """on_report(act) calls act(job, share, message) whenever a job is about to report."""
    monkeypatch.setattr(monitor, "_REPORT_SECONDS", 0)
    monkeypatch.setattr(monitor, "_PROGRESS_STEP", 0)
    report = job_rows.report

    def install(act):
        def reporting(store, job, share, message):
            act(job.key, share, message)
            return report(store, job, share, message)

        monkeypatch.setattr(job_rows, "report", reporting)

    return install


@pytest.mark.parametrize("kind", ["bert", "electra"])
@pytest.mark.parametrize(("slow", "quick"), [("ig", "ig"), ("ig", "lime"), ("shap", "shap")])
def test_a_quick_job_runs_inside_a_slow_one_and_neither_result_changes(
    store, queue, plan, tiny, on_report, kind, slow, quick
):
    folder = str(tiny(kind))
    weights = load_classifier(folder).predict(REVIEW).weights
    long = replace(plan(slow, "paper", name=folder, weights=weights), estimate_seconds=3600)
    short = plan(quick, label="NEGATIVE", seed=1, name=folder, weights=weights)
    states, reports = [], iter(range(10**6))

    def submit_inside_the_model(key, _share, message):
        if key == long.key and next(reports) == 6:
            queue.submit(short)
        if key == short.key:
            states.append(status(store, long).state)

    on_report(submit_inside_the_model)
    queue.submit(long)
    queue.huey.execute(queue.huey.dequeue())
    assert set(states) == {job_rows.PAUSED}
    for job in (long, short):
        order = job.request.order
        alone = explain(
            load_classifier(folder),
            REVIEW,
            order.method,
            label=order.label,
            options=order.options,
            seed=order.seed,
        )
        found = load_explanation(store, job.key, HASH)
        np.testing.assert_allclose(found.scores, alone.scores, atol=1e-4)


@pytest.mark.parametrize("precision", ["float32", "float16"])
def test_a_prediction_can_pause_for_another_at_any_point(
    store, queue, tiny, on_report, precision, monkeypatch
):
    monkeypatch.setattr(monitor, "_PACE_SECONDS", float("inf"))  # it stays as slow as estimated
    model = ModelChoice(name=str(tiny()), device="cpu", settings=Settings(precision=precision))
    slow, quick = plan_prediction(ModelFolders(store.folder), HASH, model, 10**6, on_cpu=True), []

    def submit_another(key, _share, message):
        if key == slow.key and not message and len(quick) < 30:
            text = f"{SHORT} Number {len(quick)}."
            add_document(store, text)
            quick.append(
                plan_prediction(ModelFolders(store.folder), text_hash(text), model, 10, on_cpu=True)
            )
            queue.submit(quick[-1])

    on_report(submit_another)
    queue.submit(slow)
    worker = threading.Thread(target=queue.huey.execute, args=[queue.huey.dequeue()], daemon=True)
    worker.start()
    worker.join(60)
    assert len(quick) > 2
    assert {status(store, job).state for job in [slow, *quick[:-1]]} == {"done"}


@pytest.mark.parametrize("shares", [(0.95, 0.9501), (1.0, 1.0)], ids=["cached", "repeated"])
def test_a_job_that_only_seems_nearly_done_makes_way(store, queue, plan, monkeypatch, shares):
    queue.submit(replace(plan(), estimate_seconds=300))
    now, ran = [1000.0], []
    monkeypatch.setattr(monitor, "time", Mock(monotonic=lambda: now[0]))
    watcher = monitor.JobMonitor(
        store,
        job_rows.claim(store, plan().key, "worker"),
        lambda key: ran.append(job_rows.claim(store, key, "worker").key),
        lambda _waiting, _seconds: True,
    )
    now[0] += 1.1
    watcher.report(shares[0])
    queue.submit(replace(plan(seed=1), estimate_seconds=5))
    now[0] += 1.1
    watcher.report(shares[1])
    assert ran == [plan(seed=1).key]


def test_a_job_does_not_make_way_for_one_that_is_as_slow(store, queue, plan, on_report):
    first, second = (replace(plan(seed=seed), estimate_seconds=3600) for seed in (0, 1))
    on_report(lambda *_: queue.submit(second))
    queue.submit(first)
    queue.huey.execute(queue.huey.dequeue())
    assert (status(store, first).state, status(store, second).state) == ("done", "queued")


def test_a_paused_job_is_not_blamed_for_a_crash(store, queue, plan):
    queue.submit(plan())
    for _ in range(3):
        job_rows.pause(store, job_rows.claim(store, plan().key, "doomed"), 0.5)
        worker_rows.retire(store, "doomed", crashed=True)
    assert status(store, plan()).state == "queued"


def test_a_download_holds_up_no_job_and_can_be_cancelled(
    store, queue, plan, on_report, monkeypatch
):
    downloading, other, released = plan(name="far/away", seed=1), plan(), threading.Event()
    monkeypatch.setattr(sources, "_download", lambda *_: released.wait(60))

    def act(_key, _share, message):
        if message.startswith("Downloading"):
            queue.submit(other)
        if status_of_other() == "done":
            job_rows.cancel(store, downloading.key)

    def status_of_other():
        return getattr(job_rows.statuses(store, [other.key]).get(other.key), "state", None)

    on_report(act)
    queue.submit(downloading)
    queue.huey.execute(queue.huey.dequeue())
    released.set()
    assert (status(store, downloading).state, status_of_other()) == ("cancelled", "done")


@pytest.mark.parametrize("ending", ["done", "cancelled"])
def test_csmc_previews_its_ranking_until_the_job_ends(store, queue, plan, on_report, ending):
    job, previews = replace(plan("sidu-csmc"), estimate_seconds=60), []

    def look(*_):
        if status(store, job).preview:
            previews.append(load_preview(store, job.key, HASH))
            if ending == "cancelled":
                job_rows.cancel(store, job.key)

    on_report(look)
    queue.submit(job)
    work(queue)
    assert "one pass" in previews[0].warnings[0]
    assert (status(store, job).state, load_preview(store, job.key, HASH)) == (ending, None)
    if ending == "done":
        final = load_explanation(store, job.key, HASH).scores
        ranks = [
            np.unique(scores, return_inverse=True)[1] for scores in (previews[0].scores, final)
        ]
        np.testing.assert_array_equal(*ranks)
