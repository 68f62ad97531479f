"""doccano's JSON Lines, old and new. Its editor counts UTF-16 units."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePosixPath
from typing import IO, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, StrictInt, ValidationError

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
_LABELS_FOLDER = "document-labels"
_LONGEST_LABEL = 100
_MARKS = ("label", "labels", "entities", "cats", "annotations")


class _Mark(BaseModel):
    label: str | StrictInt
    start_offset: StrictInt | None = Field(
        None, validation_alias=AliasChoices("start_offset", "start")
    )
    end_offset: StrictInt | None = Field(None, validation_alias=AliasChoices("end_offset", "end"))
    user: str | StrictInt | None = None


class _Line(BaseModel):
    model_config = ConfigDict(extra="allow")
    text: str = Field(validation_alias=AliasChoices("text", "data"))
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
            record = _record(line, _own_fields(value), owner, origin, placer, remarks)
            is_credited |= owner in record.authors
            yield record
    if is_credited and owner != UNNAMED_AUTHOR:
        remarks.add("doccano files whose annotator is taken from their name", name)


def _record(
    line: _Line,
    own_fields: Collection[str],
    owner: Author,
    origin: str,
    placer: Placer,
    remarks: Remarks,
) -> DocumentRecord:
    labels: dict[Author, list[str]] = defaultdict(list)
    claims: list[Claim] = []
    meta = dict(line.model_extra or {})
    marks = [mark for field in own_fields for mark in _marks(field, meta.pop(field, None))]
    for field in filter(meta.get, _MARKS):
        remarks.add(f"Records whose {field!r} was only metadata in doccano, and stays so", origin)
    for mark, quote in marks:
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
            span = SpanRecord(mark.start_offset, mark.end_offset, label, author)
            claims.append((span, quote))
        elif mark.start_offset is not None or mark.end_offset is not None:
            raise SiduError(f"a span of {label} has only one of start_offset and end_offset")
        elif label not in labels[author]:
            labels[author].append(label)
    for what, left_out in (("Relations", line.relations), ("Comments", line.comments)):
        for _ in left_out or ():
            remarks.add(f"{what}, which were not imported", origin)
    text, spans = placer.place(line.text, claims, origin)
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


def _own_fields(value: dict[str, Any]) -> Collection[str]:
    """The fields that hold the annotator's work.

    doccano keeps whatever else was imported as metadata, and writes that into every member's
    file, ahead of the fields of the project's type.
    """
    is_by_doccano = "id" in value and ("Comments" in value or "offset_unit" in value)
    own = [field for field in value if field in ("label", "entities")]
    if not (is_by_doccano and own):
        return _MARKS
    has_cats = own[-1] == "entities" and "relations" not in value
    return ("entities", "cats") if has_cats else own[-1:]


def _marks(field: str, given: object) -> Iterator[tuple[_Mark, str | None]]:
    """Each label or span of a field, with its quote if it has one."""
    for item in given if isinstance(given, list) else [] if given in (None, "") else [given]:
        fields, quote = item, None
        if isinstance(item, list) and len(item) >= 3:  # doccano ignores what follows the label
            fields = {"start": item[0], "end": item[1], "label": item[2]}
            quote = item[3] if len(item) == 4 and isinstance(item[3], str) else None
        try:
            mark = _Mark.model_validate({"label": item} if isinstance(item, str) else fields)
        except ValidationError as error:
            raise SiduError(
                f"{field} holds {json_line(item)[:60]}, which is neither a label's name nor a span "
                'such as [0, 4, "Late"]'
            ) from error
        if field == "entities" and mark.end_offset is None:
            raise SiduError("an entity lacks start_offset or end_offset")
        yield mark, quote


def _user(user: str | int) -> Author:
    return Author(f"doccano user {user}") if isinstance(user, int) else author_named(user)


def write_doccano(
    _project: ProjectInfo, documents: Iterable[StoredDocument], out: IO[bytes], remarks: Remarks
) -> None:
    """A file for each annotator's spans, and one for their document labels.

    doccano's only project type for both always drops overlapping spans. The others would keep
    the second kind as metadata.
    """
    names = FileNames(remarks)
    names.of(_NOBODY, None)
    has_labels: dict[str, bool] = {}
    with archive_into(out) as archive:
        for document in documents:
            units = Ruler(document.text, "utf-16").to_units
            if not document.authors:
                archive.add_line(f"{_NOBODY}.jsonl", _line(document, []))
            for author in document.authors:
                ending = MODEL_SUFFIX if author.is_model else ""
                file = f"{names.of(author.name, author, ending)}.jsonl"
                spans, labels = document.spans_of(author), document.labels.get(author, [])
                ranges = [[units(x.start), units(x.end), x.label] for x in spans]
                archive.add_line(file, _line(document, ranges))
                archive.add_line(path := f"{_LABELS_FOLDER}/{file}", _line(document, labels))
                has_labels[path] = has_labels.get(path, False) or bool(labels)
                _warn(document.name, spans, labels, remarks)
        for path in (path for path, is_used in has_labels.items() if not is_used):
            del archive.growing[path]


def _line(document: StoredDocument, marks: object) -> str:
    about = {"name": document.name, "split": document.split, "offset_unit": "utf-16"}
    # In ASCII, because doccano guesses the encoding and takes UTF-8 with few accents for another.
    return json.dumps({"text": document.text, "label": marks} | about)


def _warn(name: str, spans: list[SpanRecord], labels: list[str], remarks: Remarks) -> None:
    reached = 0  # doccano goes by the spans' starts, and keeps each that begins after the last kept
    for span in spans:
        if span.start >= reached:
            reached = span.end
        else:
            remarks.add(
                "Overlapping spans, which doccano drops unless you tick “Allow overlapping spans” "
                "when you create its Sequence Labeling project",
                name,
            )
    for _ in labels:
        remarks.add(
            f"Document labels, which are in {_LABELS_FOLDER}/ and need a Text Classification "
            "project of their own in doccano",
            name,
        )
    for label in sorted({*labels, *(span.label for span in spans)}):
        if len(label) > _LONGEST_LABEL:
            remarks.add(f"Uses of a label longer than doccano's {_LONGEST_LABEL} characters", name)
