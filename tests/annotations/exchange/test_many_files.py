import io
import json
import struct
import tarfile

import pytest
from sqlalchemy import func, select

from annotations.exchange.formats.common.options import Options
from annotations.exchange.importing.importer import check_import, finish_import, import_sources
from annotations.exchange.importing.record_sources import files_source, path_source
from annotations.projects import originals
from annotations.projects.originals import layout_of, load_original
from annotations.projects.projects import list_projects
from annotations.schema import OriginalPart
from sidu_core import SiduError
from tests.made_files import at, docx, paragraph, pdf, zipped
from tests.stored import add_document, exported, import_bytes, import_lines, names

PDF = pdf([at(72, 150, "From a PDF.")])
GOOD = {
    "a.pdf": PDF,
    "b.docx": docx(paragraph("From Word.")),
    "c.csv": b"name,text\nc,From a table.",
    "d.txt": b"From a text.",
}


def uploads(files, **options):
    return [files_source([(name, io.BytesIO(x)) for name, x in files.items()], Options(**options))]


@pytest.mark.parametrize("way", ["uploads", "zip", "folder", "paths"])
def test_mixed_files_arrive_alike_with_rising_progress(store, tmp_path, way):
    shares = []
    told = {"progress": lambda share, _file: shares.append(share)}
    litter = {"__MACOSX/x/._a.pdf": b"\0", "x/Thumbs.db": b"\0", "x/~$b.docx": b"\0"}
    (folder := tmp_path / "in").mkdir()
    for name, content in GOOD.items():
        (folder / name).write_bytes(content)
    sources = {
        "uploads": uploads(GOOD, **told),
        "zip": uploads({"a.zip": zipped({f"x/{k}": v for k, v in GOOD.items()} | litter)}, **told),
        "folder": [path_source(folder, options=Options(**told))],
        "paths": [path_source(*sorted(folder.iterdir()), options=Options(**told))],
    }[way]
    import_sources(store, "P", way, sources)
    texts = ["From a PDF.", "From Word.", "From a table.", "From a text."]
    assert [(x["name"], x["text"]) for x in exported(store)] == list(
        zip(["a.pdf", "b.docx", "c", "d.txt"], texts, strict=True)
    )
    assert (shares == sorted(shares), shares[-1]) == (True, 0.75)


def test_split_files_of_ones_own_are_not_taken_for_a_published_corpus(store):
    files = {
        "train.jsonl": '{"text": "One"}',
        "test.json": '[{"text": "Two"}]',
        "dev/three.txt": "Three",
    }
    import_bytes(store, "a.zip", zipped(files))
    assert [(x["text"], x["split"]) for x in exported(store)] == [
        ("One", None),
        ("Two", None),
        ("Three", "val"),
    ]


def test_bad_records_stop_everything_unless_they_are_skipped_and_listed(store):
    add_document(store, "Here already.")
    lines = [
        '{"text": "Fine"}',
        '{"text": "cut',
        json.dumps({"text": "x", "labels": ["NEG", "POS"]}),
    ]
    inner = {"e.jsonl": "\n".join(lines), "f.pdf": PDF[:-30], "g.zip": zipped({"a.txt": "A"})}
    files = GOOD | {"bad.zip": zipped(inner), "h.csv": b"text,label\n,x\nKept,NEG"}
    with pytest.raises(SiduError, match=r"^bad\.zip/e\.jsonl line 2"):
        import_sources(store, "P", "many", uploads(files))
    assert names(store) == ["doc"]
    report = finish_import(
        store, "P", "many", check_import(store, "P", uploads(files), skips_bad=True)
    )
    assert [line.split(": ")[0] for line in report.skipped] == [
        *("bad.zip/e.jsonl line 2", "bad.zip/e.jsonl line 3", "bad.zip/f.pdf", "bad.zip/g.zip"),
        "h.csv line 2",
    ]
    assert names(store) == ["doc", "a.pdf", "b.docx", "c", "d.txt", "Fine", "Kept"]


def test_duplicates_are_recognised_and_only_bare_ones_left_out(store):
    import_bytes(store, "d.txt", GOOD["d.txt"])
    marked = json.dumps({"name": "marked", "text": "From a text.", "labels": ["x"]}).encode()
    files = {
        "d.txt": GOOD["d.txt"],
        "copy.txt": GOOD["d.txt"],
        "a.pdf": PDF,
        "a (1).pdf": PDF,
        "m.jsonl": marked,
    }
    checked = check_import(store, "P", uploads(files))
    assert [x.same_as for x in checked.findings.excerpts] == [
        "d.txt",
        "d.txt",
        None,
        "a.pdf",
        "d.txt",
    ]
    finish_import(store, "P", "many", checked, skips_copies=True)
    assert names(store) == ["d.txt", "a.pdf", "marked"]


def test_a_pdf_is_kept_once_and_joins_a_document_that_came_without_it(store, monkeypatch):
    monkeypatch.setattr(originals, "_PART_BYTES", 500)
    import_bytes(store, "a.pdf", PDF)
    document = import_lines(store, *exported(store), project="Again").counts.first_document
    assert (
        layout_of(store, document).structure.cite(0, 4),
        layout_of(store, document).original,
    ) == ("page 1", None)
    import_bytes(store, "a.pdf", PDF, "Again")
    assert load_original(store, layout_of(store, document).original) == PDF
    with store.reading() as session:
        assert session.scalar(select(func.sum(func.length(OriginalPart.content)))) == len(PDF)


def claiming(archive, size):
    """Each member says that it expands to this size."""
    parts = archive.split(b"PK\1\2")
    return b"PK\1\2".join(
        [parts[0], *(x[:20] + struct.pack("<I", size) + x[24:] for x in parts[1:])]
    )


def linking():
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w") as archive:
        link = tarfile.TarInfo("a.txt")
        link.type, link.linkname = tarfile.SYMTYPE, "../elsewhere"
        archive.addfile(link)
    return out.getvalue()


REFUSED = [
    ("a.zip", zipped({"a.txt": "A", "../b.txt": "B"}), "path outside itself"),
    ("a.zip", zipped({"C:\\b.txt": "B"}), "path outside itself"),
    ("a.zip", claiming(zipped(dict.fromkeys("abc", "A")), 4 * 10**9), "limit of 8 GB"),
    ("a.docx", claiming(GOOD["b.docx"], 2 * 10**8), "limit of 500 MB"),
    ("a.zip", zipped(GOOD)[:-30], "cut off"),
    ("a.zip", zipped({}), "no file in it"),
    ("a.zip", b"Plain words.", "no archive"),
    ("a.tar", linking(), "a link"),
]


@pytest.mark.parametrize(("name", "content", "cause"), REFUSED, ids=[x[2] for x in REFUSED])
def test_a_bad_archive_gives_nothing_even_when_bad_records_are_skipped(store, name, content, cause):
    with pytest.raises(SiduError, match=f"^{name}: .*{cause}"):
        import_bytes(store, name, content)
    checked = check_import(store, "P", uploads({name: content}), skips_bad=True)
    assert (checked.size, len(checked.remarks.bad), list_projects(store)) == (0, 1, [])


def test_an_import_can_be_credited_to_a_person_or_a_model(store):
    content = b"text,label,quote,annotator\nDull,NEG,Dull,\nGood,POS,Good,Ben"
    import_bytes(store, "a.csv", content, annotator="Ana", model_labelled=True)
    authors = [
        (x["annotator"], x["model_labelled"])
        for line in exported(store)
        for x in line["spans"] + line["layers"]
    ]
    assert authors == [("Ana", True)] * 2 + [("Ben", True)] * 2


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": "Größe"},
        {"a.md": "Größe"},
        {"a.csv": "text\nGröße"},
        {"a.txt": "Größe", "a.ann": "T1\tX 0 5\tGröße"},
        {"negR_000.txt": "<NEG> Größe </NEG>"},
        {
            "docs/a": "Größe",
            "val.jsonl": '{"annotation_id": "a", "classification": "X", "evidences": []}',
        },
        {"full_contract_txt/a.txt": "Größe", "master_clauses.csv": "Filename,X\na.pdf,['Größe']"},
        {
            "2020canlii1.txt": "Größe",
            "test_dataset_gold.csv": "decisionID,decision_outcome,note\n1,0,Größe",
        },
    ],
    ids=["text", "markdown", "table", "brat", "zaidan", "eraser", "cuad", "asylex"],
)
def test_a_named_encoding_reaches_every_reader(store, files):
    archive = zipped({name: text.encode("cp850") for name, text in files.items()})
    import_bytes(store, "a.zip", archive, encoding="cp850")
    assert [line["text"] for line in exported(store)] == ["Größe"]
