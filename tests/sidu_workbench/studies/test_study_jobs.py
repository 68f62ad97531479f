import shutil

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from annotations.projects.people import Author
from annotations.runs import job_rows, results, study_rows
from annotations.runs.results import load_record
from annotations.runs.study_rows import IDLE, RUNNING, Tally
from annotations.spans.gold import GoldChoice, Scope
from sidu_core import explain, load_classifier
from sidu_core.models.settings import Settings
from sidu_core.text.ranges import as_ranges, touched
from sidu_workbench.inference import plans
from sidu_workbench.inference.model_choice import ModelChoice
from sidu_workbench.job_kinds import JOB_KINDS
from sidu_workbench.jobs import monitor
from sidu_workbench.jobs.planned_job import PlannedJob
from sidu_workbench.jobs.queue import JobQueue
from sidu_workbench.jobs.runner import JobRunner
from sidu_workbench.studies import jobs, planning
from sidu_workbench.studies.design import Scoring, find_study
from sidu_workbench.studies.summary_tables import tables_of
from sidu_workbench.studies.survey import Survey
from sidu_workbench.workspace.model_folders import ModelFolders
from tests.planted import records
from tests.stored import import_lines
from tests.study_bench import Bench
from tests.tiny_models import REVIEW

pytestmark = pytest.mark.both_databases

LINES = records(4)
STEPS = 4 * 3


@pytest.fixture
def bench(store, tiny):
    return Bench(store, tiny(labels=("music", "sleep")), LINES)


def test_a_study_equals_explaining_and_scoring_each_document_directly(bench):
    study = bench.start(faithfulness=True)
    bench.work()
    assert bench.state(study) == (IDLE, Tally(STEPS, 0))
    classifier = load_classifier(bench.model)
    for found in bench.lines(study):
        precisions, correct, hits = [], 0, 0
        for line in LINES:
            [span] = line["spans"]
            asked = {"label": span["label"], "preset": "quick"}
            explanation = explain(classifier, line["text"], found["method"], **asked)
            units, scores = explanation.view()
            gold = touched(units, as_ranges([(span["start"], span["end"])]))
            precisions.append(average_precision_score(gold, scores))
            correct += (is_correct := span["label"] in explanation.prediction.predicted)
            hits += is_correct and gold[scores.argmax()]
        assert found["average_precision"] == pytest.approx(np.mean(precisions), abs=1e-5)
        assert (found["pairs"], found["correct_pairs"], found["top1"]) == (4, correct, hits)
        assert found["comprehensiveness"] is not None
    assert job_rows.textless(bench.store) == []


def test_a_second_study_reuses_everything_and_the_estimate_knows_it(bench, batches):
    before = planning.forecast(bench.store, bench.project, *bench.plan())
    first = bench.start()
    bench.work()
    batches.clear()
    after = planning.forecast(bench.store, bench.project, *bench.plan())
    second = bench.start()
    bench.work()
    assert (before.documents, before.pairs, before.stored_share, before.seconds > 0) == (4, 4, 0, 1)
    assert (after.stored_share, after.seconds, batches) == (1, 0, [])
    assert bench.lines(second) == bench.lines(first)


def test_it_can_be_stopped_with_partial_results_and_resumed(bench):
    study = bench.start()
    bench.work(5)
    assert len(job_rows.waiting(bench.store)) == 2
    job_rows.cancel(bench.store, next(iter(job_rows.waiting(bench.store))))
    bench.work()
    assert bench.state(study) == (IDLE, Tally(5, 0))
    assert [line["pairs"] for line in bench.lines(study)] == [2, 1]
    assert tables_of(bench.store, study).caveats == [
        "Partial results, from 5 of 12 steps. Verdicts are provisional."
    ]
    study_rows.set_state(bench.store, study.id, RUNNING)
    bench.work(STEPS - 5)
    assert bench.state(study) == (IDLE, Tally(STEPS, 0))


def test_workers_share_a_study_and_one_may_die(bench):
    study, other = (
        bench.start(),
        JobQueue(bench.store, JobRunner(bench.store, "other", JOB_KINDS).run),
    )
    bench.work(1)
    job_rows.claim(bench.store, bench.queue.huey.dequeue().args[0], "dead")
    bench.work(3, other)
    bench.work()
    assert bench.state(study) == (RUNNING, Tally(STEPS - 1, 0))
    other.recover()
    bench.work(queue=other)
    alone = bench.start()
    bench.work()
    assert bench.lines(study) == bench.lines(alone)
    agreement = (tables_of(bench.store, x).summary.duels[0].estimates for x in (study, alone))
    assert next(agreement)["agreement"] == next(agreement)["agreement"]


def test_a_failing_document_is_listed_and_the_rest_go_on(bench):
    span = {"start": 0, "end": 8, "label": "music"}
    import_lines(bench.store, {"name": "Too long", "text": REVIEW, "spans": [span]})
    study = bench.start(reading="whole")
    bench.work()
    assert bench.state(study) == (IDLE, Tally(STEPS, 3))
    assert [(line["pairs"], line["failed"]) for line in bench.lines(study)] == [(4, 1), (4, 1)]
    _, name, cause = tables_of(bench.store, study).failures().rows[0]
    assert (name, "at once" in cause) == ("Too long", True)


def test_it_keeps_the_gold_it_began_with_and_is_scored_again_without_a_model(
    store, tiny, tmp_path, batches
):
    bench = Bench(
        store, shutil.copytree(tiny(labels=("music", "sleep")), tmp_path / "model"), LINES
    )
    study = bench.start()
    everything = {"start": 0, "end": len(LINES[0]["text"]) - 1, "label": "music"}
    other_label = {"start": 0, "end": 1, "label": "music"}
    changed = zip(LINES, (everything, other_label), strict=False)
    import_lines(
        store, *(line | {"spans": [span | {"annotator": "Ana"}]} for line, span in changed)
    )
    bench.work()
    [before, _] = bench.lines(study)
    assert (before["pairs"], before["revision"]) == (4, 8)
    shutil.rmtree(bench.model)
    batches.clear()
    again = planning.score_again(store, bench.project, study, Scoring())
    bench.work()
    [after, _] = bench.lines(again)
    assert (after["pairs"], after["revision"], batches) == (4, 10, [])
    assert after["average_precision"] > before["average_precision"]
    assert bench.state(again) == (IDLE, Tally(STEPS - 2, 0))  # the new pair is not explained
    assert bench.lines(study)[0] == before


def test_a_narrower_gold_does_not_shrink_later_scorings(bench):
    span = {"start": 0, "end": 8, "label": "music", "annotator": "Cy"}
    import_lines(bench.store, LINES[0] | {"spans": [span]})
    sizes, study = [], bench.start()
    for gold in (GoldChoice(annotator=Author("Cy")), GoldChoice()):
        study = planning.score_again(bench.store, bench.project, study, Scoring(gold=gold))
        sizes.append(study.sample.documents)
    assert sizes == [1, 4]


def test_a_stored_explanation_that_cannot_be_scored_fails_alone(bench, monkeypatch):
    study = bench.start()
    bench.work()
    find = results.find_explanation

    def damaged(store, key, text):
        if text == LINES[0]["text"]:
            raise ValueError("damaged")
        return find(store, key, text)

    monkeypatch.setattr(results, "find_explanation", damaged)
    again = planning.score_again(bench.store, bench.project, study, Scoring())
    bench.work()
    assert [(line["pairs"], line["failed"]) for line in bench.lines(again)] == [(3, 1), (3, 1)]
    assert tables_of(bench.store, again).caveats == ["Left out because they failed: 2 steps."]
    monkeypatch.setattr(study_rows, "save_steps", lambda *_: 1 / 0)
    broken = planning.score_again(bench.store, bench.project, study, Scoring())
    bench.work()
    assert "division by zero" in find_study(bench.store, broken.id).failure


def test_no_earlier_work_shortens_an_explainers_time(bench, batches):
    for reading in ("auto", "truncate"):  # the same windows, and so the same masks
        bench.start(["sidu-csmc"], reading=reading)
        batches.clear()
        bench.work()
    assert len(batches) >= len(LINES)


def test_characters_that_a_model_cannot_read_do_not_fail_a_step(bench):
    span = {"start": 2, "end": 10, "label": "music"}
    import_lines(
        bench.store, {"text": "\uf0b7 the music was good . \uf0b7 A dull plot.", "spans": [span]}
    )
    study = bench.start(["passage", "ig", "sidu-csmc"])
    bench.work()
    assert bench.state(study) == (IDLE, Tally(5 * 4, 0))


def test_other_weights_are_not_passed_off_as_the_studys(store, tiny, tmp_path):
    labels = ("music", "sleep")
    bench = Bench(store, shutil.copytree(tiny(labels=labels), tmp_path / "model"), LINES)
    study = bench.start()
    shutil.copytree(tiny(labels=labels, seed=1), bench.model, dirs_exist_ok=True)
    bench.work()
    assert "changed since" in tables_of(store, study).failures().rows[0][-1]
    assert [line["pairs"] for line in bench.lines(study)] == [0, 0]


def test_a_step_makes_way_for_any_other_job(bench, monkeypatch):
    study, seen = bench.start(), []
    model = study.design.arms[0].model.model_copy(update={"settings": Settings(reading="first")})
    [(_, document, _)] = study_rows.documents(bench.store, study.id, 0)
    slow = plans.plan_prediction(
        ModelFolders(bench.store.folder), document.text_hash, model, 500, on_cpu=True
    )
    yielding = monitor.JobMonitor.yielding

    def interrupted(self, share):
        bench.queue.submit(slow)
        self._next_report = 0
        yielding(self, share)
        seen.append(job_rows.statuses(bench.store, [slow.key])[slow.key].state)

    monkeypatch.setattr(monitor.JobMonitor, "yielding", interrupted)
    bench.work()
    assert (seen[0], bench.state(study)) == ("done", (IDLE, Tally(STEPS, 0)))


def test_a_study_that_is_deleted_while_it_runs_leaves_nothing(bench):
    study = bench.start()
    bench.work(2)
    study_rows.remove(bench.store, study.id)
    bench.work()
    assert (job_rows.textless(bench.store), bench.start().id) == ([], study.id + 1)
    assert study_rows.tally(bench.store, study.id) == Tally(0, 0)


def test_the_annotation_analysis_by_hand(store, tiny):
    text = "\n\n".join(["good " * 29 + "music"] * 3)  # a window of 46 tokens holds one of these
    places = [(0, 9), (len(text) - 5, len(text))]
    spans = [{"start": start, "end": end, "label": "A"} for start, end in places]
    import_lines(store, {"text": text, "spans": spans}, {"text": "good", "labels": ["A", "B"]})
    model = ModelChoice(name=str(tiny()), device="cpu")
    request = jobs.SurveyRequest(model=model, project="P", scope=Scope(), gold=GoldChoice())
    queue = JobQueue(store, JobRunner(store, "worker", JOB_KINDS).run)
    queue.submit(PlannedJob(jobs.SURVEY, "survey", None, request, 1.0))
    queue.huey.execute(queue.huey.dequeue())
    found = Survey.model_validate(load_record(store, "survey"))
    a, b = found.labels
    assert (a.documents, a.without_evidence, a.spans, a.mean_length) == (2, 1, 2, 7)
    assert a.position_quartiles[0] == pytest.approx(4.5 / len(text))
    assert (a.positions[0], a.positions[-1], b.without_evidence, b.mean_length) == (1, 1, 1, None)
    assert (found.window, found.over_window, found.token_percentiles[-1]) == (46, 1, 90)
    missed = {name: own.evidence_missed for name, own in found.readings.items()}
    assert [missed[x] for x in ("first", "last", "truncate at 16,384 tokens")] == pytest.approx(
        [1 / 3, 2 / 3, 0]
    )
    assert found.readings["first"].text_missed == pytest.approx(1 / 3)
