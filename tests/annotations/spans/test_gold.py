import pytest

from annotations.projects.documents import set_removed
from annotations.projects.people import Author
from annotations.projects.projects import find_project, set_evidence
from annotations.spans.gold import GoldChoice, GoldScan, Scope, annotation_revision, span_authors
from tests.stored import add_document, exported, import_lines

pytestmark = pytest.mark.both_databases

TEXT = "aa bb cc dd ee ff gg hh"
NEG, POS, QUOTE = 1, 2, 3


def span(start, end, annotator, label="POS", **fields):
    return {"start": start, "end": end, "label": label, "annotator": annotator} | fields


def scan(store, scope=None, **choice):
    return GoldScan(store, find_project(store, "P"), scope or Scope(), GoldChoice(**choice))


@pytest.fixture
def marked(store):
    spans = [
        span(0, 5, "Ana", saw_heatmap=False),
        span(3, 8, "Ana", saw_heatmap=False),
        span(6, 11, "Ben", saw_heatmap=True),
        span(9, 14, "Cy"),
        span(18, 23, "Robot", model_labelled=True),
    ]
    add_document(store, TEXT, spans=spans)
    return store


@pytest.mark.parametrize(
    ("choice", "expected", "note"),
    [
        ({}, [(0, 14)], "Model-labelled spans left out: 1."),
        ({"rule": "majority"}, [(6, 8), (9, 11)], None),  # Ana's own overlap is one vote
        ({"model_labelled": True}, [(0, 14), (18, 23)], None),
        ({"annotator": Author("Ben")}, [(6, 11)], None),
        ({"annotator": Author("Robot", True)}, [(18, 23)], None),
        ({"blind": True}, [(0, 8), (9, 14)], "because their author had seen a heatmap: 1."),
        ({"blind": True, "rule": "majority"}, [], "do not say"),
    ],
)
def test_each_choice_of_gold_by_hand(marked, choice, expected, note):
    [(_, gold)] = found = scan(marked, **choice)
    assert list(gold.spans.get(POS, ())) == expected
    assert not note or note in " ".join(found.notes)
    has_model = any(author.is_model for author in found.authors)
    assert has_model == GoldChoice(**choice).admits_models


def test_evidence_against_the_given_class_does_not_make_it_apply(store):
    spans = [span(0, 2, "Ana"), span(3, 5, "Ana", "Quote")]
    add_document(store, TEXT, spans=spans, labels=["NEG"], annotator="Ana")
    [(_, gold)] = scan(store)
    assert (list(gold.spans), gold.labels) == ([POS, QUOTE], (NEG, QUOTE))


def test_an_annotator_who_gave_no_class_takes_the_others(store):
    add_document(store, TEXT, spans=[span(0, 2, "Ben")], labels=["NEG"], annotator="Ana")
    [(_, gold)] = scan(store, annotator=Author("Ben"))
    assert (list(gold.spans), gold.labels) == ([POS], ())


def test_the_seed_picks_the_order_and_the_scope_the_documents(store):
    lines = [{"text": f"{n} " * (n + 1), "split": ["a", "b"][n % 2]} for n in range(30)]
    import_lines(store, *lines)
    set_removed(store, [1], removed=True)
    first, again, other = ([d.id for d, _ in scan(store, Scope(seed=s))] for s in (0, 0, 1))
    assert first == again != other
    assert sorted(first) == sorted(other) == list(range(2, 31)) != first
    short = scan(store, Scope(split="a", max_words=7))
    assert (sorted(document.word_count for document, _ in short), short.size) == ([3, 5, 7], 3)


def test_the_revision_counts_this_projects_changes_only(marked):
    add_document(marked, TEXT, project="Other", spans=[span(0, 2, "Dee")])
    assert annotation_revision(marked, 1) == 5
    assert [author.name for author in span_authors(marked, 1)] == ["Ana", "Ben", "Cy", "Robot"]


def test_the_kind_of_evidence_survives_an_export(marked):
    set_evidence(marked, 1, "sufficient")
    import_lines(marked, *exported(marked), project="Copy")
    assert find_project(marked, "Copy").evidence == "sufficient"
    report = import_lines(marked, {"text": "More.", "evidence_kind": "comprehensive"})
    assert find_project(marked, "P").evidence == "sufficient"
    assert "evidence_kind" in report.remarks[-1]
