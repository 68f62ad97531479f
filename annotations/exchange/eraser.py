"""ERASER Movies: `docs/` beside a JSON Lines file per split, with offsets in whitespace tokens."""

import re
import shelve
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from annotations.exchange.archives import ARCHIVE_ERRORS, Members, damaged
from annotations.exchange.json_lines import parse_lines
from annotations.exchange.records import DocumentRecord, Remarks, SpanRecord
from annotations.names import clean_name
from annotations.people import Author
from sidu_core.errors import SiduError
from sidu_core.text.files import naming, read_text
from sidu_core.text.freezing import freeze

_SPLITS = ("train", "val", "test")
_MOVIE_REVIEW = re.compile(r"(neg|pos)R_\d+\.txt")
_TOKEN = re.compile(r"[^ \n]+")  # as ERASER splits: other whitespace is part of a token


class _Evidence(BaseModel):
    docid: str
    start_token: int
    end_token: int
    text: str | None = None


class _Annotation(BaseModel):
    annotation_id: str
    classification: str
    evidences: list[list[_Evidence]] = []
    docids: list[str] | None = None


def read_eraser(members: Members, remarks: Remarks) -> Iterator[DocumentRecord]:
    # The texts come before the files that say what to do with them, so they wait on disk.
    with TemporaryDirectory() as spool, shelve.open(Path(spool) / "files") as files:
        _spool(members, files, remarks)
        splits = [split for split in _SPLITS if f"{split}.jsonl" in files]
        if not splits:
            raise SiduError(
                "this is not an ERASER data set: it has no train.jsonl, val.jsonl or test.jsonl"
            )
        unused = {key for key in files if key.startswith("docs/")}
        for split in splits:
            name = f"{split}.jsonl"
            for number, annotation in parse_lines(name, files[name], _Annotation):
                with naming(origin := f"{name} line {number}"):
                    record = _record(annotation, files, split, origin, remarks)
                unused.discard(f"docs/{record.name}")
                yield record
        for key in sorted(unused):
            remarks.add("Texts skipped because no split lists them", key)


def _spool(members: Members, files: shelve.Shelf[str], remarks: Remarks) -> None:
    try:
        for path, stream in members:
            if path.name.startswith(".") or "__MACOSX" in path.parts:
                continue
            is_text = path.parent.name == "docs"
            if is_text or (path.suffix == ".jsonl" and path.stem in _SPLITS):
                key = f"docs/{path.name}" if is_text else path.name
                if key in files:
                    raise SiduError(f"{key} occurs twice; import one data set at a time")
                with naming(path):
                    files[key] = read_text(stream, remarks.about_file(path))
    except ARCHIVE_ERRORS as error:
        raise damaged(error) from error


def _record(
    annotation: _Annotation, files: shelve.Shelf[str], split: str, origin: str, remarks: Remarks
) -> DocumentRecord:
    evidences = [evidence for group in annotation.evidences for evidence in group]
    names = {evidence.docid for evidence in evidences} | set(annotation.docids or ())
    if len(names) > 1:
        raise SiduError("the record spans several documents, which ERASER Movies never does")
    name = names.pop() if names else annotation.annotation_id
    if f"docs/{name}" not in files:
        raise SiduError(f"its text docs/{name} is missing")
    with naming(f"docs/{name}"):
        text = freeze(files[f"docs/{name}"])
    tokens = [match.span() for match in _TOKEN.finditer(text)]
    author, label = _credit(name, split), clean_name(annotation.classification, "label")
    spans = []
    for evidence in evidences:
        first, stop = evidence.start_token, evidence.end_token
        if first == stop:
            remarks.add("Empty spans skipped", name)
            continue
        if not 0 <= first < stop <= len(tokens):
            raise SiduError(f"tokens {first} to {stop} do not fit {name}, which has {len(tokens)}")
        start, end = tokens[first][0], tokens[stop - 1][1]
        if evidence.text and evidence.text.split() != text[start:end].split():
            remarks.add("Spans whose offsets and quoted text differ; the offsets were used", name)
        spans.append(SpanRecord(start, end, label, author))
    return DocumentRecord(
        origin, clean_name(name, "document"), text, split, {author: [label]}, spans
    )


def _credit(name: str, split: str) -> Author:
    if _MOVIE_REVIEW.fullmatch(name) and split != "test":
        return Author("Zaidan, Eisner and Piatko 2007")
    return Author("ERASER annotators (DeYoung et al. 2020)")
