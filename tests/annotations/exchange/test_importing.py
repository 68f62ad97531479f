import io
import json

import pytest
from sqlalchemy import func, select

from annotations.exchange.importing import staging
from annotations.exchange.importing.importer import import_sources
from annotations.exchange.importing.record_sources import files_source, text_source
from annotations.schema import Document, FrozenText
from annotations.spans.operations import apply_operations
from annotations.store import Store
from sidu_core import SiduError
from tests.stored import (
    add_document,
    alone,
    exported,
    import_bytes,
    import_lines,
    names,
    quotes,
    revised,
    span_operation,
)

pytestmark = pytest.mark.both_databases

MANY = [text_source(f"d{index}", f"Text {index}.") for index in range(200)]


def rows(store, table):
    with store.reading() as session:
        return session.scalar(select(func.count()).select_from(table))


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(staging, "_BATCH_DOCUMENTS", 10)


def test_an_import_is_hidden_until_it_ends_and_lets_people_save(url, store, small_batches):
    document = add_document(store, "Mine.")
    seen = []

    def meanwhile(_share):
        other = Store(store.folder, url)
        [outcome] = apply_operations(
            other, alone("Ana"), [span_operation(document, "Mine.", "Mine")]
        )
        seen.append((outcome.status, len(names(other)), rows(other, Document)))

    import_sources(store, "P", "many", MANY, meanwhile)
    assert {(status, visible) for status, visible, _ in seen} == {("saved", 1)}
    assert seen[-1][2] > 100
    assert len(names(store)) == 201


def stop_halfway(share):
    if share > 0.5:
        raise KeyboardInterrupt


def test_an_interrupted_import_leaves_nothing(store, small_batches):
    add_document(store, "Mine.")
    with pytest.raises(KeyboardInterrupt):
        import_sources(store, "P", "many", MANY, stop_halfway)
    assert (rows(store, Document), rows(store, FrozenText)) == (1, 1)


def test_what_a_killed_import_left_is_hidden_and_then_cleared(store, small_batches, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(staging, "_discard_unpublished", lambda _: None)
        with pytest.raises(KeyboardInterrupt):
            import_sources(store, "P", "many", MANY, stop_halfway)
    assert (names(store), rows(store, Document) > 50) == ([], True)
    staging.discard_abandoned_imports(store)
    assert rows(store, Document) == 0


def test_labels_staged_for_someone_give_way_to_their_own(store, small_batches):
    document = add_document(store, "Mine.")
    theirs = {"name": "doc", "text": "Mine.", "annotator": "Ana", "labels": ["NEG"]}
    source = files_source([("a.jsonl", io.BytesIO(json.dumps(theirs).encode()))])

    def label_meanwhile(share):
        if share > 0.5:
            own = {"kind": "labels", "id": "own", "document": document, "labels": [2]}
            assert apply_operations(store, alone("Ana"), [own])[0].status == "saved"

    import_sources(store, "P", "many", [source, *MANY], label_meanwhile)
    assert exported(store)[0]["labels"] == ["POS"]


def test_importing_again_adds_only_what_is_new(store):
    document = add_document(store, "Dull and long.", annotator="Ana", labels=["NEG"])
    made = span_operation(document, "Dull and long.", "Dull")
    apply_operations(store, alone("Ana"), [made])
    [old] = exported(store)
    apply_operations(store, alone("Ana"), [revised(made, deleted=True)])
    old["spans"].append({"start": 9, "end": 13, "label": "NEG", "annotator": "Ben"})
    old["labels"] = old["layers"][0]["labels"] = ["POS"]
    report = import_lines(store, old)
    assert (report.counts.documents, quotes(store, document)) == (0, ["long"])
    assert exported(store)[0]["labels"] == ["NEG"]
    assert any("labelled the document differently" in remark for remark in report.remarks)


def test_lines_about_one_document_are_joined(store):
    lines = [
        {
            "name": "n",
            "text": "Dull.",
            "annotator": who,
            "labels": ["NEG"],
            "spans": [{"start": 0, "end": 4, "label": "NEG"}],
        }
        for who in ("Ana", "Ben", "Ana")
    ]
    import_lines(store, *lines)
    [line] = exported(store)
    assert [span["annotator"] for span in line["spans"]] == ["Ana", "Ben"]


def test_a_text_is_stored_once_for_all_projects(store):
    for project in "AB":
        import_bytes(store, "a.txt", b"Same text.", project)
    assert (rows(store, Document), rows(store, FrozenText)) == (2, 1)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b" \n", "empty"),
        ("a.jsonl", b"", "empty"),
        ("a.jsonl", b"\n", "no document"),
        ("a.txt", b"\0\1\2", "binary"),
        ("a.docx", b"PK\x03\x04...", "Office"),
        ("a.csv", b"text\n", "no rows"),
        ("a.txt", b"a" * 2_000_001, "limit is 2,000,000"),
    ],
    ids=range(7),
)
def test_a_bad_file_stores_nothing(store, name, content, cause):
    with pytest.raises(SiduError, match=f"{name}: .*{cause}"):
        import_bytes(store, name, content)
    assert rows(store, FrozenText) == 0
