import pytest

from annotations.projects.documents import get_document, set_removed
from annotations.projects.people import MODEL_SUGGESTED, Author
from annotations.projects.projects import LabelSpec, add_labels
from annotations.spans.gold import GoldChoice, GoldScan, Scope
from annotations.spans.layers import read_layers
from annotations.spans.verdicts import Passage, judge, verdicts_on
from annotations.teaching.hints import read_hints, save_hints
from annotations.teaching.said import lessons_of, state_of_lessons
from annotations.team import work
from annotations.upkeep.purging import purge
from sidu_core.teaching.lessons import Hint, Lessons, Place
from sidu_core.text.freezing import text_hash
from tests.stored import exported, import_lines
from tests.team import operation

pytestmark = pytest.mark.both_databases


def lessons(team, name):
    project = team.project
    return lessons_of(team.store, project, next(x for x in project.labels if x.name == name))


def said(team, name):
    texts = {text_hash(text): text for text in team.texts.values()}
    return [(texts[x][a:b], is_yes) for (x, a, b), is_yes, *_ in lessons(team, name).answers]


def answer(team, document, quote, label, valid, **fields):
    start = team.texts[document].index(quote)
    place = {"start": start, "end": start + len(quote), "label": team.labels[label]}
    return operation("verdict", document, valid=valid, **place | fields)


def hashes(team, *documents):
    return {text_hash(team.texts[document]) for document in documents}


def test_finished_spans_and_verdicts_count_and_work_in_progress_does_not(team):
    first, second, _ = team.documents
    team.finish("Ben", first, "fine cast", label="Quote")
    work.set_state(team.store, second, Author("Ana"), "open")
    team.send("Ana", team.span(second, "dull", "Quote"))
    team.send(
        "Rae",
        answer(team, first, "loud", "Quote", False),
        answer(team, first, "weak", "Quote", True),
    )
    assert said(team, "Quote") == [("fine cast", True), ("loud", False), ("weak", True)]


def test_a_models_layer_teaches_nothing(team):
    span = {"start": 0, "end": 3, "label": "Quote", "annotator": "GPT", "model_labelled": True}
    import_lines(team.store, {"name": "more", "text": "New text.", "spans": [span]})
    assert lessons(team, "Quote") == Lessons()


def test_leaving_a_label_out_says_no_only_for_someone_who_uses_it(team):
    first, second, third = team.documents
    team.finish("Ben", first, labels=["Quote"])
    team.finish("Ben", second)
    team.finish("Ana", third)
    add_labels(team.store, team.id, [LabelSpec("Newer")])
    assert lessons(team, "Quote").applies == hashes(team, first)
    assert lessons(team, "Quote").lacks == hashes(team, second)
    assert lessons(team, "Newer") == Lessons()


def test_a_class_learns_from_its_rivals_and_a_verdict_outranks_a_label(team):
    first, second, _ = team.documents
    team.finish("Ben", first, "dull", labels=["NEG"])
    team.finish("Ben", second, labels=["NEG"])
    judge(team.acting("Rae"), Passage(second, 0, 0, (team.labels["POS"],)), True)
    positive = lessons(team, "POS")
    assert (positive.applies, positive.lacks) == (hashes(team, second), hashes(team, first))
    assert [place[1:] for place in positive.elsewhere] == [(15, 19)]
    assert lessons(team, "NEG").lacks == hashes(team, second)


def test_a_no_on_a_span_replaces_it_and_leaves_nothing_to_place(team):
    team.finish("Ben", first := team.documents[0], "loud", label="Quote")
    team.send("Rae", answer(team, first, "loud", "Quote", False))
    assert said(team, "Quote") == [("loud", False)]
    assert lessons(team, "Quote").applies == set()


def test_of_a_confirmed_passage_and_a_rejected_label_the_later_holds(team):
    first = team.documents[0]
    team.send("Rae", answer(team, first, "loud", "Quote", True))
    judge(team.acting("Rae"), Passage(first, 0, 0, (team.labels["Quote"],)), False)
    assert (said(team, "Quote"), lessons(team, "Quote").lacks) == ([], hashes(team, first))
    team.send("Rae", answer(team, first, "weak", "Quote", True))
    assert (said(team, "Quote"), lessons(team, "Quote").lacks) == ([("weak", True)], set())


def test_a_removed_document_teaches_nothing(team):
    team.send("Rae", answer(team, first := team.documents[0], "loud", "Quote", True))
    before = state_of_lessons(team.store, team.id)
    set_removed(team.store, [first], removed=True)
    assert said(team, "Quote") == []
    assert state_of_lessons(team.store, team.id) != before


def test_an_answer_is_stored_once_and_only_its_author_takes_it_back(team):
    first = team.documents[0]
    yes, back = (answer(team, first, "loud", "Quote", valid) for valid in (True, None))
    assert [x.status for x in team.send("Rae", yes, yes)] == ["saved", "saved"]
    assert [x.status for x in team.send("Pia", back)] == ["refused"]
    assert [x.status for x in team.send("Rae", back, yes)] == ["saved", "saved"]
    assert verdicts_on(team.store, first) == {}  # the yes came late, and had been stored before


@pytest.mark.parametrize(
    ("name", "fields", "words"),
    [
        ("Ana", {}, "not assigned to you"),
        ("Gus", {}, "does not let you review"),
        ("Rae", {"end": 999}, "no passage of doc 1"),
        ("Rae", {"start": 1, "end": 2}, "no passage of doc 1"),
        ("Rae", {"guess": "x"}, "guess"),
    ],
)
def test_a_faulty_answer_is_refused_with_its_cause(team, name, fields, words):
    first = team.documents[0]
    [outcome] = team.send(name, answer(team, first, "loud", "Quote", True, **fields))
    assert words in outcome.reason
    assert verdicts_on(team.store, first) == {}


def test_a_confirmed_passage_names_its_person_and_stays_out_of_the_gold(team):
    team.send("Rae", answer(team, first := team.documents[0], "loud", "Quote", True))
    [layer] = read_layers(team.store, first, MODEL_SUGGESTED)
    assert str(layer.spans[0].provenance) == "confirmed by Rae"
    assert "model-labelled" not in str(layer.author)
    scan = GoldScan(team.store, team.project, Scope(), GoldChoice())
    assert not any(gold.spans for _, gold in scan)
    assert scan.notes == ["Confirmed passages left out because a model had prompted them: 1."]


def test_cues_and_what_a_verdict_was_about_survive_an_export(team):
    add_labels(
        team.store,
        team.id,
        [LabelSpec("ISO 9001:2015", keywords=" audit \n\nQM ", sections="Scope")],
    )
    team.send(
        "Rae", answer(team, team.documents[0], "loud", "Quote", True, model="M @12", guess=0.0)
    )
    import_lines(team.store, *exported(team.store), project="Copy")
    first = exported(team.store, "Copy")[0]
    assert first["scheme"][-1] == {
        "name": "ISO 9001:2015",
        "group": None,
        "description": "",
        "keywords": "audit\nQM",
        "sections": "Scope",
    }
    assert [(x["model"], x["guess"]) for x in first["verdicts"]] == [("M @12", 0.0)]


def test_hints_belong_to_a_statement_and_go_with_their_text(team):
    first = team.documents[0]
    hint = Hint(Place(get_document(team.store, first).text_hash, 0, 12), 0.75)
    save_hints(team.store, "It is fine.", "nli", [hint])
    assert read_hints(team.store, team.id, "It is fine.") == (hint,)
    assert read_hints(team.store, team.id, "It is dull.") == ()
    assert lessons(team, "Quote").count == 0
    set_removed(team.store, [first], removed=True)
    purge(team.store, team.id, first)
    import_lines(team.store, {"name": "again", "text": team.texts[first]})
    assert read_hints(team.store, team.id, "It is fine.") == ()
