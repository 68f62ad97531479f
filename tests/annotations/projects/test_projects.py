import pytest

from annotations.projects import documents
from annotations.projects.label_mapping import map_labels, obvious_matches, save_mapping
from annotations.projects.projects import LabelInfo, LabelSpec, create_project, list_projects
from annotations.projects.schemes import AI_READINESS
from annotations.spans import document_search
from annotations.spans.document_search import Query
from annotations.spans.label_changes import change_label
from sidu_core import SiduError
from tests.stored import add_document, alone, exported

pytestmark = pytest.mark.both_databases


def test_the_readiness_scheme_has_five_classes_and_eleven_path_labels(store):
    groups = [label.group for label in create_project(store, "Norms", AI_READINESS).labels]
    assert (groups.count("AI readiness"), groups.count(None)) == (5, 11)


@pytest.mark.parametrize(
    ("name", "labels", "cause"),
    [
        (" ", [], "empty"),
        ("Taken", [], "exists"),
        ("New", ["a", " a"], "twice"),
        ("a\nb", [], "line"),
    ],
)
def test_a_bad_project_is_not_created(store, name, labels, cause):
    create_project(store, "Taken")
    with pytest.raises(SiduError, match=cause):
        create_project(store, name, [LabelSpec(label) for label in labels])
    assert len(list_projects(store)) == 1


def test_renaming_keeps_annotations_and_regrouping_may_not_break_them(store):
    add_document(
        store, "Dull.", labels=["NEG", "Quote"], spans=[{"start": 0, "end": 4, "label": "NEG"}]
    )
    change_label(store, 1, LabelSpec("Bad", "Sentiment"))
    assert exported(store)[0]["spans"][0]["label"] == "Bad"
    with pytest.raises(SiduError, match="cannot join"):
        change_label(store, 3, LabelSpec("Quote", "Sentiment"))


@pytest.mark.parametrize(
    ("model", "project", "expected"),
    [
        (["NEGATIVE", "POSITIVE"], ["POS", "NEG"], {"NEGATIVE": "NEG", "POSITIVE": "POS"}),
        (["ai_ready", "not_ai_ready"], ["AI ready"], {"ai_ready": "AI ready"}),
        (["LABEL_0", "LABEL_1"], ["NEG", "LABEL_10"], {}),
        (["contract", "contradiction"], ["contra"], {}),
        (["not relevant"], ["not"], {}),
    ],
)
def test_only_obvious_labels_match(model, project, expected):
    labels = [LabelInfo(name, id=index) for index, name in enumerate(project)]
    assert {k: label.name for k, label in obvious_matches(model, labels).items()} == expected


def test_a_saved_answer_overrides_the_obvious(store):
    project = create_project(store, "P", [LabelSpec("NEG"), LabelSpec("fine")])
    save_mapping(store, project.id, "m", "NEGATIVE", None)
    save_mapping(store, project.id, "m", "POSITIVE", 2)
    assert map_labels(store, project, "m", ["NEGATIVE", "POSITIVE"]) == {
        "NEGATIVE": None,
        "POSITIVE": project.labels[1],
    }
    assert list(map_labels(store, project, "other", ["NEGATIVE", "POSITIVE"])) == ["NEGATIVE"]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, "abc"),
        ({"search": "größe"}, "a"),
        ({"search": "%"}, "b"),
        ({"search": "C"}, "c"),
        ({"split": "test"}, "b"),
        ({"label_id": 2}, "b"),
        ({"status": "mine"}, "a"),
        ({"status": "not mine"}, "bc"),
        ({"status": "rationales"}, "a"),
        ({"status": "no rationales"}, "bc"),
        ({"status": "removed"}, "d"),
    ],
)
def test_filters(store, filters, expected):
    span = {"start": 0, "end": 2, "label": "NEG"}
    add_document(store, "GRÖẞE", name="a", annotator="Ana", labels=["NEG"], spans=[span])
    add_document(store, "100% fine", name="b", split="test", labels=["POS"])
    add_document(store, "plain", name="c")
    documents.set_removed(store, [add_document(store, "gone", name="d")], removed=True)
    query = Query(1, alone("Ana"), **filters)
    assert (
        "".join(d.name for d, _ in document_search.list_documents(store, query, 0, 50)) == expected
    )
    assert document_search.count_documents(store, query) == len(expected)


def test_the_next_document_to_do_wraps_around(store):
    ids = [
        add_document(store, name, annotator="Ana", labels=labels)
        for name, labels in {"a": [], "b": ["NEG"], "c": []}.items()
    ]
    to_do = Query(1, alone("Ana"), status="not mine")
    assert [document_search.next_document(store, to_do, i) for i in ids] == [ids[2], ids[2], ids[0]]
