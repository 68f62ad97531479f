import csv

import pytest
from sklearn.metrics import cohen_kappa_score

from annotations.projects.people import Author
from annotations.projects.projects import LabelSpec
from annotations.schema import Label
from annotations.spans.label_changes import change_label
from annotations.team import work
from annotations.team.agreement import Agreement, Question
from sidu_workbench.result_tables import as_csv, as_text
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
    table = agreement_tables.by_pair(
        team.project, found, [ANA, BEN], "POS", Question(team.labels["POS"])
    )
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
    pair = found.on_words[team.labels["NEG"]].pairs["Ana", "Ben"]
    anas, bens = "1111000100" + "00000000001", "0111000000" + "00000000000"
    assert pair.cohen_kappa.value == pytest.approx(cohen_kappa_score(list(anas), list(bens)))
    assert pair.span_f1.value == pytest.approx(2 * 1 / (3 + 1))
    classes = found.on_labels[Question(None, "Sentiment")].pairs["Ana", "Ben"]
    assert classes.cohen_kappa.value == pytest.approx(cohen_kappa_score(list("NNP"), list("NPP")))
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


def quoting(store, anas, bens):
    """Each gives the free label Quote to the documents that their string marks with 1."""
    team = Team(store, [f"{WORDS} {number}" for number in range(len(anas))])
    for name, answers in (("Ana", anas), ("Ben", bens)):
        for document, answer in zip(team.documents, answers, strict=True):
            team.finish(name, document, *["a b"] * int(answer), label="Quote")
    return team


def import_on_each(team, **fields):
    lines = enumerate(team.texts.values(), 1)
    import_lines(team.store, *({"name": f"doc {n}", "text": x} | fields for n, x in lines))


@pytest.mark.both_databases
def test_an_imported_layer_rates_only_the_labels_that_its_author_used(store):
    team = quoting(store, "111000", "110000")
    quote, span = team.labels["Quote"], {"start": 4, "end": 5, "label": "NEG"}
    before = Agreement(store, team.project)
    import_on_each(team, labels=["NEG"], spans=[span])
    found = Agreement(store, team.project)
    expected = cohen_kappa_score(list("111000"), list("110000"))
    assert found.on_labels[Question(quote)].cohen_kappa.value == pytest.approx(expected)
    assert found.on_words[quote] == before.on_words[quote]
    assert [x.on_labels for x in found.disputes] == [0, 0, 1, None, None, None]
    people = sorted(found.annotators)
    table = agreement_tables.by_pair(team.project, found, people, "Quote", Question(quote))
    assert "Ana and Imported; Ben and Imported: On no document did two" in as_text(table)
    import_lines(store, {"text": "Elsewhere.", "labels": ["Quote"]})
    found = Agreement(store, team.project)
    assert found.on_labels[Question(quote)].pairs["Ana", "Imported"].documents == 6
    assert found.on_words[quote] == before.on_words[quote]


def test_someone_who_worked_in_the_app_says_no_to_a_label_that_they_never_used(store):
    team = quoting(store, "10", "10")
    team.send("Rae", *(team.labelling(document, "NEG") for document in team.documents))
    found = Agreement(store, team.project).on_labels[Question(team.labels["Quote"])]
    assert found.pairs["Ana", "Rae"].cohen_kappa.value == cohen_kappa_score([1, 0], [0, 0])


def test_blanks_after_regrouping_give_their_true_reason(store):
    team = quoting(store, "10", "10")
    change_label(store, team.labels["Quote"], LabelSpec("Quote", "Sentiment"))
    text = as_text(agreement_tables.on_labels(team.project, Agreement(store, team.project)))
    assert "NEG; POS; Quote: On no document did two annotators both choose a class" in text
    assert "No document was finished" not in text


def test_a_retired_label_is_left_out_and_named(store):
    team = quoting(store, "10", "11")
    with store.writing() as session:
        session.get_one(Label, team.labels["Quote"]).is_retired = True
    found = Agreement(store, team.project)
    table = agreement_tables.on_labels(team.project, found)
    assert [row[0] for row in table.rows] == ["Sentiment (one of)", "NEG", "POS"]
    assert "Retired labels are left out: Quote." in table.notes
    assert [dispute.degree for dispute in found.disputes] == [0, 0]


def test_a_download_has_the_intervals(store):
    team = quoting(store, "111111000000", "111100000001")
    table = agreement_tables.on_labels(team.project, Agreement(store, team.project))
    row = list(csv.DictReader(as_csv(table).splitlines()))[-1]
    for name in ("Cohen's κ", "Fleiss' κ", "Krippendorff's α"):
        assert float(row[f"{name} low"]) < float(row[name]) < float(row[f"{name} high"]) <= 1
    assert "95% intervals" in row["Notes"]
