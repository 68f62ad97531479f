import io
import json

import pytest

from annotations.exchange.importing.importer import import_sources
from annotations.exchange.importing.record_sources import files_source
from annotations.spans.training_data import Selection, project_dataset
from sidu_core import SiduError

pytestmark = pytest.mark.both_databases

SCHEME = [{"name": name, "group": "Class"} for name in ("yes", "no")] + [
    {"name": name} for name in "abc"
]


def add(store, *documents):
    """A document is its layers' labels, by annotator. `Bot` is a model."""
    lines = []
    for layers in documents:
        spans = layers.pop("spans", [])
        line = {"text": f"Text {json.dumps([layers, spans])}", "scheme": SCHEME, "spans": spans}
        line["layers"] = [
            {"annotator": who, "labels": labels.split(), "model_labelled": who == "Bot"}
            for who, labels in layers.items()
        ]
        lines.append(json.dumps(line))
    source = files_source([("in.jsonl", io.BytesIO("\n".join(lines).encode()))])
    return import_sources(store, "P", "in.jsonl", [source]).project


def labels(dataset):
    return [" ".join(example.labels) for example in dataset.examples]


def test_a_group_alone_is_exclusive_and_needs_a_majority(store):
    project = add(
        store,
        {"Ana": "yes", "Ben": "yes", "Cem": "no"},
        {"Ana": "yes", "Ben": "no"},
        {"Ana": "a", "Ben": "no"},
        {},
        {"Ana": "a"},
    )
    dataset = project_dataset(store, project, Selection(labels=("yes", "no")))
    assert (dataset.multi_label, labels(dataset)) == (False, ["yes", "no"])
    assert [note.split("because ")[1].split(" (")[0] for note in dataset.notes] == [
        "their annotators give no class a majority: 1.",
        "nobody has labelled them: 1.",
        "they have none of these classes",
    ]


def test_free_labels_need_half_the_votes_and_follow_from_spans(store):
    spans = [{"start": 0, "end": 4, "label": name, "annotator": "Ana"} for name in ("c", "no")]
    project = add(store, {"Ana": "a b", "Ben": "a"}, {"Ana": "a", "Ben": "b", "Cem": "b"})
    add(store, {"spans": spans})
    add(store, {"Ben": "yes", "spans": spans})
    dataset = project_dataset(store, project, Selection())
    assert (dataset.multi_label, labels(dataset)) == (True, ["a b", "b", "c", "c yes"])


def test_a_topic_has_its_members_documents_and_spans(store):
    project = add(
        store, {"Ana": "b", "spans": [{"start": 0, "end": 4, "label": "b"}]}, {"Ana": "c"}
    )
    dataset = project_dataset(store, project, Selection(labels=("c",), topics={"a": "T", "b": "T"}))
    assert [(label.name, label.members) for label in dataset.labels] == [
        ("T", ("a", "b")),
        ("c", ()),
    ]
    assert (labels(dataset), dataset.examples[0].spans) == (["T", "c"], ((0, 4, "T"),))


def test_model_labelled_layers_count_only_if_asked_for_and_yield_to_people(store):
    project = add(store, {"Bot": "a"}, {"Bot": "a", "Ana": "b"})
    alone = project_dataset(store, project, Selection())
    assert (labels(alone), alone.labelled_by) == (["b"], ("Ana",))
    assert "only model-labelled" in alone.notes[0]
    both = project_dataset(store, project, Selection(model_labelled=True))
    assert (labels(both), both.labelled_by) == (["a", "b"], ("Ana", "Bot (model-labelled)"))


@pytest.mark.parametrize(
    ("unlabelled", "expected"), [("auto", ["a", ""]), ("skip", ["a"]), ("negative", ["a", "", ""])]
)
def test_unlabelled_documents_are_negative_if_they_came_with_labelled_ones(
    store, unlabelled, expected
):
    add(store, {"Ana": "a"}, {})
    project = add(store, {"Ana": ""})
    assert labels(project_dataset(store, project, Selection(unlabelled=unlabelled))) == expected


def test_an_unknown_label_is_named(store):
    with pytest.raises(SiduError, match="P has no label d"):
        project_dataset(store, add(store, {}), Selection(topics={"d": "T"}))
