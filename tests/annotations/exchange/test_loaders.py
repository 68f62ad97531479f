"""Exports must come through the other tools' loaders whole.

Each function here states the rules of one loader: doccano 1.8.4's `data_import`, Label Studio
1.23's import and ERASER's `rationale_benchmark/utils.py`.
"""

import io
import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from annotations.store import Store
from tests.made_files import unzipped, zipped
from tests.stored import add_document, export_bytes, exported, import_bytes

TEXT = "😀 The parcel came late, and the box was wet."
EVIDENCE_FIELDS = {"text", "docid", "start_token", "end_token", "start_sentence", "end_sentence"}
RECORD_FIELDS = {"annotation_id", "query", "evidences", "classification", "query_type", "docids"}
GAPS = [" ", "  ", "\n", "\n\n", "\n\xa0\n", "\n\t", "\t\n", " \xa0 ", " \u2028\n", "\n\f\n"]


def span(quote, label, annotator="Ana", text=TEXT, **more):
    start = text.index(quote)
    place = {"start": start, "end": start + len(quote)}
    return place | {"label": label, "annotator": annotator} | more


@pytest.fixture
def annotated(store):
    spans = [
        span("came late", "Late"),
        span("late, and the box", "Damage"),
        span("box", "Damage"),  # overlaps only a span that doccano drops
        span("wet", "Damage", "Ben"),
        span("parcel", "Late", "v1", model_labelled=True),
    ]
    layers = [{"annotator": "Ana", "labels": ["Damage", "Late"]}]
    add_document(store, TEXT, spans=spans, layers=layers, scheme=None)
    return store


def in_doccano(content, *, allows_overlap=False):
    """The examples of a project, each with its `label`. Every other field is mere metadata."""
    # It guesses the encoding, and a wrong guess must do no harm.
    examples = [json.loads(line) for line in content.encode().decode("latin-1").splitlines()]
    for own in examples:
        spans = sorted((x for x in own["label"] if isinstance(x, list)), key=lambda x: x[0])
        if spans and not allows_overlap:
            own["label"] = spans[:1]
            for one in spans[1:]:
                own["label"] += [one] if one[0] >= own["label"][-1][1] else []
    return examples


def shown_by_doccano(own):
    units = own["text"].encode("utf-16-le")
    return [(units[2 * a : 2 * b].decode("utf-16-le"), label) for a, b, label in own["label"]]


def test_doccano_gets_spans_and_labels_in_files_for_two_project_types(annotated):
    files = unzipped(export_bytes(annotated, "doccano")[0])
    assert sorted(files) == [
        "Ana.jsonl",
        "Ben.jsonl",
        "document-labels/Ana.jsonl",
        "v1 (model-labelled).jsonl",
    ]
    [spans] = in_doccano(files["Ana.jsonl"], allows_overlap=True)
    assert spans["text"] == TEXT
    assert shown_by_doccano(spans) == [
        ("came late", "Late"),
        ("late, and the box", "Damage"),
        ("box", "Damage"),
    ]
    assert set(spans) == {"text", "label", "name", "split", "offset_unit"}
    [labels] = in_doccano(files["document-labels/Ana.jsonl"])
    assert sorted(labels["label"]) == ["Damage", "Late"]


def test_the_spans_that_doccano_would_drop_are_counted(annotated):
    content, remarks = export_bytes(annotated, "doccano")
    [kept] = in_doccano(unzipped(content)["Ana.jsonl"])
    assert shown_by_doccano(kept) == [("came late", "Late"), ("box", "Damage")]
    assert re.search(r"Overlapping spans, which doccano drops .*: 1 \(doc\)", remarks)


@pytest.mark.parametrize(
    "metadata", [{"cats": ["Late"]}, {"labels": ["Late"]}, {"entities": [[3, 6, "Late"]]}]
)
def test_what_doccano_kept_as_metadata_is_no_members_work(store, metadata):
    def written(spans):
        return json.dumps({"id": 1, "text": TEXT} | metadata | {"label": spans, "Comments": []})

    files = {"ana.jsonl": written([[14, 18, "Verb"]]), "ben.jsonl": written([])}
    remarks = import_bytes(store, "a.zip", zipped(files)).remarks
    [line] = exported(store)
    assert line["labels"] == []
    assert [(x["quote"], x["annotator"]) for x in line["spans"]] == [("came", "ana")]
    assert "only metadata in doccano" in "\n".join(remarks)


def test_doccanos_project_type_for_both_gives_both(store):
    line = {"id": 1, "text": TEXT, "cats": ["Late"], "entities": [[14, 18, "Verb"]], "Comments": []}
    import_bytes(store, "ana.jsonl", json.dumps(line).encode())
    [line] = exported(store)
    assert line["labels"] == ["Late"]
    assert [x["quote"] for x in line["spans"]] == ["came"]


def test_label_studio_gets_results_that_fit_the_documented_configuration(annotated):
    manual = (Path(__file__).parents[3] / "docs" / "tools.md").read_text("utf-8")
    view = ElementTree.fromstring(re.search(r"<View>.*</View>", manual, re.S)[0])
    tags = {tag.get("name"): tag for tag in view}
    [task] = json.loads(export_bytes(annotated, "label-studio")[0])
    found = []
    for layer in (*task["annotations"], *task["predictions"]):
        assert "completed_by" not in layer  # it refuses anyone who has no account
        assert len({result["id"] for result in layer["result"]}) == len(layer["result"])
        for result in layer["result"]:
            control, value = tags[result["from_name"]], result["value"]
            assert result["type"] == control.tag.lower()
            assert result["to_name"] == control.get("toName")
            text = task["data"][tags[result["to_name"]].get("value").removeprefix("$")]
            quote = text[value["start"] : value["end"]] if "start" in value else None
            found.append((quote, *sorted(value[result["type"]])))
    assert found == [
        ("came late", "Late"),
        ("late, and the box", "Damage"),
        ("box", "Damage"),
        (None, "Damage", "Late"),
        ("wet", "Damage"),
        ("parcel", "Late"),
    ]


def in_eraser(files):
    """Each piece of evidence as its tokens, and as the tokens of its sentences."""
    for split in ("train", "val", "test"):
        for record in map(json.loads, io.StringIO(files[f"{split}.jsonl"])):
            assert set(record) <= RECORD_FIELDS
            for evidence in (one for group in record["evidences"] for one in group):
                assert set(evidence) <= EVIDENCE_FIELDS
                lines = map(str.strip, io.StringIO(files[f"docs/{evidence['docid']}"]))
                sentences = [[x for x in line.split(" ") if x] for line in lines if line]
                tokens = [token for sentence in sentences for token in sentence]
                own = sentences[evidence["start_sentence"] : evidence["end_sentence"]]
                yield tokens[evidence["start_token"] : evidence["end_token"]], own


@settings(max_examples=15)
@given(st.lists(st.sampled_from(GAPS), min_size=4, max_size=4))
@example(["\n\xa0\n", " ", " ", "\n\t\n"])
def test_erasers_loader_finds_a_spans_words(gaps):
    text = "Heading{}The seller{}gives{}no warranty at all.{}It ends in May.".format(*gaps)
    with TemporaryDirectory() as folder:
        add_document(
            store := Store(Path(folder)), text, spans=[span("no warranty", "X", text=text)]
        )
        [(tokens, [sentence])] = in_eraser(unzipped(export_bytes(store, "eraser")[0]))
    assert tokens == ["no", "warranty"]
    assert "warranty" in sentence


def test_an_eraser_export_of_the_first_release_comes_back_right(store):
    """It counted a line of other white space as a token."""
    evidence = {"docid": "a", "text": "no warranty", "start_token": 3, "end_token": 5}
    record = {"annotation_id": "a", "classification": "X", "evidences": [[evidence]]}
    files = {"docs/a": "Heading\n\xa0\ngives no warranty at all", "val.jsonl": json.dumps(record)}
    import_bytes(store, "a.zip", zipped(files))
    assert [x["quote"] for x in exported(store)[0]["spans"]] == ["no warranty"]
