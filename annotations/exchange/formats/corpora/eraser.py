"""ERASER: `docs/` beside a JSON Lines file per split, with offsets in whitespace tokens."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import PurePosixPath
from typing import IO, Any

from pydantic import BaseModel

from annotations.exchange.formats.common.archives import Members
from annotations.exchange.formats.common.json_lines import json_line, json_objects, shaped
from annotations.exchange.formats.common.spool import Spool, spooled
from annotations.exchange.formats.common.zip_writer import FileNames, archive_into
from annotations.exchange.formats.corpora.zaidan import AUTHOR as ZAIDAN
from annotations.exchange.records import (
    SPLIT_NAMES,
    UNNAMED_AUTHOR,
    DocumentRecord,
    Remarks,
    SpanRecord,
    author_named,
    united,
)
from annotations.exchange.stored_documents import StoredDocument
from annotations.projects.names import clean_name
from annotations.projects.people import Author
from annotations.projects.projects import ProjectInfo
from sidu_core.errors import SiduError
from sidu_core.text.files import naming
from sidu_core.text.freezing import freeze

SPLIT_FILES = ("train.jsonl", "val.jsonl", "test.jsonl")

_Place = tuple[int, int]
_MOVIE_REVIEW = re.compile(r"(neg|pos)R_\d+\.txt")
# ERASER's loader strips each line of all whitespace, and then splits it at plain spaces only.
_SENTENCE = re.compile(r"\S(?:.*\S)?")
_TOKEN = re.compile(r"[^ \n]+")
# ERASER's loader refuses unknown fields, so `query_type`, which it leaves free, says whose it is.
_CREDIT = re.compile(r"(annotator|evidence by): (.+)")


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
    query: str | None = None
    query_type: str | None = None


def read_eraser(
    members: Members, remarks: Remarks, encoding: str | None
) -> Iterator[DocumentRecord]:
    with spooled(members, _key, remarks, encoding) as files:
        splits = [name.removesuffix(".jsonl") for name in SPLIT_FILES if name in files]
        if not splits:
            raise SiduError(
                "this is not an ERASER data set: it has no train.jsonl, val.jsonl or test.jsonl"
            )
        unused = {key for key in files if key.startswith("docs/")}
        for split in splits:
            for name, own in groupby(_split(files, split, remarks), lambda record: record.name):
                unused.discard(f"docs/{name}")
                yield united(list(own))
        for key in sorted(unused):
            remarks.add("Texts skipped because no split lists them", key)


def _key(path: PurePosixPath) -> str | None:
    if path.parent.name == "docs":
        return f"docs/{path.name}"
    return path.name if path.name in SPLIT_FILES else None


def _split(files: Spool, split: str, remarks: Remarks) -> Iterator[DocumentRecord]:
    queries: set[str | None] = set()
    for origin, value in json_objects(f"{split}.jsonl", files[f"{split}.jsonl"], remarks):
        with remarks.checking(origin):
            annotation = shaped(value, _Annotation)
            if queries and annotation.query not in queries:
                raise SiduError("it asks another query than the first, and a project has only one")
            queries.add(annotation.query)
            yield _record(annotation, files, split, origin, remarks)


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
    tokens = _tokens_counted_by(evidences, text)
    credit = _CREDIT.fullmatch(annotation.query_type or "")
    author = author_named(credit[2]) if credit else _credit(name, split)
    label, spans = clean_name(annotation.classification, "label"), []
    for evidence in evidences:
        first, stop = evidence.start_token, evidence.end_token
        if first == stop:
            remarks.add("Empty spans skipped", name)
            continue
        if not 0 <= first < stop <= len(tokens):
            raise SiduError(f"tokens {first} to {stop} do not fit {name}, which has {len(tokens)}")
        start, end, quote = tokens[first][0], tokens[stop - 1][1], evidence.text or ""
        if exact := _quoted_place(evidence, text, tokens):
            start, end = exact
        elif quote and quote.split() != text[start:end].split():
            remarks.add("Spans whose offsets and quoted text differ; the offsets were used", name)
        spans.append(SpanRecord(start, end, label, author))
    labels = {} if credit and credit[1] != "annotator" else {author: [label]}
    return DocumentRecord(origin, clean_name(name, "document"), text, split, labels, spans)


def _tokens(text: str) -> list[_Place]:
    lines = (line.span() for line in _SENTENCE.finditer(text))
    return [token.span() for start, end in lines for token in _TOKEN.finditer(text, start, end)]


def _tokens_counted_by(evidences: list[_Evidence], text: str) -> list[_Place]:
    """The loader's, unless the quotes show an export of version 0.1, which stripped no line."""
    stripped, unstripped = _tokens(text), [token.span() for token in _TOKEN.finditer(text)]

    def fit(tokens: list[_Place]) -> bool:
        return all(_quoted_place(evidence, text, tokens) for evidence in evidences)

    return (
        unstripped if stripped != unstripped and not fit(stripped) and fit(unstripped) else stripped
    )


def _quoted_place(evidence: _Evidence, text: str, tokens: list[_Place]) -> _Place | None:
    """A quote may leave out part of its first and last token, such as a comma."""
    first, stop, quote = evidence.start_token, evidence.end_token, evidence.text or ""
    if not (quote.strip() and 0 <= first < stop <= len(tokens)):
        return None
    (start, first_end), (last_start, end) = tokens[first], tokens[stop - 1]
    found = text.find(quote, max(start, last_start + 1 - len(quote)), end)
    return (found, found + len(quote)) if 0 <= found < first_end else None


def _credit(name: str, split: str) -> Author:
    if not _MOVIE_REVIEW.fullmatch(name):
        return UNNAMED_AUTHOR
    return Author("ERASER annotators (DeYoung et al. 2020)") if split == "test" else ZAIDAN


def write_eraser(
    _project: ProjectInfo, documents: Iterable[StoredDocument], out: IO[bytes], remarks: Remarks
) -> None:
    names = FileNames(remarks)
    with archive_into(out) as archive:
        for number, document in enumerate(documents):
            file, split = (
                names.of(document.name, number),
                SPLIT_NAMES.get(document.split or "", "train"),
            )
            archive.add(f"docs/{file}", document.text)
            if not document.is_annotated:
                remarks.add(
                    "Documents that no split lists, since they have no label", document.name
                )
            elif split != document.split:
                remarks.add(f"Documents of another split or none, put into {split}", document.name)
            for record in _written(document, file, remarks):
                archive.add_line(f"{split}.jsonl", json_line(record))
        for name in (name for name in SPLIT_FILES if name not in archive.growing):
            archive.add(name, "")  # ERASER's loader opens all three


def _written(document: StoredDocument, file: str, remarks: Remarks) -> Iterator[dict[str, Any]]:
    text = document.text
    tokens, sentences = _tokens(text), [match.span() for match in _SENTENCE.finditer(text)]

    def evidence(span: SpanRecord) -> dict[str, Any]:
        quote, found = text[span.start : span.end].strip(), dict[str, Any]()
        start = text.index(quote, span.start)
        for unit, ranges in (("token", tokens), ("sentence", sentences)):
            found[f"start_{unit}"] = bisect_right(ranges, start, key=lambda one: one[1])
            found[f"end_{unit}"] = bisect_left(ranges, start + len(quote), key=lambda one: one[0])
        if quote != text[tokens[found["start_token"]][0] : tokens[found["end_token"] - 1][1]]:
            remarks.add("Spans widened to whole tokens; their text field is exact", document.name)
        return {"docid": file, "text": quote, **found}

    pairs = [(author, label) for author, labels in document.labels.items() for label in labels]
    every = list(dict.fromkeys([*pairs, *((span.author, span.label) for span in document.spans)]))
    for number, (author, label) in enumerate(every, start=1):
        if (author, label) not in pairs:
            remarks.add(
                "Records whose class stands for evidence, not for a label given", document.name
            )
        yield {
            "annotation_id": file if len(every) == 1 else f"{file}#{number}",
            "query": "",
            "query_type": f"{'annotator' if (author, label) in pairs else 'evidence by'}: {author}",
            "classification": label,
            "evidences": [[evidence(x)] for x in document.spans_of(author) if x.label == label],
            "docids": [file],
        }
