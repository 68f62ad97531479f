import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations.projects.projects import list_projects
from annotations.spans.operations import apply_operations
from annotations.store import Store
from sidu_core import SiduError
from sidu_core.text.freezing import freeze
from tests.stored import (
    add_document,
    alone,
    exported,
    import_bytes,
    import_lines,
    names,
    quotes,
    span_operation,
)

pytestmark = pytest.mark.both_databases


def span(text, quote, label="NEG", **more):
    return {
        "start": text.index(quote),
        "end": text.index(quote) + len(quote),
        "label": label,
    } | more


@pytest.mark.parametrize(
    "text", ["one\r\ntwo\r\nvery dull film", "😀😀 a dull film", "Cafe\u0301 dull film"]
)
def test_spans_cover_the_same_words_after_freezing(store, text):
    assert quotes(store, add_document(store, text, spans=[span(text, "dull")])) == ["dull"]


def test_only_the_text_is_required_and_null_means_absent(store):
    import_lines(store, {"text": "a"}, {"text": "b", "name": None, "labels": None, "spans": None})
    assert names(store) == ["a", "b"]


def test_export_import_export_gives_the_same_content(store, tmp_path):
    text = "=1+1 <script> 😀\u2028dull and long"
    document = add_document(
        store,
        text,
        name="![a](b) $x$",
        split="val",
        source={"page": 3},
        layers=[
            {"annotator": "Ana", "labels": ["NEG", "Quote"]},
            {"annotator": "Ben", "labels": ["POS"]},
        ],
        spans=[
            span(text, "dull", annotator="Bot", model_labelled=True),
            span(text, "long"),
            span(text, "long"),
        ],
    )
    apply_operations(store, alone("Ana"), [span_operation(document, text, "dull and", note="=x")])
    add_document(store, "Second.")
    first = exported(store)
    assert [(s["annotator"], s["model_labelled"], s["saw_heatmap"]) for s in first[0]["spans"]] == [
        ("Bot", True, None),
        ("Ana", False, False),
        ("Imported", False, None),
        ("Imported", False, None),
    ]
    assert (first[0]["labels"], first[0]["source"]) == (["NEG", "POS", "Quote"], {"page": 3})
    empty = Store(tmp_path / "empty")
    import_lines(empty, *first)
    assert exported(empty) == first


@settings(max_examples=15)
@given(
    st.lists(st.sampled_from(["ab", "😀", "e\u0301", "\r\n", " ", "\x85"]), max_size=6).map(
        "".join
    ),
    st.text("xö😀", min_size=1),
)
def test_any_span_survives_the_round_trip(before, quote):
    with TemporaryDirectory() as folder:
        store = Store(Path(folder))
        marked = {"start": len(before), "end": len(before + quote), "label": "NEG"}
        add_document(store, before + quote, spans=[marked])
        again = import_lines(store, *exported(store), project="Again").counts.first_document
        assert quotes(store, again) == [freeze(quote)]


@pytest.mark.parametrize(
    ("labels", "groups"),
    [([["b"], ["a"]], ["Class", "Class"]), ([["a", "b"], ["a"]], [None, None]), ([["a"]], [None])],
)
def test_labels_that_never_meet_are_inferred_to_be_exclusive(store, labels, groups):
    report = import_lines(
        store, *({"text": f"t{i}", "labels": each} for i, each in enumerate(labels))
    )
    assert [label.group for label in report.project.labels] == groups


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut', "not a complete JSON"),
        ("[1]", "one JSON object"),
        ('{"name": "x"}', "text: Field required"),
        ('{"text": " "}', "empty"),
        ('{"text": "a", "x": NaN}', "NaN"),
        ('{"text": "a\\ud83d"}', "surrogate"),
        ('{"text": "a", "x": "\\ud83d"}', "surrogate"),
        ('{"text": "a", "labels": "NEG"}', "labels"),
        ('{"text": "a", "x": 1e999}', "1e999"),
        ('{"text": "a", "layers": [{"labels": ["x"]}, {"labels": ["y"]}]}', "twice"),
        ('{"text": "ab", "spans": [{"start": true, "end": 2, "label": "x"}]}', "a number"),
        (
            '{"text": "a", "labels": ["NEG", "POS"], '
            '"scheme": [{"name": "NEG", "group": "g"}, {"name": "POS", "group": "g"}]}',
            "exclude each other",
        ),
        ('{"text": "a", "labels": ["x"], "layers": [{"labels": ["y"]}]}', "disagree"),
        ('{"text": "a", "spans": [{"start": 0, "end": 2, "label": "x"}]}', "does not fit"),
        (
            '{"text": "😀 ab", "spans": [{"start": 3, "end": 4, "label": "x", "quote": "a"}]}',
            "code points",
        ),
    ],
)
def test_one_bad_line_is_named_and_nothing_is_stored(store, line, cause):
    with pytest.raises(SiduError, match=f"in.jsonl line 3: .*{cause}"):
        import_bytes(store, "in.jsonl", f'{{"text": "fine"}}\n\n{line}\n'.encode())
    assert list_projects(store) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(store, encoding):
    line = json.dumps({"text": "Größe", "name": "n"}, ensure_ascii=False)
    import_bytes(store, "export.txt", f"{line}\r\n\r\n".encode(encoding))
    assert exported(store)[0]["text"] == "Größe"


def test_a_later_import_extends_a_group_or_starts_its_own(store):
    for names_in_file in (["a", "b"], ["b", "c"], ["x", "y"]):
        report = import_lines(store, *({"text": name, "labels": [name]} for name in names_in_file))
    assert [label.group for label in report.project.labels] == 3 * ["Class"] + 2 * ["Class 2"]


def test_a_grown_and_edited_file_doubles_nothing(store):
    old = {"text": "Dull film", "spans": [span("Dull film", "Dull")]}
    import_lines(store, old)
    old["spans"][0]["note"] = "added"
    report = import_lines(store, {"text": "New"}, old)
    assert (names(store), quotes(store, 1)) == (["Dull film", "New"], ["Dull"])
    assert any("Notes" in remark for remark in report.remarks)


def test_what_is_skipped_is_reported(store):
    spans = [{"start": 1, "end": 1, "label": "x"}, {"start": 0, "end": 1, "label": "x", "score": 1}]
    remarks = "\n".join(import_lines(store, {"text": "a b", "spans": spans}).remarks)
    assert "Empty spans skipped: 1" in remarks
    assert "'score' was not kept: 1" in remarks
