"""doccano's JSON Lines, old and new. Its editor counts UTF-16 units."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import IO, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, StrictInt

from annotations.exchange.formats.common.json_lines import json_line, json_objects, shaped
from annotations.exchange.formats.common.offsets import Claim, Placer, Ruler
from annotations.exchange.formats.common.options import Options
from annotations.exchange.formats.common.zip_writer import FileNames, archive_into
from annotations.exchange.records import (
    SPLIT_NAMES,
    UNNAMED_AUTHOR,
    DocumentRecord,
    Remarks,
    SpanRecord,
    author_named,
)
from annotations.exchange.stored_documents import StoredDocument
from annotations.projects.names import clean_name, document_name
from annotations.projects.people import MODEL_SUFFIX, Author
from annotations.projects.projects import ProjectInfo
from sidu_core.errors import SiduError

_NOBODY = "all"  # doccano's name for the file of a project whose annotations are shared
_MARKS = ("label", "labels", "entities", "cats", "annotations")


class _Mark(BaseModel):
    label: str | StrictInt
    start_offset: StrictInt | None = Field(
        None, validation_alias=AliasChoices("start_offset", "start")
    )
    end_offset: StrictInt | None = Field(None, validation_alias=AliasChoices("end_offset", "end"))
    user: str | StrictInt | None = None


_Marks = list[tuple[StrictInt, StrictInt, str | StrictInt] | _Mark | str] | str | None


class _Line(BaseModel):
    model_config = ConfigDict(extra="allow")
    text: str = Field(validation_alias=AliasChoices("text", "data"))
    label: _Marks = None
    labels: _Marks = None
    entities: _Marks = None
    cats: _Marks = None
    annotations: _Marks = None
    relations: list[Any] | None = None
    comments: list[Any] | None = Field(
        default=None, validation_alias=AliasChoices("Comments", "comments")
    )
    offset_unit: str | None = None
    annotator: str | None = None
    model_labelled: bool | None = None


def is_doccano(value: dict[str, Any]) -> bool:
    if not isinstance(value.get("text", value.get("data")), str):
        return False
    labels = value.get("labels")
    has_ranges = isinstance(labels, list) and any(isinstance(one, list) for one in labels)
    return has_ranges or any(isinstance(value.get(x), list) for x in _MARKS if x != "labels")


def read_doccano(
    name: str, content: str, options: Options, remarks: Remarks
) -> Iterator[DocumentRecord]:
    stem = PurePosixPath(name).stem
    is_nobodys = stem.lower() in (_NOBODY, *SPLIT_NAMES) or options.annotator
    owner = UNNAMED_AUTHOR if is_nobodys else author_named(stem)
    is_credited = False
    for origin, value in json_objects(name, content, remarks):
        with remarks.checking(origin):
            line = shaped(value, _Line)
            placer = Placer(
                "utf-16", remarks, "utf-16" if line.offset_unit == "utf-16" else options.offsets
            )
            record = _record(line, owner, origin, placer, remarks)
            is_credited |= owner in record.authors
            yield record
    if is_credited and owner != UNNAMED_AUTHOR:
        remarks.add("doccano files whose annotator is taken from their name", name)


def _record(
    line: _Line, owner: Author, origin: str, placer: Placer, remarks: Remarks
) -> DocumentRecord:
    labels: dict[Author, list[str]] = defaultdict(list)
    claims: list[Claim] = []
    for mark in _marks(line):
        author = owner if (user := mark.user or line.annotator) is None else _user(user)
        author = Author(author.name, author.is_model or bool(line.model_labelled))
        if isinstance(mark.label, int):
            remarks.add("Labels that doccano gives only by number; Settings renames them", origin)
        label = (
            f"Label {mark.label}"
            if isinstance(mark.label, int)
            else clean_name(mark.label, "label")
        )
        if mark.start_offset is not None and mark.end_offset is not None:
            claims.append((SpanRecord(mark.start_offset, mark.end_offset, label, author), None))
        elif mark.start_offset is not None or mark.end_offset is not None:
            raise SiduError(f"a span of {label} has only one of start_offset and end_offset")
        elif label not in labels[author]:
            labels[author].append(label)
    for what, left_out in (("Relations", line.relations), ("Comments", line.comments)):
        for _ in left_out or ():
            remarks.add(f"{what}, which were not imported", origin)
    text, spans = placer.place(line.text, claims, origin)
    meta = dict(line.model_extra or {})
    for holder in ("meta", "metadata"):
        meta |= meta.pop(holder) if isinstance(meta.get(holder), dict) else {}
    name, split = str(meta.pop("name", None) or ""), str(meta.pop("split", None) or "")
    meta = {key: value for key, value in meta.items() if value is not None}
    return DocumentRecord(
        origin,
        document_name(name, text),
        text,
        clean_name(split, "split") if split.strip() else None,
        dict(labels),
        spans,
        extra={"meta": meta} if meta else {},
    )


def _marks(line: _Line) -> Iterator[_Mark]:
    if any(isinstance(x, str) or getattr(x, "end_offset", 0) is None for x in line.entities or ()):
        raise SiduError("an entity lacks start_offset or end_offset")
    for given in (getattr(line, field) for field in _MARKS):
        for mark in [given] if isinstance(given, str) and given else given or ():
            if isinstance(mark, tuple):
                yield _Mark(start_offset=mark[0], end_offset=mark[1], label=mark[2])
            else:
                yield _Mark(label=mark) if isinstance(mark, str) else mark


def _user(user: str | int) -> Author:
    return Author(f"doccano user {user}") if isinstance(user, int) else author_named(user)


def write_doccano(
    _project: ProjectInfo, documents: Iterable[StoredDocument], out: IO[bytes], remarks: Remarks
) -> None:
    names = FileNames(remarks)
    names.of(_NOBODY, None)
    with archive_into(out) as archive:
        for document in documents:
            units = Ruler(document.text, "utf-16").to_units
            about = {"name": document.name, "split": document.split, "offset_unit": "utf-16"}
            if not document.authors:
                line = {"text": document.text, "label": [], "cats": []}
                archive.add_line(f"{_NOBODY}.jsonl", json_line(line | about))
            for author in document.authors:
                spans = [[units(x.start), units(x.end), x.label] for x in document.spans_of(author)]
                own = {
                    "text": document.text,
                    "label": spans,
                    "cats": document.labels.get(author, []),
                }
                file = names.of(author.name, author, MODEL_SUFFIX if author.is_model else "")
                archive.add_line(f"{file}.jsonl", json_line(own | about))
