from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from annotations.projects import documents
from annotations.projects.people import Author
from annotations.projects.projects import set_queue
from annotations.projects.rights import NotAllowedError
from annotations.spans import document_search
from annotations.spans.access import access_to
from annotations.spans.document_search import Query
from annotations.spans.gold import GoldChoice, GoldScan, Scope, annotation_revision
from annotations.spans.layers import read_layers
from annotations.spans.operations import apply_operations
from annotations.spans.training_data import Selection, project_dataset
from annotations.team import accounts, work, work_progress
from tests.stored import alone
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
