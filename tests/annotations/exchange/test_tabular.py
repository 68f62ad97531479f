import csv
import io
import json
import unicodedata

import pytest

from annotations.exchange.formats.common.table_columns import TableChoice, parse_roles
from sidu_core import SiduError
from tests.made_files import xlsx
from tests.stored import exported, import_bytes

ROWS = [
    ["name", "text", "label", "split", "start", "end"],
    ["a", 'Größe 😀, "fine"; but\ndull', "NEG", "train", 21, 25],
    ["b", "A joy to watch", "POS", "test", 2, 5],
]
EXPECTED = [
    ("a", 'Größe 😀, "fine"; but\ndull', ["NEG"], "train", [("dull", "NEG")]),
    ("b", "A joy to watch", ["POS"], "test", [("joy", "POS")]),
]


def written(rows, **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(rows)
    return out.getvalue()


def documents(store):
    return [
        (
            x["name"],
            x["text"],
            x["labels"],
            x["split"],
            [(s["quote"], s["label"]) for s in x["spans"]],
        )
        for x in exported(store)
    ]


def choosing(*assignments, **more):
    return TableChoice(parse_roles(assignments), **more)


FILES = {
    "clean.csv": written(ROWS),
    "semicolons.csv": written(ROWS, delimiter=";"),
    "tabs.tsv": written(ROWS, delimiter="\t"),
    "excel.csv": written(ROWS, delimiter="\t").encode("utf-16"),
    "mark.csv": written(ROWS).encode("utf-8-sig"),
    "declared.csv": "sep=;\n" + written(ROWS, delimiter=";"),
    "title.csv": "Reviews, March 2026\n\n" + written(ROWS),
    "padded-title.csv": written([["Reviews", *[""] * 5], [""] * 6, *ROWS], delimiter=";"),
    "gaps.csv": written([[], ROWS[0], [""] * 6, ROWS[1], [], ROWS[2], [" "] * 6]),
    "case.csv": written([[f" {name.upper()} " for name in ROWS[0]], *ROWS[1:]]),
    "spaces.csv": written([[f" {cell} " for cell in row] for row in ROWS]),
    "after-commas.csv": "\n".join(
        ", ".join(written([[x]], quoting=csv.QUOTE_ALL).strip() for x in row) for row in ROWS
    ),
    "crlf-inside.csv": written(ROWS, lineterminator="\n").replace("\n", "\r\n"),
    "decomposed.csv": unicodedata.normalize("NFD", written(ROWS)),
    "trailing.csv": written([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "joined.csv": written([*ROWS[:2], ROWS[0], ROWS[2]]),
    "clean.xlsx": xlsx(Data=ROWS),
    "messy.xlsx": xlsx(
        About=[["Made in", 2026]],
        Data=[["Reviews"], [], *(["", *row] for row in ROWS)],
        Old=[ROWS[0], ["c", "Hidden"]],
        hidden=["Old"],
    ),
    "records.json": json.dumps(
        [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]], indent=1
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_messy_table_gives_what_a_clean_one_does(store, name):
    import_bytes(store, name, FILES[name].encode() if isinstance(FILES[name], str) else FILES[name])
    assert documents(store) == EXPECTED


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("quotes", "dull | too long"),
        ("rationale", "dull; too long"),
        ("Evidence", '["dull", "too long"]'),
        ("quotes", "['dull', 'too long']"),
        ("spans", "2-6; 13-21"),
        ("evidence", "[[2, 6], [13, 21]]"),
        ("offsets", '[{"start": 2, "end": 6, "text": "dull"}, {"start": 13, "end": 21}]'),
    ],
)
def test_evidence_as_quotes_or_ranges(store, column, cell):
    import_bytes(
        store,
        "a.csv",
        written([["text", "label", column], ["A dull film, too long", "NEG", cell]]).encode(),
    )
    assert documents(store)[0][4] == [("dull", "NEG"), ("too long", "NEG")]


def test_a_row_for_each_span_and_annotator_makes_one_document(store):
    rows = [["text", "annotator", "label", "quote", "model_labelled"]]
    rows += [
        ["Pay late", *x]
        for x in (
            ["Ana", "Pay", "Pay", ""],
            ["Ana", "Time", "late", "no"],
            ["Bot", "Time", "late", "yes"],
        )
    ]
    import_bytes(store, "a.csv", written(rows).encode())
    [line] = exported(store)
    assert line["layers"] == [
        {"annotator": "Ana", "model_labelled": False, "labels": ["Pay", "Time"]},
        {"annotator": "Bot", "model_labelled": True, "labels": ["Time"]},
    ]
    assert len(line["spans"]) == 3


def test_chosen_columns_win_and_the_others_are_kept(store):
    rows = [
        ["text", "Wortlaut", "Haftung", "Frist"],
        ["x", "Der Text", 1, 0],
        ["y", "Noch einer", "x", "ja"],
    ]
    chosen = choosing("text=wortlaut", "labels=Haftung", "labels=4")
    import_bytes(store, "a.xlsx", xlsx(S=rows), table=chosen)
    assert [(x["text"], x["labels"], x["columns"]) for x in exported(store)] == [
        ("Der Text", ["Haftung"], {"text": "x"}),
        ("Noch einer", ["Frist", "Haftung"], {"text": "y"}),
    ]


def test_a_table_without_a_header_loses_no_row(store):
    content = b'"Dull" is the only word for this long and tiring film\t0\n'
    content += b"A joy from its first minute to its very last one\t1\n"
    with pytest.raises(SiduError):
        import_bytes(store, "a.tsv", content)
    import_bytes(store, "a.tsv", content, table=choosing("text=1", "labels=2", has_header=False))
    assert [(x["text"][:6], x["labels"]) for x in exported(store)] == [
        ('"Dull"', ["0"]),
        ("A joy ", ["1"]),
    ]


def test_a_comma_parts_only_labels_that_are_known_alone(store):
    rows = [["text", "labels"], ["a", "Fees"], ["b", "Fees, Term"], ["c", "Law, general; Term"]]
    import_bytes(store, "a.csv", written(rows).encode())
    assert [sorted(x[2]) for x in documents(store)] == [
        ["Fees"],
        ["Fees", "Term"],
        ["Law, general", "Term"],
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\n1,2", "choose the column that holds the text; it has 'a', 'b'"),
        ("text,Text\n1,2", "2 columns are named"),
        ("text,label\nok,x\nfine, but dull,x", "line 3: it has 3 cells for 2"),
        ('text,label\nok,x\n"cut off', "line 3: .*never closed"),
        ("text,label\nok,x\n,y", "line 3: the text is empty"),
        ("text,quote\nok,absent", "line 2: its text lacks the quote 'absent'"),
        ("text,start,end\nok,0,2\nok,0,2\nok,1.5,2", "line 4: the offset '1.5'"),
        ("text,start,end\nok,0,9", "does not fit"),
        ("text,start,end,quote\nso dull,0,2,dull", "covers 'so', not its quote"),
        ("text,labels,quote\nok,a;b,ok", "could be for a or b"),
        ("text,offsets,quote\nso dull,0-2,dull", "cover 'so', which it does not quote"),
        ("text,start\nok,0", "one for its end"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(store, content, cause):
    with pytest.raises(SiduError, match=f"a.csv.*{cause}"):
        import_bytes(store, "a.csv", content.encode())


def test_real_decisions_in_a_json_array(store, data):
    content = (data / "refugee-decisions" / "2020_en.json").read_bytes()
    import_bytes(store, "2020_en.json", content)
    expected = [(x["citation"], x["unofficial_text"].split()) for x in json.loads(content)]
    assert [(x["name"], x["text"].split()) for x in exported(store)] == expected


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.tsv", 'text\tlabel\n"Bad.\t0\nDull.\t0\nFine."\t1', ['"Bad.', "Dull.", 'Fine."']),
        ("a.csv", f",tweet,label\n0,{'Great ' * 20},1", [("Great " * 20).strip()]),
        ("a.csv", "Exported,2026-01-01\ntext,verdict\nFine,1", ["Fine"]),
    ],
)
def test_no_row_is_swallowed_or_taken_for_the_header(store, name, content, texts):
    import_bytes(store, name, content.encode())
    assert [line["text"] for line in exported(store)] == texts
