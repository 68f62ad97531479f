"""ERASER Movies: `docs/` beside a JSON Lines file per split, with offsets in whitespace tokens."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from pydantic import BaseModel

from annotations.exchange.archives import Members
from annotations.exchange.json_lines import parse_lines
from annotations.exchange.records import DocumentRecord, Remarks, SpanRecord
from annotations.exchange.spool import Spool, spooled
from annotations.exchange.zaidan import AUTHOR as ZAIDAN
from annotations.names import clean_name
from annotations.people import Author
from sidu_core.errors import SiduError
from sidu_core.text.files import naming
from sidu_core.text.freezing import freeze

SPLIT_FILES = ("train.jsonl", "val.jsonl", "test.jsonl")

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
    with spooled(members, _key, remarks) as files:
        splits = [name.removesuffix(".jsonl") for name in SPLIT_FILES if name in files]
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


def _key(path: PurePosixPath) -> str | None:
    if path.parent.name == "docs":
        return f"docs/{path.name}"
    return path.name if path.name in SPLIT_FILES else None


def _record(
    annotation: _Annotation, files: Spool, split: str, origin: str, remarks: Remarks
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
        return ZAIDAN
    return Author("ERASER annotators (DeYoung et al. 2020)")
