"""The native JSON Lines: a document per line, with offsets in code points."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator
from sqlalchemy import select

from annotations.documents import in_project
from annotations.exchange.json_lines import parse_lines
from annotations.exchange.records import UNNAMED_AUTHOR, DocumentRecord, Remarks, SpanRecord
from annotations.layers import LayerState, layers_by_document
from annotations.names import clean_name, document_name
from annotations.operations import MAX_NOTE_LENGTH
from annotations.people import Author
from annotations.projects import Evidence, LabelSpec, ProjectInfo
from annotations.store import Store
from annotations.tables import Document, FrozenText
from sidu_core.errors import SiduError
from sidu_core.text.files import naming
from sidu_core.text.freezing import OffsetMap, freeze

_EXPORT_BATCH = 100
# Valid inside a JSON string, but many readers would split the line there.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class _Fields(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_means_absent(cls, value: Any) -> Any:
        """pandas and `datasets` write null for every field that a line lacks."""
        if not isinstance(value, dict):
            return value
        return {k: v for k, v in value.items() if v is not None or k not in cls.model_fields}


class _Authored(_Fields):
    annotator: str = ""
    model_labelled: bool | None = None

    def author(self, fallback: Author) -> Author:
        name = clean_name(self.annotator, "annotator") if self.annotator.strip() else fallback.name
        return Author(
            name, fallback.is_model if self.model_labelled is None else self.model_labelled
        )


class _Span(_Authored):
    start: int
    end: int
    label: str
    quote: str | None = None
    note: str = Field(default="", max_length=MAX_NOTE_LENGTH)
    saw_heatmap: bool | None = None
    saved_at: datetime | None = None

    @field_validator("start", "end", mode="before")
    @classmethod
    def _is_no_flag(cls, value: Any) -> Any:
        if isinstance(value, bool):
            raise ValueError("an offset must be a number")
        return value

    @field_validator("saved_at")
    @classmethod
    def _in_utc(cls, time: datetime) -> datetime:
        try:
            return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
        except OverflowError as error:
            raise ValueError("the time is out of range") from error


class _Layer(_Authored):
    labels: list[str] = []


class _Label(_Fields):
    name: str
    group: str | None = None
    description: str = ""


class _Line(_Layer):
    text: str
    name: str = ""
    split: str = ""
    spans: list[_Span] = []
    layers: list[_Layer] = []
    scheme: list[_Label] = []
    evidence_kind: Evidence | None = None


def read_native(name: str, content: str, remarks: Remarks) -> Iterator[DocumentRecord]:
    for number, line in parse_lines(name, content, _Line):
        origin = f"{name} line {number}"
        with naming(origin):
            record = _record(line, origin, remarks)
        yield record


def _record(line: _Line, origin: str, remarks: Remarks) -> DocumentRecord:
    text = freeze(line.text)
    offsets = OffsetMap(line.text)
    default_author = line.author(UNNAMED_AUTHOR)
    spans = []
    for span in line.spans:
        _check_span(span, line.text)
        start, end = offsets.range(span.start, span.end)
        if not text[start:end].strip():
            remarks.add("Empty spans skipped", origin)
            continue
        for field in span.model_extra or ():
            remarks.add(f"Spans whose unknown field {field!r} was not kept", origin)
        label, author = clean_name(span.label, "label"), span.author(default_author)
        spans.append(
            SpanRecord(start, end, label, author, span.note, span.saw_heatmap, span.saved_at)
        )
    labels = {layer.author(default_author): _label_names(layer) for layer in line.layers}
    if len(labels) < len(line.layers):
        raise SiduError("layers lists one annotator twice")
    if not line.layers:
        labels = {default_author: _label_names(line)}
    elif "labels" in line.model_fields_set and set(_label_names(line)) != set().union(
        *labels.values()
    ):
        raise SiduError("labels and layers disagree; correct layers, or remove that field")
    for field in line.model_extra or ():
        remarks.add(f"Documents whose unknown field {field!r} was kept but is not used", origin)
    return DocumentRecord(
        origin=origin,
        name=document_name(line.name, text),
        text=text,
        split=clean_name(line.split, "split") if line.split.strip() else None,
        labels={author: names for author, names in labels.items() if names},
        spans=spans,
        scheme=tuple(
            LabelSpec(clean_name(label.name, "label"), label.group, label.description)
            for label in line.scheme
        ),
        extra=line.model_extra or {},
        evidence=line.evidence_kind,
    )


def _label_names(layer: _Layer) -> list[str]:
    return list(dict.fromkeys(clean_name(name, "label") for name in layer.labels))


def _check_span(span: _Span, text: str) -> None:
    if not 0 <= span.start <= span.end <= len(text):
        raise SiduError(
            f"the span {span.start} to {span.end} does not fit a text of {len(text):,} characters"
        )
    if span.quote is not None and span.quote != text[span.start : span.end]:
        raise SiduError(
            f"the span {span.start} to {span.end} does not cover its quote {span.quote[:40]!r}; "
            "offsets must count code points"
        )


def write_native(store: Store, project: ProjectInfo) -> Iterator[str]:
    """Lines without their line end, from one snapshot. The first describes the project."""
    names = {label.id: label.name for label in project.labels}
    scheme = [
        {"name": label.name, "group": label.group, "description": label.description}
        for label in project.labels
    ]
    about = {"scheme": scheme, "evidence_kind": project.evidence}
    about = {name: value for name, value in about.items() if value}
    query = select(Document, FrozenText.content).join(FrozenText).where(in_project(project.id))
    with store.reading() as session:
        rows = session.execute(
            query.order_by(Document.id).execution_options(yield_per=_EXPORT_BATCH)
        )
        for batch in rows.partitions():
            layers = layers_by_document(session, [document.id for document, _ in batch])
            for document, text in batch:
                line, about = _line(document, text, layers[document.id], names) | about, {}
                yield json.dumps(line | document.extra, ensure_ascii=False).translate(_LINE_BREAKS)


def _line(
    document: Document, text: str, layers: list[LayerState], names: dict[int, str]
) -> dict[str, Any]:
    spans = [
        {
            "start": span.start,
            "end": span.end,
            "label": names[span.label_id],
            **_author_fields(layer.author),
            "quote": text[span.start : span.end],
            "note": span.note,
            "saw_heatmap": span.saw_heatmap,
            "saved_at": span.saved_at.isoformat(),
        }
        for layer in layers
        for span in layer.spans
    ]
    return {
        "name": document.name,
        "text": text,
        "split": document.split,
        "labels": [names[i] for i in sorted({i for layer in layers for i in layer.label_ids})],
        "spans": sorted(spans, key=lambda span: (span["start"], span["end"])),
        "layers": [
            {**_author_fields(layer.author), "labels": [names[i] for i in layer.label_ids]}
            for layer in layers
            if layer.label_ids
        ],
    }


def _author_fields(author: Author) -> dict[str, Any]:
    return {"annotator": author.name, "model_labelled": author.is_model}
