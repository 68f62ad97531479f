"""Read the answers that `sidu teach --answers` is given. One faulty line refuses them all."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from unicodedata import normalize

from pydantic import BaseModel, StrictBool

from annotations.exchange.formats.common.json_lines import json_objects, shaped
from annotations.exchange.records import Remarks
from annotations.projects.documents import DocumentInfo, all_documents, get_text
from annotations.projects.names import clean_name
from annotations.projects.projects import LabelInfo, ProjectInfo
from annotations.store import Store
from sidu_core.errors import SiduError
from sidu_core.text.files import check_encoding, naming, read_text
from sidu_workbench.terminal.messages import warning_about


class _Line(BaseModel):
    document: str
    label: str
    start: int
    end: int
    quote: str | None = None
    valid: StrictBool


@dataclass(frozen=True)
class GivenAnswer:
    document: DocumentInfo
    label: LabelInfo
    start: int
    end: int
    is_valid: bool


def find_label(project: ProjectInfo, name: str) -> LabelInfo:
    name = clean_name(name, "label")
    found = next((label for label in project.labels if label.name == name), None)
    if found is None:
        known = ", ".join(label.name for label in project.labels) or "none"
        raise SiduError(f"{project.name} has no label {name}; its labels are {known}")
    if found.is_retired:
        raise SiduError(f"the label {name} is retired")
    return found


def read_answers(
    store: Store, project: ProjectInfo, file: Path, encoding: str | None
) -> list[GivenAnswer]:
    check_encoding(encoding)
    with naming(file), file.open("rb") as stream:
        content = read_text(stream, warning_about(file), encoding) if stream.peek() else ""
    by_name, text_of = defaultdict(list), cache(partial(get_text, store))
    for document in all_documents(store, project.id):
        by_name[document.name].append(document)
    answers = []
    for origin, fields in json_objects(str(file), content, Remarks()):
        with naming(origin):
            line = shaped(fields, _Line)
            if not (named := by_name[line.document]):
                raise SiduError(f"{project.name} has no document named {line.document}")
            fitting = [x for x in named if _fits(line, text_of(x.text_hash))]
            if len(fitting) != 1:
                raise SiduError(_why_not(line, len(fitting)))
            label = find_label(project, line.label)
            answers.append(GivenAnswer(fitting[0], label, line.start, line.end, line.valid))
    return answers


def _fits(line: _Line, text: str) -> bool:
    passage = text[line.start : line.end] if 0 <= line.start < line.end <= len(text) else ""
    return bool(passage.strip()) and passage == normalize("NFC", line.quote or passage)


def _why_not(line: _Line, fitting: int) -> str:
    place = f"characters {line.start} to {line.end}"
    if fitting:
        return f"{fitting} documents are named {line.document}, and {place} fit them all"
    return f"{place} of {line.document} are not {'the quote' if line.quote else 'a passage'}"
