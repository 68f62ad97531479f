import csv
import io
import json
import re
import unicodedata
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow.json
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from annotations.exchange.formats.native import line_order
from annotations.store import Store
from tests.made_files import at, pdf, unzipped
from tests.stored import add_document, export_bytes, exported, import_bytes, import_lines, names

SUFFIXES = {
    "jsonl": "jsonl",
    "doccano": "zip",
    "label-studio": "json",
    "brat": "zip",
    "eraser": "zip",
}
AUTHORS = [("Ana", False), ("Ben Ö.b", False), ("Ana", True)]
WORDS = ["dull", "😀", "👩‍⚖️", "cafe\u0301", "q\u0323\u0307", "Größe", "日本", "a\\nb", '"', "=1"]
GAPS = [" ", "\r\n", "\n\n", ", ", "\t", "", "\u2028"]
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =cmd|' /C calc'!A0", "a;=1+1", "{=1}", "<r>x</r>"]


@st.composite
def marked_lines(draw):
    """Each span covers whole pieces, so its words are known without any offset being mapped."""
    size = draw(st.integers(1, 6))
    pieces = [draw(st.sampled_from(kind)) for _ in range(size) for kind in (WORDS, GAPS)]
    spans, expected = [], []
    for _ in range(draw(st.integers(1, 4))):
        first = draw(st.integers(0, size - 1))
        before, own = (
            "".join(pieces[: 2 * first]),
            "".join(pieces[2 * first : 2 * draw(st.integers(first, size - 1)) + 1]),
        )
        (name, is_model), label = (
            draw(st.sampled_from(AUTHORS)),
            draw(st.sampled_from(["NEG", "Prüf pflicht"])),
        )
        place = {"start": len(before), "end": len(before + own)}
        spans.append(place | {"label": label, "annotator": name, "model_labelled": is_model})
        expected.append(
            (unicodedata.normalize("NFC", own.replace("\r\n", "\n")), label, name, is_model)
        )
    return {"name": "doc", "text": "".join(pieces), "spans": spans}, sorted(expected)


def again(store, file_format):
    content, remarks = export_bytes(store, file_format)
    import_bytes(store, f"export.{SUFFIXES[file_format]}", content, "Again")
    return exported(store, "Again"), remarks


def sheet(content):
    return CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0).to_python()


@pytest.mark.parametrize("file_format", SUFFIXES)
@settings(max_examples=15)
@given(marked_lines())
def test_spans_keep_their_words_and_authors_through_a_round_trip(file_format, case):
    with TemporaryDirectory() as folder:
        import_lines(store := Store(Path(folder)), case[0])
        [line], _ = again(store, file_format)
        assert line["text"] == exported(store)[0]["text"]
        fields = ("quote", "label", "annotator", "model_labelled")
        assert sorted(tuple(span[x] for x in fields) for span in line["spans"]) == case[1]


@pytest.mark.parametrize("file_format", SUFFIXES)
def test_whatever_does_not_come_back_was_reported(store, file_format):
    span = {
        "start": 0,
        "end": 4,
        "label": "Quote",
        "annotator": "Ana",
        "note": "why",
        "saw_heatmap": True,
    }
    layers = [
        {"annotator": "Ana", "labels": ["NEG"]},
        {"annotator": "Ben", "labels": ["POS", "Quote"]},
    ]
    add_document(
        store,
        "Dull film",
        split="val",
        spans=[span],
        layers=layers,
        source="x",
        page_starts=[{"start": 0, "page": 3}],
        declared_title="A lease",
    )
    [before], ([after], remarks) = exported(store), again(store, file_format)
    assert before["declared_title"] == "A lease"
    parts = {
        "document labels": lambda line: [
            x | {"labels": sorted(x["labels"])} for x in line["layers"]
        ],
        "splits": lambda line: line["split"],
        "notes on spans": lambda line: line["spans"][0]["note"],
        "seen a heatmap": lambda line: line["spans"][0]["saw_heatmap"],
        "were saved": lambda line: line["spans"][0]["saved_at"],
        "pages and headings": lambda line: (line["page_starts"], line.get("declared_title")),
        "further fields": lambda line: line.get("source"),
        "groups and descriptions": lambda line: line["scheme"],
    }
    lost = [name for name, part in parts.items() if part(before) != part(after)]
    assert lost == [name for name in parts if re.search(f"Not held: .*{name}", remarks)]
    assert (file_format == "jsonl") == (before == after)


def test_each_tool_gets_its_own_offsets(store):
    add_document(
        store,
        "😀 so\ndull, yes",
        spans=[{"start": 5, "end": 9, "label": "NEG", "annotator": "Ana"}],
    )
    files = {x: unzipped(export_bytes(store, x)[0]) for x in ("doccano", "brat", "eraser")}
    assert json.loads(files["doccano"]["Ana.jsonl"])["label"] == [[6, 10, "NEG"]]
    assert files["brat"]["annotators/Ana/doc.ann"] == "T1\tNEG 5 9\tdull\n"
    places = {"start_token": 2, "end_token": 3, "start_sentence": 1, "end_sentence": 2}
    assert json.loads(files["eraser"]["train.jsonl"])["evidences"] == [
        [{"docid": "doc", "text": "dull"} | places]
    ]
    [task] = json.loads(export_bytes(store, "label-studio")[0])
    assert task["annotations"][0]["result"][0]["value"] == {
        "start": 5,
        "end": 9,
        "text": "dull",
        "labels": ["NEG"],
    }


@pytest.mark.parametrize("file_format", ["brat", "eraser"])
def test_any_names_become_distinct_files_inside_the_archive(store, file_format):
    given = ["../up", "..", "a", "A", "a", ".hidden", "ü" * 400]
    spans = [{"start": 0, "end": 4, "label": "x"}]
    import_lines(
        store, *({"name": x, "text": f"Text {i}", "spans": spans} for i, x in enumerate(given))
    )
    lines, remarks = again(store, file_format)
    assert (len({line["text"] for line in lines}), "file names" in remarks) == (len(given), True)


def test_no_cell_can_become_a_formula(store):
    for text in FORMULAS:
        span = {"start": 0, "end": len(text), "label": text, "annotator": text, "note": text}
        add_document(store, text, name=text, split=text, spans=[span])
    content = export_bytes(store, "csv")[0].decode("utf-8-sig")
    for delimiter in ",;":
        cells = [
            cell for row in csv.reader(io.StringIO(content), delimiter=delimiter) for cell in row
        ]
        assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))] == []
    workbook = export_bytes(store, "xlsx")[0]
    assert "<f" not in unzipped(workbook)["xl/worksheets/sheet1.xml"]
    assert [row[3] for row in sheet(workbook)[1:]] == FORMULAS


def test_a_spans_row_cites_its_page_and_section(store):
    import_bytes(
        store,
        "a.pdf",
        pdf(
            [at(72, 150, "A first page of words.")],
            [at(72, 150, "§ 7 Fees"), at(72, 200, "Pay late.")],
        ),
    )
    [line] = exported(store)
    start = line["text"].index("late")
    import_lines(store, line | {"spans": [{"start": start, "end": start + 4, "label": "x"}]})
    row = dict(zip(*sheet(export_bytes(store, "xlsx")[0]), strict=True))
    assert (row["quote"], row["page"], row["section"]) == ("late", 2, "§ 7 (Fees)")


def test_a_quote_too_long_for_a_cell_is_reported(store):
    add_document(store, "😀" * 20_000, spans=[{"start": 0, "end": 20_000, "label": "NEG"}])
    workbook, remarks = export_bytes(store, "xlsx")
    assert (sheet(workbook)[1][3][-4:], "shortened" in remarks) == (" […]", True)


@pytest.mark.parametrize("engine", ["ujson", "pyarrow"])
def test_json_lines_load_in_pandas_and_import_again(store, engine):
    add_document(store, "Plain.")
    add_document(
        store,
        "😀\u2028dull",
        split="val",
        labels=["NEG"],
        spans=[{"start": 2, "end": 6, "label": "NEG"}],
    )
    frame = pd.read_json(io.BytesIO(export_bytes(store, "jsonl")[0]), lines=True, engine=engine)
    assert (list(frame["text"]), frame["spans"][1][0]["quote"]) == (
        ["Plain.", "😀\u2028dull"],
        "dull",
    )
    import_bytes(store, "a.jsonl", frame.to_json(orient="records", lines=True).encode(), "Again")
    assert exported(store, "Again") == exported(store)


def test_the_first_chunk_shows_every_type_and_the_order_comes_back(store, monkeypatch):
    monkeypatch.setattr(line_order, "FIRST_CHUNK_BYTES", 1000)
    lines = [{"name": str(number), "text": f"Dull {number}"} for number in range(100)]
    lines[50]["spans"] = [{"start": 0, "end": 4, "label": "x"}]
    lines[51]["split"] = "val"
    lines[99]["spans"] = [{"start": 0, "end": 4, "label": "x", "saw_heatmap": True}]
    import_lines(store, *lines)
    content = export_bytes(store, "jsonl")[0]
    first, whole = (
        pyarrow.json.read_json(io.BytesIO(x))
        for x in (content[: content.index(b"\n", 2000)], content)
    )
    assert first.schema == whole.schema
    assert again(store, "jsonl")[0] == exported(store)
    assert names(store, "Again") == [line["name"] for line in lines]
