import pytest

from annotations.projects.people import MODEL_SUGGESTED
from annotations.projects.projects import set_guidelines
from annotations.spans.layers import read_layers
from annotations.spans.verdicts import Passage, Verdicts, judge, verdicts_on
from sidu_core import SiduError
from tests.stored import export_bytes, exported, import_lines, quotes


@pytest.mark.both_databases
def test_verdicts_on_labels_keep_the_suggested_layer_within_the_scheme(team):
    first, store = team.documents[0], team.acting("Rae")
    neg, pos, quote = (team.labels[name] for name in ("NEG", "POS", "Quote"))

    def after(label, is_valid):
        judge(store, Passage(first, 0, 0, (label,)), is_valid)
        layers = [x for x in read_layers(store, first) if x.author == MODEL_SUGGESTED]
        given = {key[0]: verdict for key, verdict in verdicts_on(store, first).items()}
        return {i for layer in layers for i in layer.label_ids}, given

    yes, no = (True, "Rae"), (False, "Rae")
    assert after(quote, False) == (set(), {quote: no})
    assert after(neg, True) == ({neg}, {quote: no, neg: yes})
    assert after(quote, True) == ({neg, quote}, {quote: yes, neg: yes})
    assert after(pos, True) == ({pos, quote}, {quote: yes, pos: yes})  # it excludes NEG
    assert after(quote, None) == ({pos}, {pos: yes})
    with pytest.raises(SiduError, match="someone else"):
        judge(team.acting("Pia"), Passage(first, 0, 0, (pos,)), None)
    assert len(Verdicts(store, team.id)) == 0  # a study counts passages only


def test_verdicts_and_guidelines_survive_a_round_trip_and_can_be_taken_back_there(team):
    store, neg = team.acting("Rae"), (team.labels["NEG"],)
    set_guidelines(store, team.id, "Mark whole sentences.")
    for place, is_valid in (((0, 0), False), ((13, 40), True), ((0, 12), False)):
        judge(store, Passage(team.documents[0], *place, neg), is_valid)
    lines = exported(store)
    report = import_lines(store, *lines, project="Copy")
    assert exported(store, "Copy") == lines
    assert (len(lines[0]["verdicts"]), lines[0]["guidelines"]) == (3, "Mark whole sentences.")
    assert "verdicts on a model's labels and passages: 3" in export_bytes(store, "csv")[1]
    copy = report.counts.first_document
    judge(store, Passage(copy, 13, 40, (report.project.labels[0].id,)), False)
    assert quotes(store, copy) == []
    assert "Verdicts that differ" in str(import_lines(store, *lines, project="Copy").remarks)
    with pytest.raises(SiduError, match="does not fit"):
        import_lines(store, {"text": "a", "verdicts": lines[0]["verdicts"]})
