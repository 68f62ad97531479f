import pytest
from sklearn.metrics import cohen_kappa_score

from annotations.projects.people import Author
from annotations.team import work
from annotations.team.agreement import Agreement, Question
from sidu_workbench.result_tables import as_text
from sidu_workbench.review import agreement_tables
from tests.stored import import_lines
from tests.team import Team

ANA, BEN = Author("Ana"), Author("Ben")
WORDS = "a b c d e f g h i j"


def test_annotators_who_finished_different_documents_have_no_agreement(team):
    first, second, third = team.documents
    team.finish("Ana", first, "dull", labels=["NEG"])
    team.finish("Ben", second, "dull", labels=["NEG"])
    work.set_state(team.store, first, BEN, "open")
    team.send("Ben", team.span(first, "dull"))
    for name in ("Ana", "Rae"):
        team.finish(name, third, "fine", labels=["POS"], label="POS")
    found = Agreement(team.store, team.project)
    table = agreement_tables.by_pair(found, [ANA, BEN], "POS", Question(team.labels["POS"]))
    assert [str(cell) for cell in table.rows[0]] == ["Ana and Ben", "0", "–", "0", "–", "–"]
    assert "No document was finished by two" in as_text(table)
    assert "same answer every time" in as_text(agreement_tables.on_labels(team.project, found))


@pytest.mark.both_databases
def test_own_overlapping_spans_are_united_and_an_empty_submission_counts(store):
    team = Team(store, [WORDS, f"{WORDS} k", f"{WORDS} l"])
    first, second, third = team.documents
    team.finish("Ana", first, "a b c", "b c d", "b", "h", labels=["NEG"])
    team.finish("Ben", first, "b c d", labels=["NEG"])
    team.finish("Ana", second, "k", labels=["NEG"])
    team.finish("Ben", second, labels=["POS"])
    for name in ("Ana", "Ben"):
        team.finish(name, third, "l", labels=["POS"], label="POS")
    found = Agreement(store, team.project)
    pair = found.on_words[team.labels["NEG"]].pairs[ANA, BEN]
    anas, bens = "1111000100" + "00000000001", "0111000000" + "00000000000"
    assert pair.cohen_kappa() == pytest.approx(cohen_kappa_score(list(anas), list(bens)))
    assert pair.span_f1() == pytest.approx(2 * 1 / (3 + 1))
    classes = found.on_labels[Question(None, "Sentiment")].pairs[ANA, BEN]
    assert classes.cohen_kappa() == pytest.approx(cohen_kappa_score(list("NNP"), list("NPP")))
    assert [(x.document_id, x.degree) for x in found.most_disputed(())] == [
        (second, 1),
        (first, 2 / 8 / 2),
        (third, 0),
    ]
    assert [x.document_id for x in found.most_disputed({second})] == [first, third, second]
    assert Agreement(store, team.project, without=[BEN]).disputes == []


def test_a_corpus_bare_labels_and_a_models_spans_are_no_opinion_on_words(store):
    team = Team(store, [WORDS])
    by_a_model = {"start": 0, "end": 1, "label": "NEG", "annotator": "M", "model_labelled": True}
    import_lines(store, {"name": "doc 1", "text": WORDS, "labels": ["NEG"], "spans": [by_a_model]})
    team.finish("Ana", team.documents[0], "a", labels=["NEG"])
    found = Agreement(store, team.project)
    assert (found.annotators, found.on_words) == ({ANA, Author("Imported")}, {})
