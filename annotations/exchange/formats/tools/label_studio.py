"""Label Studio's JSON and JSON-MIN. It counts code points; older versions counted UTF-16 units."""

import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import dropwhile
from typing import IO, Any

from pydantic import BaseModel, ConfigDict, StrictInt

from annotations.exchange.formats.common.json_lines import json_line, json_objects, shaped
from annotations.exchange.formats.common.label_studio_values import (
    check_is_text,
    choice_name,
    is_flat_export,
)
from annotations.exchange.formats.common.offsets import Claim, Placer
from annotations.exchange.formats.common.options import Options
from annotations.exchange.formats.common.table_columns import is_choice_name
from annotations.exchange.formats.tools.label_studio_fields import Quote, TextFields
from annotations.exchange.records import (
    UNNAMED_AUTHOR,
    DocumentRecord,
    Remarks,
    SpanRecord,
    author_named,
)
from annotations.exchange.stored_documents import StoredDocument
from annotations.projects.names import clean_name, document_name
from annotations.projects.people import Author
from annotations.projects.projects import ProjectInfo

_BOOKKEEPING = {
    "id",
    "annotator",
    "annotation_id",
    "created_at",
    "updated_at",
    "lead_time",
    "agreement",
}


class _Range(BaseModel):
    start: StrictInt
    end: StrictInt
    text: str | None = None


class _Result(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    id: str | None = None
    type: str = ""
    to_name: str | None = None
    source: str | None = None
    value: dict[str, Any] = {}
    meta: dict[str, Any] | None = None

    def strings(self, key: str) -> list[str]:
        found = self.value.get(key)
        listed = found if isinstance(found, list) else []
        return list(map(choice_name, listed))


class _Annotation(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    result: list[_Result] | None = None
    completed_by: int | str | dict[str, Any] | None = None
    created_username: str | None = None
    model_version: str | None = None
    was_cancelled: bool | None = None

    def author(self) -> Author:
        user = self.completed_by
        if isinstance(user, dict):
            user = user.get("email") or user.get("username") or user.get("id")
        if isinstance(user, str) and not user.isdecimal():
            return author_named(user)
        if self.created_username and self.created_username.strip():
            return author_named(self.created_username.removesuffix(f", {user}"))
        return UNNAMED_AUTHOR if user is None else Author(f"Label Studio user {user}")


class _Task(BaseModel):
    data: dict[str, Any]
    annotations: list[_Annotation] | None = None
    completions: list[_Annotation] | None = None  # before version 1.0
    predictions: list[_Annotation | int] | None = None
    drafts: list[Any] | None = None

    def results(self) -> list[_Result]:
        layers = (*(self.annotations or ()), *(self.completions or ()), *(self.predictions or ()))
        kept = (x for x in layers if isinstance(x, _Annotation) and not x.was_cancelled)
        return [result for layer in kept for result in layer.result or ()]

    def quotes(self) -> list[Quote]:
        values = (result.value for result in self.results() if _is_on_text(result))
        return [(x["start"], x["text"]) for x in values if isinstance(x.get("text"), str)]


def is_label_studio(value: dict[str, Any]) -> bool:
    is_task = isinstance(value.get("data"), dict) and "text" not in value
    return is_task or is_flat_export(value)


def holds_tasks(name: str, content: str) -> bool:
    """Whether it is the full JSON export, which cannot be read as a table."""
    _, first = next(json_objects(name, content, Remarks(skips_bad=True)), ("", {}))
    return isinstance(first.get("data"), dict) and is_label_studio(first)


def read_label_studio(
    name: str, content: str, options: Options, remarks: Remarks
) -> Iterator[DocumentRecord]:
    placer = options.placer("code-points", remarks)
    fields = TextFields(options.table.roles.get("text", ()), remarks)
    controls = _choice_fields(name, content)
    for _, task in _tasks(name, content, controls, Remarks(skips_bad=True)):
        fields.survey(task.data, task.quotes())
    for origin, task in _tasks(name, content, controls, remarks):
        with remarks.checking(origin):
            tags = {tag.lstrip("$") for x in task.results() for tag in (x.source, x.to_name) if tag}
            key = fields.of(task.data, task.quotes(), tags, origin)
            yield _record(task, key, origin, placer, remarks)


def _tasks(
    name: str, content: str, controls: Collection[str], remarks: Remarks
) -> Iterator[tuple[str, _Task]]:
    for origin, value in json_objects(name, content, remarks):
        with remarks.checking(origin):
            is_whole = isinstance(value.get("data"), dict)
            whole = value if is_whole else _as_task(value, controls, origin, remarks)
            yield origin, shaped(whole, _Task)


def _choice_fields(name: str, content: str) -> set[str]:
    """JSON-MIN writes a single choice like any of the task's data, and only several as choices."""
    found = set[str]()
    for _, flat in json_objects(name, content, Remarks(skips_bad=True)):
        if isinstance(flat.get("data"), dict):
            break
        found.update(key for key, x in flat.items() if isinstance(x, dict) and "choices" in x)
        found.update(filter(is_choice_name, _after_the_data(flat)))
    return found


def _after_the_data(flat: dict[str, Any]) -> list[str]:
    """JSON-MIN has the task's data, its id, and then what was annotated."""
    return [key for key in dropwhile(lambda key: key != "id", flat) if key not in _BOOKKEEPING]


def _as_task(
    flat: dict[str, Any], controls: Collection[str], origin: str, remarks: Remarks
) -> dict[str, Any]:
    data, values = {}, []
    for key, value in flat.items():
        if key in controls and isinstance(value, str | dict):
            values.append(value if isinstance(value, dict) else {"choices": [value]})
        elif isinstance(value, list) and all(isinstance(region, dict) for region in value):
            values += value
        elif key not in _BOOKKEEPING:
            data[key] = value
    for key in (key for key in _after_the_data(flat) if key in data and key != "text"):
        remarks.add(
            f"JSON-MIN records whose field {key!r} may be a choice, but is kept as data", origin
        )
    results = [{"type": "labels", "value": value} for value in values]
    return {
        "data": data,
        "annotations": [{"result": results, "completed_by": flat.get("annotator")}],
    }


def _record(task: _Task, key: str, origin: str, placer: Placer, remarks: Remarks) -> DocumentRecord:
    labels: dict[Author, list[str]] = defaultdict(list)
    claims: list[Claim] = []
    for author, results in _layers(task, origin, remarks):
        regions: dict[object, list[_Result]] = defaultdict(list)
        for result in results:
            if _is_on_text(result):
                place = (result.value.get("start"), result.value.get("end"))
                regions[result.id or id(result), str(place)].append(result)
            elif "start" not in result.value and (
                chosen := result.strings("choices") + result.strings("taxonomy")
            ):
                labels[author] += [clean_name(choice, "label") for choice in chosen]
            else:
                remarks.add(f"Results of the kind {result.type!r}, which mark no text", origin)
        for region in regions.values():
            claims += _claims(region, author, origin, remarks)
    is_bare = any(quote is None for _, quote in claims)
    check_is_text(task.data[key], origin, remarks, has_bare_spans=is_bare)
    text, spans = placer.place(task.data[key], claims, origin)
    meta = {name: value for name, value in task.data.items() if name != key and value is not None}
    name, split = str(meta.pop("name", "")), str(meta.pop("split", ""))
    return DocumentRecord(
        origin,
        document_name(name, text),
        text,
        clean_name(split, "split") if split.strip() else None,
        {author: list(dict.fromkeys(names)) for author, names in labels.items()},
        spans,
        extra={"meta": meta} if meta else {},
    )


def _is_on_text(result: _Result) -> bool:
    """Regions in HTML, in dialogues and in audio have a start too."""
    is_elsewhere = "startOffset" in result.value or "channel" in result.value
    return "start" in result.value and not is_elsewhere


def _layers(task: _Task, origin: str, remarks: Remarks) -> Iterator[tuple[Author, list[_Result]]]:
    met: set[Author] = set()
    for annotation in (*(task.annotations or ()), *(task.completions or ())):
        if annotation.was_cancelled:
            remarks.add("Cancelled annotations skipped", origin)
            continue
        author = first = annotation.author()
        while author in met:  # or two people whom the file does not name would become one
            author = Author(f"{first.name}, annotation {len(met) + 1}", first.is_model)
            first = author
        met.add(author)
        yield author, annotation.result or []
    for prediction in task.predictions or ():
        if isinstance(prediction, int):
            remarks.add("Predictions of which the file has only the number", origin)
        else:
            name = (prediction.model_version or "").strip() or "Label Studio prediction"
            yield Author(clean_name(name, "model"), is_model=True), prediction.result or []
    for _ in task.drafts or ():
        remarks.add("Drafts that were never submitted, skipped", origin)


def _claims(region: list[_Result], author: Author, origin: str, remarks: Remarks) -> list[Claim]:
    """What was chosen or typed for one region beside its labels becomes its note."""
    labels = [label for result in region for label in result.strings("labels")]
    chosen = [
        x for result in region for x in result.strings("choices") + result.strings("taxonomy")
    ]
    typed = [x for result in region for x in result.strings("text")]
    typed += [str(x) for x in (region[0].meta or {}).get("text") or ()]
    if not labels and not chosen:
        remarks.add("Regions without a label skipped", origin)
    quote = next((x for result in region if isinstance(x := result.value.get("text"), str)), None)
    place = shaped(region[0].value | {"text": quote}, _Range)
    note = "\n".join(typed + (chosen if labels else []))
    return [
        (SpanRecord(place.start, place.end, clean_name(label, "label"), author, note), quote)
        for label in labels or chosen
    ]


def write_label_studio(
    _project: ProjectInfo, documents: Iterable[StoredDocument], out: IO[bytes], remarks: Remarks
) -> None:
    out.write(b"[")
    for index, document in enumerate(documents):
        people = [author for author in document.authors if not author.is_model]
        for author in people:
            remarks.add(
                "Annotations that Label Studio will credit to the account that imports them",
                author.name,
            )
        task = {
            "data": {"text": document.text, "name": document.name, "split": document.split},
            # Not completed_by: Label Studio refuses a file that names someone without an account.
            "annotations": [
                {"created_username": x.name, "result": _results(document, x)} for x in people
            ],
            "predictions": [
                {"model_version": author.name, "result": _results(document, author)}
                for author in document.authors
                if author.is_model
            ],
        }
        out.write(f"{',' if index else ''}\n{json_line(task)}".encode())
    out.write(b"\n]\n")


def _results(document: StoredDocument, author: Author) -> list[dict[str, Any]]:
    def result(control: str, kind: str, value: dict[str, Any]) -> dict[str, Any]:
        names = {"id": uuid.uuid4().hex[:10], "from_name": control, "to_name": "text"}
        return names | {"type": kind, "value": value}

    found = []
    for span in document.spans_of(author):
        place = {"start": span.start, "end": span.end, "text": document.text[span.start : span.end]}
        note = {"meta": {"text": [span.note]}} if span.note else {}
        found.append(result("label", "labels", place | {"labels": [span.label]}) | note)
    if chosen := document.labels.get(author):
        found.append(result("choice", "choices", {"choices": chosen}))
    return found
