"""Deleting, retiring and merging labels."""

import pytest

from annotations.projects import documents, projects
from annotations.projects.label_mapping import map_labels, save_mapping
from annotations.projects.people import Author, record_heatmap_view
from annotations.projects.projects import LabelSpec
from annotations.spans import history
from annotations.spans.label_merging import merge_label
from annotations.spans.label_removal import LabelUse, delete_label, label_use, set_retired
from annotations.spans.layers import read_layers
from annotations.spans.verdicts import Passage, judge, verdicts_on
from annotations.upkeep import backups
from sidu_core import SiduError
from sidu_core.text.freezing import text_hash
from tests.planted import records
from tests.stored import exported, import_lines, revised, spans
from tests.study_bench import Bench
from tests.team import TEXT

pytestmark = pytest.mark.both_databases
NEG, POS, QUOTE = 1, 2, 3


def changes(team, document_id=None):
    return history.changes(team.store, history.Search(team.id, document_id), 0, 50)


def label_names(team):
    return [label.name for label in team.project.labels]


def test_only_an_unused_label_is_deleted_and_history_brings_it_back(team):
    store, first = team.acting("Pia"), team.documents[0]
    team.send("Pia", marked := team.span(first, "dull", "Quote"))
    documents.set_removed(store, [first], removed=True)
    with pytest.raises(SiduError, match="Quote is in use"):
        delete_label(store, QUOTE)
    team.send("Pia", revised(marked, deleted=True))
    save_mapping(store, team.id, "m", "LABEL_0", QUOTE)
    delete_label(store, QUOTE)
    assert label_names(team) == ["NEG", "POS"]
    assert map_labels(store, team.project, "m", ["LABEL_0"]) == {}
    deletion, unmarked, *_ = changes(team)
    assert (unmarked.what, unmarked.remedy) == ("deleted “dull” as Quote", None)
    history.restore(store, team.id, deletion)
    assert label_names(team) == ["NEG", "POS", "Quote"]


def test_a_deleted_labels_id_never_reaches_a_new_label_even_in_a_restored_copy(team, tmp_path):
    late = team.span(team.documents[0], "dull", "Quote")
    delete_label(team.store, QUOTE)
    backups.back_up(team.store, tmp_path / "backup.zip")
    copy = backups.restore(tmp_path / "backup.zip", tmp_path / "copy", None).store
    for store in (team.store, copy):
        assert projects.add_labels(store, team.id, [LabelSpec("Quote")]).labels[-1].id != QUOTE
    assert team.send("Pia", late)[0].status == "refused"
    with pytest.raises(SiduError, match="merged or deleted"):
        save_mapping(team.store, team.id, "m", "LABEL_0", QUOTE)
    with pytest.raises(SiduError, match="would exist twice"):
        history.restore(team.acting("Pia"), team.id, changes(team)[1])


def test_a_retired_label_keeps_its_annotations_and_takes_imported_ones(team):
    team.finish("Ana", team.documents[0], "dull", label="Quote")
    before = exported(team.store)[0]["spans"]
    set_retired(store := team.acting("Pia"), QUOTE, is_retired=True)
    (retirement, *_) = changes(team)
    assert exported(store)[0]["spans"] == before
    report = import_lines(store, {"text": "New.", "spans": [], "labels": ["Quote"]})
    assert report.remarks == ["Retired labels, which get their annotations and stay retired: Quote"]
    assert team.project.labels[2].is_retired
    history.restore(store, team.id, retirement)
    assert not team.project.labels[2].is_retired


def test_a_merge_moves_submitted_work_and_leaves_it_its_authors(team):
    store, first = team.acting("Pia"), team.documents[0]
    team.finish("Ana", first, "dull", label="Quote", labels=["Quote", "NEG"])
    record_heatmap_view(store, Author("Pia"), text_hash(TEXT))
    save_mapping(store, team.id, "m", "LABEL_0", QUOTE)
    merge_label(store, QUOTE, NEG)
    (layer,) = read_layers(store, first)
    assert (layer.author.name, layer.state, layer.label_ids) == ("Ana", "submitted", [NEG])
    assert [(span.label_id, span.saw_heatmap) for span in layer.spans] == [(NEG, False)]
    assert label_names(team) == ["NEG", "POS"]
    assert map_labels(store, team.project, "m", ["LABEL_0"])["LABEL_0"].name == "NEG"
    assert [change.what[:31] for change in changes(team)[:2]] == [
        "merged the label Quote into NEG",
        "submitted their work",
    ]
    told = [f"{change.who} {change.what}" for change in changes(team, first)]
    assert "Pia changed a span to “dull” as NEG in the layer of Ana (by merging labels)" in told
    assert "Ana marked “dull” as Quote" in told


@pytest.mark.parametrize(
    ("notes", "left"),
    [(("", ""), [""]), (("a", ""), ["a"]), (("", "b"), ["b"]), (("a", "b"), ["a", "b"])],
)
def test_twin_spans_become_one_and_no_note_is_lost(team, notes, left):
    first = team.documents[0]
    for label, note in zip(("Quote", "NEG"), notes, strict=True):
        team.send("Rae", team.span(first, "dull", label, note=note))
    team.finish("Ana", first, "dull", label="Quote")
    merge_label(team.acting("Pia"), QUOTE, NEG)
    ana, rae = read_layers(team.store, first)
    assert sorted(span.note for span in rae.spans) == left
    assert [span.label_id for span in ana.spans] == [NEG]


def test_a_merge_that_would_break_a_group_or_meet_an_import_changes_nothing(team):
    store = team.acting("Pia")
    team.finish("Ana", team.documents[0], "dull", label="Quote", labels=["Quote", "POS"])
    before = exported(store)
    with pytest.raises(SiduError, match="the document doc 1 has it beside"):
        merge_label(store, QUOTE, NEG)
    with pytest.raises(SiduError, match="only into another label"):
        merge_label(store, QUOTE, QUOTE)
    with store.database.exclusively("import"), pytest.raises(SiduError, match="import is running"):
        merge_label(store, QUOTE, POS)
    assert exported(store) == before


def test_verdicts_keep_their_judges_and_a_valid_one_prevails(team):
    first = team.documents[0]
    judge(team.acting("Rae"), Passage(first, 0, 12, (QUOTE,)), True)
    judge(team.acting("Ada"), Passage(first, 0, 12, (NEG,)), False)
    judge(team.acting("Rae"), Passage(first, 41, 60, (QUOTE,)), False)
    merge_label(team.acting("Pia"), QUOTE, NEG)
    expected = {(NEG, 0, 12): (True, "Rae"), (NEG, 41, 60): (False, "Rae")}
    assert verdicts_on(team.store, first) == expected
    (suggested,) = spans(team.store, first)
    assert (suggested.label_id, suggested.provenance.by) == (NEG, "Rae")


def test_a_draft_from_before_the_merge_is_refused_and_not_misfiled(team):
    first = team.documents[0]
    team.send("Rae", marked := team.span(first, "dull", "Quote"))
    merge_label(team.acting("Pia"), QUOTE, NEG)
    late = [revised(marked, note="Late"), team.span(first, "weak", "Quote")]
    assert [outcome.status for outcome in team.send("Rae", *late)] == ["refused", "refused"]
    assert [span.label_id for span in spans(team.store, first)] == [NEG]


def test_a_label_that_a_study_uses_stays_for_it_as_a_retired_one(store, tiny):
    Bench(store, tiny(labels=("music", "sleep")), records(4)).start()
    one, other = projects.get_project(store, 1).labels[:2]
    judge(store.acting_as("Rae"), Passage(1, 0, 5, (one.id,)), False)
    merge_label(store.acting_as("Pia"), one.id, other.id)
    assert projects.get_project(store, 1).labels[0].is_retired
    assert label_use(store, one.id) == LabelUse(verdicts=1, studies=1)
    assert label_use(store, other.id).verdicts == 1
