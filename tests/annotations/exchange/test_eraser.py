import io
import json
import tarfile
import zipfile
from collections import Counter

import pytest

from annotations.exchange.formats.common import archives
from annotations.exchange.importing.importer import import_sources
from annotations.exchange.importing.record_sources import path_source
from sidu_core import SiduError
from tests.stored import exported, import_bytes, names


def annotation(name, label, *ranges):
    group = [{"docid": name, "start_token": start, "end_token": end} for start, end in ranges]
    record = {"annotation_id": name, "classification": label, "docids": None, "evidences": [group]}
    return json.dumps(record).encode()


FILES = {
    "movies/docs/negR_1.txt": b"a dull film .\r\nit is far too long .",
    "movies/docs/posR_2.txt": b"a joy .",
    "movies/docs/._posR_2.txt": b"\0\5\x16\7",
    "movies/train.jsonl": annotation("posR_2.txt", "POS"),
    "movies/test.jsonl": annotation("negR_1.txt", "NEG", (1, 2), (3, 3), (6, 9)),
}


def as_tar(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def as_zip(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize("pack", [as_tar, as_zip, None])
def test_an_archive_or_a_folder(store, tmp_path, pack):
    for name, content in ({"movies": pack(FILES)} if pack else FILES).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    report = import_sources(store, "P", "movies", [path_source(tmp_path / "movies")])
    train, test = exported(store)
    assert (train["split"], train["labels"], train["spans"]) == ("train", ["POS"], [])
    assert [span["quote"] for span in test["spans"]] == ["dull", "far too long"]
    assert "Zaidan" in train["layers"][0]["annotator"]
    assert "DeYoung" in test["spans"][0]["annotator"]
    assert "Empty spans skipped: 1 (negR_1.txt)" in report.remarks


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (as_tar(FILES)[:-40], "cut off"),
        (as_zip(FILES)[:-40], "cut off"),
        (as_tar({"notes.txt": b"\0"}), "notes.txt: this is a binary file"),
        (as_tar(FILES | {"../evil": b"x"}), "outside itself"),
        (as_zip(FILES | {"/etc/evil": b"x"}), "outside itself"),
        (
            as_tar(FILES | {"movies/val.jsonl": annotation("gone.txt", "NEG")}),
            "gone.txt is missing",
        ),
        (
            as_tar(FILES | {"movies/val.jsonl": annotation("posR_2.txt", "POS", (1, 4))}),
            "do not fit",
        ),
    ],
    ids=range(7),
)
def test_a_bad_archive_stores_nothing(store, content, cause):
    with pytest.raises(SiduError, match=cause):
        import_bytes(store, "movies.bin", content)
    assert names(store) == []


@pytest.mark.parametrize("limit", ["MAX_ARCHIVE_MEMBERS", "MAX_ARCHIVE_BYTES"])
@pytest.mark.parametrize("pack", [as_tar, as_zip])
def test_archive_limits(store, monkeypatch, pack, limit):
    monkeypatch.setattr(archives, limit, 3)
    with pytest.raises(SiduError, match="limit"):
        import_bytes(store, "movies.bin", pack(FILES))


def test_the_real_archive_puts_every_span_on_its_quoted_words(store, data):
    path = data / "eraser-movies.tar.gz"
    import_sources(store, "P", path.name, [path_source(path)])
    expected = Counter()
    with tarfile.open(path) as archive:
        for split in ("train", "val", "test"):
            for record in map(json.loads, archive.extractfile(f"movies/{split}.jsonl")):
                quoted = (item["text"].split() for group in record["evidences"] for item in group)
                expected.update(
                    (split, record["annotation_id"], *words) for words in quoted if words
                )
    found = Counter(
        (line["split"], line["name"], *line["text"][span["start"] : span["end"]].split())
        for line in exported(store)
        for span in line["spans"]
    )
    assert len(found) > 16_000
    assert found == expected
