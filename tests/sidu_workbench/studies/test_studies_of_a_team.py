import pytest

from annotations.projects import documents
from annotations.projects.people import GOLD
from annotations.runs import study_rows
from annotations.spans.gold import GoldChoice
from annotations.spans.verdicts import judge
from sidu_core.text.segments import sentences
from sidu_workbench.studies import planning
from sidu_workbench.studies.design import Scoring, find_study
from sidu_workbench.studies.judging import judged_precision, proposals, to_judge
from sidu_workbench.studies.summary_tables import tables_of
from sidu_workbench.workspace.purging import purge_document
from tests.study_bench import Bench

TEXT = "The music was fine. We went home. It rained {}. All slept. Then came the day. No more."


def line(number):
    """Ana marks four words, and Ben two of them."""
    ends = {"Ana": 18, "Ben": 9, GOLD.name: 13}
    spans = [
        {"start": 0, "end": end, "label": x, "annotator": who}
        for who, end in ends.items()
        for x in ("music", "sleep")
    ]
    return {
        "text": TEXT.format(number),
        "spans": spans,
        "scheme": [{"name": "music"}, {"name": "sleep"}],
    }


@pytest.fixture
def bench(store, tiny):
    return Bench(store, tiny(labels=("music", "sleep")), list(map(line, range(3))))


def finished(bench, **settings):
    study = bench.start(**settings)
    bench.work()
    return study


def test_a_study_scores_the_adjudicated_gold_and_shows_people_as_the_ceiling(bench):
    study = finished(bench, scoring=Scoring(gold=GoldChoice(annotator=GOLD)))
    assert (study.sample.authors, study.sample.rationale_words) == ((GOLD.name,), 3)
    [table] = tables_of(bench.store, study).ceiling()
    assert [(row[0], row[1]) for row in table.rows] == [
        ("Passage evidence", 6),
        ("SIDU-CSMC", 6),
        ("People", 6),
    ]
    first = bench.lines(study)[0]
    assert first["ceiling"]["token_f1"] == pytest.approx(2 * 2 / (4 + 2), abs=1e-5)
    assert first["ceiling"]["top1"] == pytest.approx((2 / 4 + 1) / 2)
    assert table.rows[0][2].value == pytest.approx(first["average_precision"])


def test_judged_precision_follows_the_verdicts_and_changes_no_other_figure(bench):
    study, store = finished(bench), bench.store.guarded(lambda _writes: None, "Rae")
    before, queue = bench.lines(study), to_judge(store, study)
    assert judged_precision(store, study, []) is None
    assert len({passage for _, passage in queue}) == len(queue)
    assert [rank for rank, _ in queue] == sorted(rank for rank, _ in queue)
    assert {(x.start, x.end) for _, x in queue} <= set(
        map(tuple, sentences(TEXT.format(0))[1:].tolist())
    )
    judge(store, queue[0][1], True)
    assert all(
        row[6] or row[8].value is not None for row in judged_precision(store, study, []).rows
    )
    for _, passage in queue:
        judge(store, passage, passage.start < 40)
    rows = {(row[0], row[1]): row for row in judged_precision(store, study, []).rows}
    for method, title in (("passage", "Passage evidence"), ("random", "Random")):
        starts = [one.passage.start for one in proposals(store, study) if one.method == method]
        *_, precision, judged = rows[title, "Top 3"]
        assert (len(starts), precision.value) == (9, starts.count(0) / 9)
        assert (judged.value, judged.interval) == (sum(start < 40 for start in starts) / 9, None)
    again = planning.score_again(store, bench.project, study, Scoring())
    bench.work()
    assert [x | {"revision": 0} for x in bench.lines(again)] == [
        x | {"revision": 0} for x in before
    ]


@pytest.mark.both_databases
@pytest.mark.parametrize("steps_before", [2, 100])
def test_a_study_goes_on_without_a_purged_document_and_says_so(bench, steps_before):
    study, store = bench.start(), bench.store
    bench.work(steps_before)
    _, gone, _ = list(study_rows.documents(store, study.id))[0 if steps_before == 2 else -1]
    documents.set_removed(store, [gone.id], removed=True)
    purge_document(store, gone.project_id, gone.id)
    bench.work()
    study = find_study(store, study.id)
    assert bench.state(study) == (study_rows.IDLE, study_rows.Tally(9, 0))
    assert [(x["documents"], x["pairs"]) for x in bench.lines(study)] == [(2, 4)] * 2
    assert "purged: 1 document." in tables_of(store, study).caveats[0]
