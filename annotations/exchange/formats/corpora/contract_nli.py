"""ContractNLI: a JSON file per split, with a verdict and evidence per agreement and hypothesis."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Literal

from pydantic import BaseModel, StrictInt, ValidationError

from annotations.exchange.formats.common.archives import Members
from annotations.exchange.records import DocumentRecord, Remarks, SpanRecord
from annotations.projects.names import clean_name
from annotations.projects.people import Author
from annotations.projects.projects import LabelSpec
from sidu_core.errors import SiduError, describe_invalid
from sidu_core.text.files import naming, read_text
from sidu_core.text.freezing import OffsetMap, freeze

SPLITS = {"train.json": "train", "dev.json": "val", "test.json": "test"}

_CREDIT = "Koreeda and Manning 2021"
_OPENING = re.compile(r'\s*\{\s*"(documents"\s*:\s*\[|labels"\s*:\s*\{)')


class _Verdict(BaseModel):
    choice: Literal["Entailment", "Contradiction", "NotMentioned"]
    spans: list[StrictInt] = []


class _AnnotationSet(BaseModel):
    annotations: dict[str, _Verdict]


class _Agreement(BaseModel):
    file_name: str
    text: str
    spans: list[tuple[StrictInt, StrictInt]]
    annotation_sets: list[_AnnotationSet]


class _Hypothesis(BaseModel):
    short_description: str
    hypothesis: str

    def labels(self) -> dict[str, LabelSpec]:
        """By verdict. They exclude each other, and neither applies if it is not mentioned."""
        name = clean_name(self.short_description, "label")
        return {
            "Entailment": LabelSpec(name, name, self.hypothesis),
            "Contradiction": LabelSpec(
                f"{name} (contradicted)", name, f"Not so: {self.hypothesis}"
            ),
        }


class _File(BaseModel):
    documents: list[_Agreement]
    labels: dict[str, _Hypothesis]


def opens_like_contract_nli(content: str) -> bool:
    return bool(_OPENING.match(content))


def looks_like_contract_nli(content: str) -> bool:
    return opens_like_contract_nli(content) and '"annotation_sets"' in content


def read_contract_nli(
    members: Members, remarks: Remarks, encoding: str | None
) -> Iterator[DocumentRecord]:
    for path, stream in members():
        if path.name in SPLITS:
            with naming(path.name):
                content = read_text(stream, remarks.about_file(path), encoding)
            yield from read_contract_nli_file(path.name, content, remarks)


def read_contract_nli_file(name: str, content: str, remarks: Remarks) -> Iterator[DocumentRecord]:
    try:
        file = _File.model_validate_json(content)
    except ValidationError as error:
        raise SiduError(f"{name}: not ContractNLI's JSON: {describe_invalid(error)}") from error
    with naming(name):
        labels = {key: hypothesis.labels() for key, hypothesis in file.labels.items()}
    scheme = tuple(label for pair in labels.values() for label in pair.values())
    split = SPLITS.get(PurePosixPath(name).name)
    for number, agreement in enumerate(file.documents, start=1):
        with remarks.checking(origin := f"{name} document {number}"):
            text, title = freeze(agreement.text), clean_name(agreement.file_name, "document")
            chosen, spans = _annotations(agreement, text, labels, remarks)
            yield DocumentRecord(origin, title, text, split, chosen, spans, scheme)


def _annotations(
    agreement: _Agreement, text: str, labels: dict[str, dict[str, LabelSpec]], remarks: Remarks
) -> tuple[dict[Author, list[str]], list[SpanRecord]]:
    offsets = OffsetMap(agreement.text)
    chosen: dict[Author, list[str]] = {}
    spans = []
    for number, annotated in enumerate(agreement.annotation_sets, start=1):
        author = Author(_CREDIT if number == 1 else f"{_CREDIT}, set {number}")
        for key, verdict in annotated.annotations.items():
            if key not in labels:
                raise SiduError(f"the hypothesis {key} is not among the file's labels")
            if verdict.choice == "NotMentioned":
                continue
            label = labels[key][verdict.choice].name
            chosen.setdefault(author, []).append(label)
            for index in verdict.spans:
                start, end = offsets.range(*_listed_span(agreement, index))
                if text[start:end].strip():
                    spans.append(SpanRecord(start, end, label, author))
                else:
                    remarks.add("Empty spans skipped", agreement.file_name)
    return chosen, spans


def _listed_span(agreement: _Agreement, index: int) -> tuple[int, int]:
    if not 0 <= index < len(agreement.spans):
        raise SiduError(f"it has no span number {index}")
    start, end = agreement.spans[index]
    if not 0 <= start <= end <= len(agreement.text):
        raise SiduError(f"the span {start} to {end} does not fit its text")
    return start, end
