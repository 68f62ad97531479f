import csv
import io
import json
from pathlib import Path

import pytest

from annotations.exchange.formats.common.table_columns import TableChoice
from annotations.exchange.importing.importer import import_sources
from annotations.exchange.importing.record_sources import files_source, path_source
from sidu_core import SiduError
from tests.made_files import zipped
from tests.stored import exported, import_bytes

CASES = Path(__file__).parents[2] / "cases"
TEXT = "😀😀 Fine but dull"  # dull is 12–16 in code points, and 14–18 in UTF-16 units
HEAD = "#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Mark|why|value\n\n\n"


def marks(store):
    return [
        (span["quote"], span["label"], span["annotator"] + "*" * span["model_labelled"])
        for line in exported(store)
        for span in line["spans"]
    ]


def import_json(store, value, name="ana.json", **options):
    return "\n".join(import_bytes(store, name, json.dumps(value).encode(), **options).remarks)


def import_case(store, name, **options):
    return import_bytes(store, name, (CASES / name).read_bytes(), **options)


def region(start, end, text="dull", **more):
    value = {"start": start, "end": end, "text": text, "labels": ["NEG"]}
    return {"id": "r", "type": "labels", "to_name": "body", "value": value} | more


@pytest.mark.parametrize(
    "fields",
    [
        {"label": [[14, 18, "NEG"]]},
        {"labels": [[14, 18, "NEG"]]},
        {"entities": [{"label": "NEG", "start_offset": 14, "end_offset": 18}]},
        {"annotations": [{"label": "NEG", "start_offset": 14, "end_offset": 18}]},
    ],
)
def test_doccanos_shapes_count_utf_16_units(store, fields):
    assert "read as counting" not in import_json(store, {"text": f"{TEXT} and long"} | fields)
    assert marks(store) == [("dull", "NEG", "ana")]


@pytest.mark.parametrize(("options", "quote"), [({}, "dull"), ({"offsets": "utf-16"}, "t du")])
def test_offsets_that_fit_only_as_code_points_are_read_so_unless_told(store, options, quote):
    remarks = import_json(store, {"text": TEXT, "label": [[12, 16, "NEG"]]}, **options)
    assert (marks(store)[0][0], "counting code points" in remarks) == (quote, not options)


def test_doccanos_archive_keeps_each_users_layer(store):
    line = {"id": 1, "text": "Dull film", "label": [[0, 4, "NEG"]], "cats": ["NEG"]}
    import_bytes(
        store, "a.zip", zipped(dict.fromkeys(["ana.jsonl", "ben.jsonl"], json.dumps(line)))
    )
    assert marks(store) == [("Dull", "NEG", "ana"), ("Dull", "NEG", "ben")]
    assert len(exported(store)[0]["layers"]) == 2


def test_label_studio_keeps_people_and_models_apart_and_reports_the_rest(store):
    comment = {"id": "r", "type": "textarea", "value": {"start": 12, "end": 16, "text": ["why"]}}
    whole = [
        {"type": "choices", "value": {"choices": ["NEG"]}},
        {"type": "relation"},
        {"type": "rating", "value": {"rating": 2}},
    ]
    task = {
        "data": {"title": "A title that is longer than the text", "body": TEXT},
        "annotations": [
            {
                "completed_by": {"id": 1, "email": "ana@example.org"},
                "result": [region(12, 16), comment, *whole],
            },
            {"completed_by": 2, "result": [region(12, 16)]},
            {"completed_by": 3, "result": [region(12, 16)], "was_cancelled": True},
        ],
        "predictions": [{"model_version": "v1", "result": [region(12, 16)]}],
    }
    remarks = import_json(store, [task])
    assert {who for *_, who in marks(store)} == {"ana@example.org", "Label Studio user 2", "v1*"}
    [line] = exported(store)
    assert (line["labels"], {span["note"] for span in line["spans"]}) == (["NEG"], {"", "why"})
    assert all(word in remarks for word in ("'relation'", "'rating'", "Cancelled"))


@pytest.mark.parametrize(
    ("text", "start"), [(TEXT, 14), ("a\r\nb\r\nso dull", 7), ("a\r\nb\r\nso dull", 9)]
)
def test_label_studios_quotes_show_how_its_version_counted(store, text, start):
    flat = {
        "text": text,
        "annotator": 1,
        "annotation_id": 5,
        "label": [region(start, start + 4)["value"]],
    }
    import_json(store, [flat])
    assert marks(store) == [("dull", "NEG", "Label Studio user 1")]


@pytest.mark.parametrize("text", ["one\r\ntwo\r\nso dull", "😀😀 Cafe\u0301 so dull"])
def test_brat_with_crlf_and_apart_from_that_with_emoji(store, text):
    start = text.index("dull")
    standoff = f"T1\tNEG {start} {start + 4}\tdull\r\n#1\tAnnotatorNotes T1\twhy\r\n"
    import_bytes(store, "a.zip", zipped({"a.txt": text, "a.ann": standoff}))
    assert [(x["quote"], x["note"]) for x in exported(store)[0]["spans"]] == [("dull", "why")]


def test_brat_folders_are_annotators_and_pieces_join_only_across_white_space(store):
    standoffs = {"ana": "T1\tX 0 2;3 5\tso so\n", "ben": "T1\tX 0 2;10 14\tso dull\n"}
    files = {f"data/{who}/a.ann": own for who, own in standoffs.items()}
    files |= {f"data/{who}/a.txt": "so\nso and dull" for who in standoffs}
    import_bytes(store, "a.zip", zipped(files | {"data/annotation.conf": "[entities]"}))
    assert marks(store) == [("so", "X", "ben"), ("so\nso", "X", "ana"), ("dull", "X", "ben")]


def test_an_inception_project_with_emoji_escapes_stacks_and_parts_of_tokens(store):
    rows = [
        "#Text=😀 a\\_b", "1-1\t0-2\t😀\t_\t_", "1-2\t3-6\ta\\_b\t*[1]|odd\\|one[2]\tX[1]|Y[2]", "",
        "#Text=undone", "2-1\t8-14\tundone\t_\t_", "2-1.1\t8-10\tun\t*[1]\tX[1]",
    ]  # fmt: skip
    tsv = HEAD + "\n".join(rows)
    files = {f"annotation/doc.txt/{who}.tsv": tsv for who in ("ana", "INITIAL_CAS")}
    import_bytes(
        store, "a.zip", zipped(files | {"exportedproject.json": "{}", "source/doc.txt": "x"})
    )
    [line] = exported(store)
    assert (line["name"], line["text"]) == ("doc.txt", "😀 a_b\n\nundone")
    assert marks(store) == [("a_b", "Y", "ana"), ("a_b\n\nun", "X", "ana")]
    assert line["spans"][0]["note"] == "why: odd|one"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ann", "T1\tX 0 2\tso", "its text a.txt is missing"),
        ("a.zip", zipped({"a.txt": "so dull", "a.ann": "T1\tX 0 2\tdull"}), "line 1 covers 'so'"),
        ("a.zip", zipped({"a.txt": "so dull", "a.ann": "\nT1\tX 0"}), r"a\.ann line 2"),
        ("a.json", '[{"data": {"text": "a"}},\n{"data": {"te', "line 2: .*cut off"),
        ("a.json", '[{"data": {"text": "a"}},', "cut off"),
        ("a.jsonl", '{"text": "ab", "label": [[0, 9, "X"]]}', "line 1: .*does not fit"),
        ("a.tsv", HEAD + "#Text=a b\n1-1\t0-1\ta\t_\t_\n", "line 6: .*rows are missing"),
        ("a.tsv", HEAD + "#Text=a\n1-1\t0-1\tz\t_\t_\n", "line 6: its sentence lacks 'z'"),
        ("a.tsv", HEAD + "#Text=a\n1-1\t999999990-999999991\ta\t_\t_\n", "limit"),
    ],
    ids=range(9),
)
def test_a_bad_export_is_refused_with_its_place(store, name, content, cause):
    with pytest.raises(SiduError, match=cause):
        import_bytes(store, name, content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize(
    ("name", "count", "one", "remark"),
    [
        ("brat_tutorial_notes.ann", 14, ("Orville Wright", "Person", "Imported"), "Relations"),
        ("doccano_docs_entities_relations.jsonl", 4, ("Larry Page", "PERSON"), "Relations"),
        ("doccano_legacy_text_label.jsonl", 11, ("Nadim Ladki", "PER"), "their name"),
        ("doccano_legacy_two_users.jsonl", 16, ("JAPAN", "Label 12", "doccano user 1"), "number"),
        ("labelstudio_example_tasks.json", 1, ("February 22", "Date", "model 1*"), "Date"),
        ("inception_tsv3_example2.tsv", 9, ("BELL INDUSTRIES Inc.", "ORG"), "layer POS"),
        (
            "webanno_multi_sentence_span.tsv",
            1,
            ("annotation-begin =annotation-end", "ANNO"),
            "looked up",
        ),
        ("webanno_v3.3_german.tsv", 10, ("Bernhard", "per-mentioned"), "DATEletter"),
    ],
)
def test_real_exports(store, data, name, count, one, remark):
    report = import_sources(store, "P", name, [path_source(data / "tool-exports" / name)])
    assert (len(marks(store)), one in [mark[: len(one)] for mark in marks(store)]) == (count, True)
    assert remark in "\n".join(report.remarks)


@pytest.mark.parametrize(("start", "quote"), [(19, " bad"), (21, "ad")])
def test_one_untidy_span_is_not_moved_by_a_guess_about_line_ends(store, start, quote):
    import_json(store, {"text": "Title\nby Al\nMay\nnot bad at all", "label": [[start, 23, "N"]]})
    assert marks(store)[0][0] == quote


@pytest.mark.parametrize(
    "files",
    [
        {f"{who}.zip": zipped({"a.txt": "so", "a.ann": "T1\tX 0 2\tso"}) for who in ("ana", "ben")},
        {f"{who}.csv": b"text,label,quote\nso,X,so" for who in ("ana", "ben")},
        {
            "a.zip": zipped(
                {f"train/{x}/a.tsv": f"{HEAD}#Text=so\n1-1\t0-2\tso\t*\tX" for x in ("ana", "ben")}
            )
        },
    ],
    ids=["brat", "tables", "webanno"],
)
def test_files_that_name_nobody_are_told_apart_by_their_paths(store, files):
    import_sources(store, "P", "in", [files_source([(x, io.BytesIO(y)) for x, y in files.items()])])
    assert marks(store) == [("so", "X", "ana"), ("so", "X", "ben")]


def test_a_line_that_says_a_model_made_it_is_believed(store):
    entities = [{"start": 0, "end": 2, "label": "X"}]
    import_json(
        store, {"text": "so", "entities": entities, "annotator": "v2", "model_labelled": True}
    )
    assert marks(store) == [("so", "X", "v2*")]


def test_a_doccano_span_may_carry_its_quote(store):
    import_case(store, "doccano-span-with-quote.jsonl", annotator="Ana")
    assert marks(store) == [("late", "Late", "Ana")]
    with pytest.raises(SiduError, match="not its quote 'fine'"):
        import_json(store, {"text": TEXT, "label": [[14, 18, "NEG", "fine"]]})


@pytest.mark.parametrize("mark", [[14, 18], ["a", "b", "NEG"], {"start_offset": 14}, [[0, 1, "X"]]])
def test_a_doccano_span_of_another_shape_is_refused_in_plain_words(store, mark):
    with pytest.raises(SiduError, match="neither a label's name nor a span"):
        import_json(store, {"text": TEXT, "label": [mark]})


def test_a_label_studio_task_that_is_an_uploaded_file_is_refused(store):
    with pytest.raises(SiduError, match="a file's path, not its text"):
        import_case(store, "ls-text-is-a-path.json")


@pytest.mark.parametrize(
    "address",
    ["/data/upload/3/a.txt", "/data/local-files/?d=a b.txt", "s3://b/a", "https://a.example/a.txt"],
)
@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("full.json", '[{{"data": {{"text": "{}"}}}}]'),
        ("flat.json", '[{{"text": "{}", "id": 1, "annotator": 1, "annotation_id": 1}}]'),
        ("table.csv", "annotation_id,annotator,id,text\n1,1,1,{}"),
    ],
    ids=["JSON", "JSON-MIN", "CSV"],
)
def test_any_files_address_is_refused_in_each_of_label_studios_formats(store, name, form, address):
    with pytest.raises(SiduError, match="a file's path, not its text"):
        import_bytes(store, name, form.format(address).encode())


@pytest.mark.parametrize("roles", [{}, {"text": ("body",)}])
def test_the_text_of_a_task_is_the_field_that_its_quotes_fit(store, roles):
    import_case(store, "ls-two-fields.json", table=TableChoice(roles))
    assert [mark[:2] for mark in marks(store)] == [("late", "Late")]


def test_a_task_without_spans_takes_its_text_from_the_same_field_as_the_others(store):
    tasks = [
        {"data": {"note": "A note that is longer than the text", "story": "Fine"}},
        {"data": {"note": "None", "story": TEXT}, "annotations": [{"result": [region(12, 16)]}]},
    ]
    import_json(store, tasks)
    assert [line["text"] for line in exported(store)] == ["Fine", TEXT]


def test_label_studios_flat_exports_give_choices_and_spans(store):
    regions = [region(12, 16)["value"]]
    rows = [
        {"text": TEXT, "id": 1, "label": regions, "verdict": {"choices": ["Long", "NEG"]}},
        {"text": "A joy", "id": 2, "verdict": "POS"},
    ]
    rows = [row | {"annotator": 1, "annotation_id": row["id"]} for row in rows]
    import_json(store, rows)
    writer = csv.DictWriter(table := io.StringIO(), sorted(rows[0]))
    writer.writeheader()
    writer.writerows(
        {key: x if isinstance(x, str) else json.dumps(x) for key, x in row.items()} for row in rows
    )
    import_bytes(store, "a.csv", table.getvalue().encode(), "Table")
    for lines in (exported(store), exported(store, "Table")):
        assert [sorted(line["labels"]) for line in lines] == [["Long", "NEG"], ["POS"]]
        assert [span["quote"] for span in lines[0]["spans"]] == ["dull"]


@pytest.mark.parametrize("depth", [101, 900, 100_000])
@pytest.mark.parametrize(
    "form",
    ['{{"text": "a", "meta": {}}}', '[{{"data": {{"text": "a", "b": {}}}}}]'],
    ids=["lines", "array"],
)
def test_json_that_is_nested_too_deeply_is_refused(store, form, depth):
    with pytest.raises(SiduError, match=r"line 1.*: it is nested more deeply"):
        import_bytes(store, "a.json", form.format("[" * depth + "]" * depth).encode())
