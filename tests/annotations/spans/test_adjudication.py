import json
from unittest.mock import Mock

import pytest

from annotations.exchange.exporting.export_formats import EXPORTS
from annotations.exchange.exporting.exporter import export_project
from annotations.exchange.importing import staging
from annotations.projects.people import GOLD, MODEL_SUGGESTED, Author, record_heatmap_view
from annotations.spans.gold import GoldChoice, GoldScan, Scope
from annotations.spans.layers import read_layers
from annotations.spans.training_data import Selection, project_dataset
from annotations.spans.verdicts import Passage, Verdicts, judge
from annotations.team import work
from sidu_core import SiduError
from sidu_core.text.freezing import text_hash
from tests.stored import export_bytes, exported, import_lines, revised
from tests.team import TEXT, operation

pytestmark = pytest.mark.both_databases


@pytest.fixture
def marked(team):
    first = team.documents[0]
    anas = team.finish("Ana", first, "dull plot", "weak end", labels=["NEG"])
    return first, *anas, *team.finish("Ben", first, "plot and", "weak end", labels=["POS"])


def into_gold(team, document, quote, *sources, label="NEG"):
    made = team.span(document, quote, label, gold=True, sources=[x["id"] for x in sources])
    assert team.send("Rae", made)[0].status == "saved"
    return made


def gold_spans(team, document):
    return read_layers(team.store, document, GOLD)[0].spans


def evidence(team, **choice):
    scan = GoldScan(team.store, team.project, Scope(), GoldChoice(**choice))
    found = [TEXT[a:b] for _, gold in scan for spans in gold.spans.values() for a, b in spans]
    return found, scan


def test_each_gold_span_says_how_it_came_about(team, marked):
    first, anas, anas_end, bens, bens_end = marked
    into_gold(team, first, "A fine cast", label="POS")
    into_gold(team, first, "dull plot and", anas, bens)
    into_gold(team, first, "plot", anas, bens)
    into_gold(team, first, "and", bens)
    accepted = into_gold(team, first, "weak end", anas_end, bens_end)
    assert [str(span.provenance) for span in gold_spans(team, first)] == [
        "marked by Rae",
        "merged from Ana and Ben by Rae",
        "merged from Ana and Ben by Rae",
        "edited from Ben by Rae",
        "accepted from Ana and Ben by Rae",
    ]
    relabelled = revised(accepted, label=team.labels["Quote"])
    for change, expected in (
        (relabelled, "edited"),
        (revised(relabelled, label=accepted["label"]), "accepted"),
    ):
        team.send("Pia", change)
        assert str(gold_spans(team, first)[-1].provenance) == f"{expected} from Ana and Ben by Pia"


def test_sources_must_be_spans_of_that_document_and_a_stale_reviewer_is_refused(team, marked):
    first, anas, *_ = marked
    foreign = team.span(team.documents[1], "dull", gold=True, sources=[anas["id"]])
    assert "not in this document" in team.send("Rae", foreign)[0].reason
    made = into_gold(team, first, "dull plot", anas)
    assert team.send("Pia", revised(made, note="Pia's"))[0].status == "saved"
    assert team.send("Rae", revised(made, deleted=True))[0].status == "stale"


def test_an_accepted_span_is_as_blind_as_its_source(team, marked):
    first, anas, _, bens, _ = marked
    record_heatmap_view(team.store, Author("Rae"), text_hash(TEXT))
    into_gold(team, first, "dull plot", anas)
    into_gold(team, first, "and", bens)
    assert [span.saw_heatmap for span in gold_spans(team, first)] == [False, True]


def test_the_gold_counts_once_finished_and_never_as_an_annotator(team, marked):
    first, anas, *_ = marked
    into_gold(team, first, "dull plot", anas)
    into_gold(team, first, "loud")
    team.send("Rae", team.labelling(first, "NEG", gold=True))
    assert evidence(team, annotator=GOLD)[0] == []
    with pytest.raises(SiduError, match="no document of P has finished gold"):
        export_project(team.store, team.project, EXPORTS["jsonl"], None, only_gold=True)
    team.send("Rae", operation("work", first, state="submitted", gold=True))
    assert team.send("Rae", team.span(first, "cast", gold=True))[0].status == "refused"
    assert evidence(team, annotator=GOLD)[0] == ["dull plot", "loud"]
    assert evidence(team)[0] == ["dull plot and", "weak end"]
    [example] = project_dataset(team.store, team.project, Selection(labels=("NEG", "POS"))).examples
    assert (example.labels, [TEXT[a:b] for a, b, _ in example.spans]) == (
        ("NEG",),
        ["dull plot", "loud"],
    )


def test_a_valid_passage_is_model_suggested_and_never_mixed_in_unannounced(team, marked):
    first, store = marked[0], team.acting("Rae")
    passage = Passage(first, TEXT.index("The music"), len(TEXT), (team.labels["NEG"],))
    for verdict, count in ((True, 1), (False, 0), (None, 0), (True, 1), (True, 1)):
        judge(store, passage, verdict)
        assert Verdicts(store, team.id).of(passage) is verdict
        assert sum(len(x.spans) for x in read_layers(store, first, MODEL_SUGGESTED)) == count
    [span] = read_layers(store, first, MODEL_SUGGESTED)[0].spans
    assert str(span.provenance) == "confirmed by Rae"
    assert "The music was loud." not in evidence(team)[0]
    into_gold(team, first, "The music was loud.", {"id": span.revision})
    team.send("Rae", operation("work", first, state="submitted", gold=True))
    found, scan = evidence(team, annotator=GOLD)
    assert (found, scan.has_model_spans, scan.notes) == (
        [],
        False,
        ["Model-suggested spans of the gold left out: 1."],
    )
    found, scan = evidence(team, annotator=GOLD, model_labelled=True)
    assert (found, scan.has_model_spans) == (["The music was loud."], True)


def test_provenance_and_the_state_of_work_survive_a_round_trip(team, marked):
    first, anas, _, bens, _ = marked
    into_gold(team, first, "dull plot and", anas, bens)
    work.set_state(team.store, team.documents[1], Author("Ana"), "open")
    team.send("Ana", operation("work", team.documents[1], state="skipped", reason="=Unreadable"))
    lines = exported(team.store)
    import_lines(team.store, *lines, project="Copy")
    assert exported(team.store, "Copy") == lines
    assert '"how": "merged"' in json.dumps(lines)
    assert lines[1]["work_states"][0]["reason"] == "=Unreadable"
    remarks = export_bytes(team.store, "brat")[1]
    assert "where the gold's spans come from: 1" in remarks
    assert "unfinished or skipped: 2" in remarks


def test_imported_gold_is_finished_with_its_import_and_then_takes_no_more(team, monkeypatch):
    def line(start):
        span = {"start": start, "end": start + 4, "label": "NEG", "annotator": GOLD.name}
        state = {"annotator": GOLD.name, "state": "submitted"}
        return {"name": "doc 1", "text": TEXT, "spans": [span], "work_states": [state]}

    with monkeypatch.context() as patch:
        patch.setattr(staging, "record_event", Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            import_lines(team.store, line(2))
    assert read_layers(team.store, team.documents[0]) == []
    import_lines(team.store, line(2))
    assert "nothing was added: 1" in " ".join(import_lines(team.store, line(15)).remarks)
    assert evidence(team, annotator=GOLD)[0] == ["fine"]


def test_a_blind_ceiling_leaves_out_whoever_had_seen_a_heatmap(team):
    record_heatmap_view(team.store, Author("Ben"), text_hash(TEXT))
    for name in ("Ana", "Ben"):
        team.finish(name, team.documents[0], "dull")
    for blind, people in ((False, 2), (True, 0)):
        scan = GoldScan(team.store, team.project, Scope(), GoldChoice(blind=blind))
        assert sum(len(gold.people) for _, gold in scan) == people
