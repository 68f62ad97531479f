from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from annotations.projects import documents
from annotations.projects.people import GOLD, Author
from annotations.projects.projects import LabelSpec, add_labels, set_queue
from annotations.projects.rights import NotAllowedError
from annotations.schema import Label
from annotations.spans import document_search
from annotations.spans.access import access_to
from annotations.spans.document_search import Query
from annotations.spans.gold import GoldChoice, GoldScan, Scope, annotation_revision
from annotations.spans.layers import read_layers
from annotations.spans.operations import apply_operations
from annotations.spans.training_data import Selection, project_dataset
from annotations.team import accounts, work, work_progress
from sidu_core.errors import SiduError
from tests.stored import alone, import_lines, revised
from tests.team import TEXT, Team, operation

pytestmark = pytest.mark.both_databases

ANA, BEN, RAE = Author("Ana"), Author("Ben"), Author("Rae")


def seen_by(team, name, document):
    access = access_to(team.store, team.user(name), document)
    return [layer.author.name for layer in access.visible(read_layers(team.store, document))]


def listed(team, name, **filters):
    found = document_search.list_documents(
        team.store, Query(team.id, team.user(name), **filters), 0, 50
    )
    return {one.name: [layer.author.name for layer in layers] for one, layers in found}


def test_sharing_out_gives_each_document_its_annotators_and_every_pair_something_in_common(store):
    team = Team(store, [f"Text {number}." for number in range(12)])
    people = [ANA, BEN, RAE, Author("Pia")]
    assert work.distribute(store, team.id, people, None, None) == (24, 0)
    pairs = Counter(tuple(x.author for x in read_layers(store, d)) for d in team.documents)
    assert (len(pairs), set(pairs.values())) == (6, {2})
    assert work.distribute(store, team.id, people, None, None) == (0, 0)
    set_queue(store, team.id, 5, self_service=False)
    assert work.distribute(store, team.id, people, None, 3) == (6, 3)


def test_taking_at_once_never_gives_a_document_too_many(store):
    team = Team(store, ["One.", "Two."])
    with ThreadPoolExecutor() as pool:
        taken = list(pool.map(lambda n: work.take_next(store, team.id, Author(f"A{n}")), range(6)))
    assert Counter(taken) == {team.documents[0]: 2, team.documents[1]: 2, None: 2}


def test_a_skip_needs_a_reason_and_passes_the_document_on(team):
    store, first, second = team.store, *team.documents[:2]
    set_queue(store, team.id, 1, self_service=True)
    assert [work.take_next(store, team.id, ANA) for _ in range(2)] == [first, first]
    bare, skip = (operation("work", first, state="skipped", reason=x) for x in (" ", "Not English"))
    assert [x.status for x in team.send("Ana", bare, skip, skip)] == ["refused", "saved", "saved"]
    assert [work.take_next(store, team.id, who) for who in (ANA, BEN)] == [second, first]
    assert [(x.author, x.reason) for x in work_progress.assignments(store, team.id, None, 9)] == [
        (ANA, "Not English")
    ]
    team.finish("Ben", first)
    found = work_progress.progress(store, team.id)
    assert (found.documents, found.complete) == (3, 1)
    assert found.people == {ANA: {"skipped": 1, "open": 1}, BEN: {"submitted": 1}}
    set_queue(store, team.id, 1, self_service=False)
    assert work.take_next(store, team.id, BEN) is None


def test_an_annotator_is_blind_until_submitting_and_locked_after_it(team):
    first = team.documents[0]
    team.finish("Ben", first, "dull", labels=["NEG"])
    with pytest.raises(NotAllowedError, match="not assigned"):
        seen_by(team, "Ana", first)
    assert listed(team, "Ana") == listed(team, "Ana", search="dull") == {}
    work.set_state(team.store, first, ANA, "open")
    assert (seen_by(team, "Ana", first), listed(team, "Ana")) == (["Ana"], {"doc 1": ["Ana"]})
    assert (
        listed(team, "Ana", label_id=team.labels["NEG"])
        == listed(team, "Ana", status="rationales")
        == {}
    )
    team.send("Ana", operation("work", first, state="skipped", reason="To peek"))
    assert seen_by(team, "Ana", first) == ["Ana"]
    assert seen_by(team, "Gus", first) == ["Ben"]
    team.send("Ana", operation("work", first, state="submitted"))
    assert seen_by(team, "Ana", first) == ["Ana", "Ben"]
    late, reopening = team.span(first, "dull"), operation("work", first, state="open")
    assert [x.status for x in team.send("Ana", late, reopening)] == ["refused", "refused"]
    work.set_state(team.store, first, ANA, "open")
    assert (team.send("Ana", late)[0].status, seen_by(team, "Ana", first)) == ("saved", ["Ana"])


def test_the_same_text_in_another_project_gives_nothing_away(team):
    other = Team(team.store, [TEXT], "Q")
    other.finish("Ben", other.documents[0], "dull")
    other.finish("Ana", other.documents[0])
    work.set_state(team.store, team.documents[0], ANA, "open")
    assert (seen_by(other, "Ana", other.documents[0]), listed(other, "Ana")) == (
        ["Ana"],
        {"doc 1": ["Ana"]},
    )


def test_a_draft_under_way_is_saved_though_its_document_was_withdrawn_or_removed(team):
    first = team.documents[0]
    for state in ("open", "withdrawn"):
        work.set_state(team.store, first, ANA, state)
    documents.set_removed(team.store, [first], removed=True)
    outcomes = team.send(
        "Ana", team.span(first, "dull"), operation("work", first, state="submitted")
    )
    assert [x.status for x in outcomes] == ["saved", "refused"]
    assert listed(team, "Ana") == {}


def test_unfinished_work_is_neither_gold_nor_training_data(team):
    first, second, _ = team.documents
    team.finish("Ben", first, "dull", labels=["NEG"])
    for document, quote in ((first, "weak"), (second, "dull")):
        work.set_state(team.store, document, ANA, "open")
        team.send("Ana", team.span(document, quote), team.labelling(document, "POS"))
    scan = GoldScan(team.store, team.project, Scope(), GoldChoice())
    assert {x.id: gold.spans for x, gold in scan if gold.spans} == {
        first: {team.labels["NEG"]: ((15, 19),)}
    }
    assert "not submitted or finished: 2" in scan.notes[0]
    dataset = project_dataset(team.store, team.project, Selection(labels=("NEG", "POS")))
    assert [example.labels for example in dataset.examples] == [("NEG",)]
    team.send("Ana", operation("work", first, state="submitted"))
    assert annotation_revision(team.store, team.id) == scan.revision + 1


def test_earlier_work_holds_its_place_and_stays_finished(team):
    first = team.documents[0]
    for name in ("Ana", "Ben"):
        apply_operations(team.store, alone(name), [team.span(first, "dull")])
    assert work.distribute(team.store, team.id, [ANA, BEN], None, None) == (4, 0)
    assert [layer.is_finished for layer in read_layers(team.store, first)] == [True, True]
    assert work_progress.progress(team.store, team.id).complete == 1


def test_a_document_is_not_submitted_past_an_edit_that_failed(team):
    work.set_state(team.store, first := team.documents[0], ANA, "open")
    stale, submitting = (
        team.span(first, "dull", base="x"),
        operation("work", first, state="submitted"),
    )
    assert [x.status for x in team.send("Ana", stale, submitting)] == ["stale", "refused"]


def test_an_empty_submission_votes_against_a_label(team):
    for name, labels in (("Ana", ["Quote"]), ("Ben", []), ("Rae", [])):
        team.finish(name, team.documents[0], labels=labels)
    dataset = project_dataset(team.store, team.project, Selection(labels=("Quote",)))
    assert [example.labels for example in dataset.examples] == [()]


def test_neither_a_skip_nor_a_guests_filter_gives_a_twin_away(team):
    other = Team(team.store, [TEXT], "Q")
    other.finish("Ben", other.documents[0], "dull", labels=["NEG"])
    accounts.set_role(team.store, other.id, "Ana", "guest")
    assert list(listed(other, "Ana", label_id=other.labels["NEG"])) == ["doc 1"]
    work.set_state(team.store, team.documents[0], ANA, "open")
    team.send("Ana", operation("work", team.documents[0], state="skipped", reason="To peek"))
    assert seen_by(other, "Ana", other.documents[0]) == []
    assert listed(other, "Ana", label_id=other.labels["NEG"]) == {}


def test_work_that_was_undone_holds_no_place(team):
    first = team.documents[0]
    span, labelling = team.span(first, "dull"), team.labelling(first, "NEG")
    team.send("Rae", span, labelling, revised(span, deleted=True), revised(labelling, labels=[]))
    assert work.distribute(team.store, team.id, [ANA, BEN], None, 1) == (2, 0)
    team.finish("Ana", first)
    assert work_progress.progress(team.store, team.id).complete == 0


def test_work_outside_the_queue_is_listed_and_can_be_withdrawn(team):
    first = team.documents[0]
    team.send("Rae", team.span(first, "dull"))
    [listed] = work_progress.assignments(team.store, team.id, first, 9)
    assert (listed.author, listed.state) == (RAE, "unassigned")
    assert work.set_state(team.store, first, RAE, "withdrawn") == 0


def test_a_skipped_document_is_taken_up_only_while_it_has_a_free_place(team):
    store, first = team.store, team.documents[0]
    set_queue(store, team.id, 1, self_service=True)
    work.take_next(store, team.id, ANA)
    team.send("Ana", operation("work", first, state="skipped", reason="Later"))
    work.take_next(store, team.id, BEN)
    for state in ("open", "submitted"):
        [outcome] = team.send("Ana", operation("work", first, state=state))
        assert outcome.status == "refused"
        assert "a reviewer can withdraw it from someone" in outcome.reason
    with pytest.raises(SiduError, match="has its annotator"):
        work.set_state(store, first, ANA, "open")
    work.set_state(store, first, BEN, "withdrawn")
    assert team.send("Ana", operation("work", first, state="open"))[0].status == "saved"


def test_imported_gold_counts_as_finished_until_it_is_edited(team):
    first = team.documents[0]
    team.finish("Ana", first, "dull")
    import_lines(
        team.store, {"name": "doc 1", "text": TEXT, "annotator": GOLD.name, "labels": ["NEG"]}
    )
    assert work_progress.progress(team.store, team.id).gold == 1
    assert list(listed(team, "Rae", status="gold")) == ["doc 1"]
    assert work_progress.lacking_gold(team.store, team.id) == {}
    team.send("Rae", team.span(first, "weak", gold=True))
    assert work_progress.progress(team.store, team.id).gold == 0
    assert work_progress.lacking_gold(team.store, team.id) == {first: False}


def test_a_document_is_annotated_once_each_group_on_offer_has_its_class(team):
    first, second, third = team.documents
    tone = add_labels(team.store, team.id, [LabelSpec("Calm", "Tone")]).labels[-1]
    both = operation("labels", third, labels=[team.labels["POS"], tone.id])
    team.send("Rae", team.span(first, "dull"), team.labelling(second, "NEG"), both)
    assert list(listed(team, "Rae", status="mine")) == ["doc 3"]
    assert list(listed(team, "Rae", status="not mine")) == ["doc 1", "doc 2"]
    with team.store.writing() as session:
        session.get_one(Label, tone.id).is_retired = True
    assert list(listed(team, "Rae", status="mine")) == ["doc 2", "doc 3"]
    team.finish("Rae", first)
    assert listed(team, "Rae", status="not mine") == {}
