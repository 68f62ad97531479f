"""A cell with several labels gives those labels, however it was written, and no new class."""

import csv
import io
from pathlib import Path

import pytest

from annotations.projects.projects import find_project
from sidu_core import SiduError
from tests.stored import add_document, exported, import_bytes

CASES = Path(__file__).parents[2] / "cases"


def import_case(store, name):
    return import_bytes(store, name, (CASES / name).read_bytes()).remarks


def import_cells(store, *cells):
    rows = [("text", "label"), *((f"Text {number}", cell) for number, cell in enumerate(cells))]
    csv.writer(out := io.StringIO()).writerows(rows)
    return "\n".join(import_bytes(store, "a.csv", out.getvalue().encode()).remarks)


def labels(store):
    return [sorted(line["labels"]) for line in exported(store)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("doccano-multilabel.csv", [["Damage", "Late"], ["Late"], ["Damage"]]),
        ("labels-in-brackets.csv", [["Damage", "Late"], ["Late"], ["Damage"]]),
        ("ls-export-choices.csv", [["Damage", "Late"], ["Praise"], ["Late"]]),
    ],
)
def test_other_tools_tables_give_free_labels(store, name, expected):
    import_case(store, name)
    assert labels(store) == expected
    assert not any(label.group for label in find_project(store, "P").labels)


@pytest.mark.parametrize(
    "cell",
    [
        "[Damage, Late]",
        "['Damage' 'Late']",
        "{'Damage', 'Late'}",
        "{Damage,Late}",
        "('Damage', 'Late')",
        'c("Damage", "Late")',
        '{"choices": ["Damage", "Late"]}',
        '[{"choices": ["Damage", "Late"]}]',
        '[{"taxonomy": [["Damage"], ["Late"]]}]',
        '{"Damage": 1, "Late": true, "Praise": 0}',
    ],
)
def test_lists_in_any_notation(store, cell):
    import_cells(store, cell)
    assert labels(store) == [["Damage", "Late"]]


def test_a_hash_parts_only_labels_that_are_known_alone(store):
    remarks = import_cells(store, "Late", "Damage", "Damage#Late", "C#", "Issue #5", "No#1")
    assert labels(store)[2:] == [["Damage", "Late"], ["C#"], ["Issue #5"], ["No#1"]]
    assert "Labels with a #, read as one; a semicolon parts several: 1 " in remarks


@pytest.mark.parametrize("retyped", [str, str.title])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("id,text,label,Comments", "1,Wet and late,Damage#Late,"),
        ("annotation_id,annotator,why,text", '1,1,"{""choices"": [""Damage"", ""Late""]}",Wet'),
    ],
    ids=["doccano", "Label Studio"],
)
def test_a_tools_own_table_is_known_by_its_header(store, header, row, retyped):
    import_bytes(store, "a.csv", f"{retyped(header)}\n{row}\n".encode())
    assert labels(store) == [["Damage", "Late"]]


@pytest.mark.parametrize("cell", ['{"choices": ["Late"', '["Late", "Dam', '{"rating": 4}'])
def test_a_structure_that_is_no_list_of_labels_is_refused(store, cell):
    with pytest.raises(SiduError, match=r"line 3: .* is not a list of labels"):
        import_cells(store, "Late", cell)


def test_labels_that_differ_only_in_case_are_pointed_out(store):
    remarks = import_case(store, "labels-differ-in-case.csv")
    assert [x.rpartition(": ")[2] for x in remarks if "differ only in case" in x] == [
        "LATE and Late"
    ]


def test_a_lookalike_of_a_projects_label_is_pointed_out_once(store):
    add_document(store, "Here already.")
    assert "NEG and neg" in import_cells(store, "neg")
    assert "differ only" not in import_cells(store, "neg")
