"""Two tabs, or two reviewers, that save the same thing. And labels that are retired."""

import pytest

from annotations.projects.people import GOLD
from annotations.schema import Label
from annotations.spans.layers import read_layers
from tests.stored import quotes, revised

pytestmark = pytest.mark.both_databases


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


def test_two_reviewers_who_accept_the_same_spans_and_labels_make_one_gold(team):
    document = team.documents[0]
    team.finish("Ana", document, "dull plot", "weak end", labels=["NEG"])
    [own] = [layer for layer in read_layers(team.store, document) if layer.spans]
    for reviewer in ("Rae", "Ada"):
        accepted = [
            team.span(document, quote, gold=True, sources=[span.revision])
            for quote, span in zip(("dull plot", "weak end"), own.spans, strict=True)
        ]
        outcomes = team.send(reviewer, *accepted, team.labelling(document, "NEG", gold=True))
        assert statuses(outcomes) == ["saved"] * 3
    [gold] = read_layers(team.store, document, GOLD)
    assert [span.provenance.by for span in gold.spans] == ["Rae", "Rae"]
    assert gold.label_ids == [team.labels["NEG"]]


def test_no_edit_makes_a_twin_and_none_loses_a_note_silently(team):
    document = team.documents[0]
    first, longer = team.span(document, "dull"), team.span(document, "dull plot")
    team.send("Rae", first, longer, team.span(document, "dull", "POS"))
    onto_the_first = revised(longer, end=first["end"], quote="dull")
    outcomes = team.send("Rae", onto_the_first, team.span(document, "dull", note="mine"))
    assert statuses(outcomes) == ["refused", "refused"]
    assert "already marked" in outcomes[0].reason
    assert quotes(team.store, document) == ["dull", "dull", "dull plot"]


def test_the_same_change_from_a_second_tab_is_no_conflict_but_another_one_is(team):
    document = team.documents[0]
    span = team.span(document, "dull")
    team.send("Rae", span, revised(span, note="same"))
    outcomes = team.send("Rae", revised(span, note="same"), revised(span, note="other"))
    assert statuses(outcomes) == ["saved", "stale"]


def test_a_retired_label_keeps_its_annotations_and_takes_no_new_ones(team):
    first, second, _ = team.documents
    span, labelling = team.span(first, "dull"), team.labelling(first, "NEG")
    team.send("Rae", span, labelling)
    with team.store.writing() as session:
        session.get_one(Label, team.labels["NEG"]).is_retired = True
    new = team.send("Rae", team.span(first, "weak"), team.labelling(second, "NEG"))
    assert statuses(new) == ["refused", "refused"]
    assert "NEG is retired" in new[0].reason
    kept = team.send(
        "Rae",
        revised(span, note="still editable"),
        team.labelling(first, "NEG", "Quote", base=labelling["id"]),
        team.span(first, "dull", gold=True, sources=[span["id"]]),
    )
    assert statuses(kept) == ["saved"] * 3
