"""The samples that a first start offers.

Two have a described model under `models/`, which `python -m sidu_workbench.samples` makes again.
"""

import shutil
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from pydantic import Field

from annotations.exchange.importing.importer import ImportReport, import_sources
from annotations.exchange.records import DocumentRecord, Remarks, Source, SpanRecord
from annotations.projects.people import Author
from annotations.projects.projects import LabelSpec
from annotations.store import Store
from sidu_core.models.card import Record, read_card
from sidu_core.models.sources import BUILT_IN
from sidu_core.text.freezing import freeze
from sidu_core.training.saving import writing
from sidu_workbench.workspace.model_folders import ModelFolders, usual_model_setting

_FOLDER = Path(__file__).parent
_AUTHOR = Author("Sample", is_model=True)


class SampleDocument(Record):
    name: str
    text: str
    rationales: dict[str, tuple[str, ...]]


class Sample(Record):
    title: str
    about: str
    project: str
    model: str
    encoder: str | None = None  # of a model that is described by the labels
    group: str | None = None
    labels: dict[str, str] = Field(default={})  # and descriptions; without any, `contracts`'
    documents: tuple[SampleDocument, ...]

    @property
    def model_source(self) -> str:
        return self.model if self.model in BUILT_IN else str(_FOLDER / "models" / self.model)

    def records(self, _remarks: Remarks) -> Iterator[DocumentRecord]:
        scheme = tuple(LabelSpec(name, self.group, about) for name, about in self.labels.items())
        for document in self.documents:
            name, text = document.name, freeze(document.text.strip())
            spans = [
                SpanRecord(start := text.index(quote), start + len(quote), label, _AUTHOR)
                for label, quotes in document.rationales.items()
                for quote in quotes
            ]
            labels = {_AUTHOR: list(document.rationales)}
            yield DocumentRecord(
                name, name, text, None, labels, spans, scheme or _contract_labels()
            )


@cache
def samples() -> dict[str, Sample]:
    return {
        name: Sample.model_validate(tomllib.loads((_FOLDER / f"{name}.toml").read_text("utf-8")))
        for name in ("reviews", "contract", "decision", "standard")
    }


def import_sample(store: Store, sample: Sample) -> ImportReport:
    """Its model becomes one of the workspace's, where it can be changed or deleted."""
    report = import_sources(store, sample.project, "a sample", [sample.records])
    folders = ModelFolders(store.folder)
    if sample.model not in (*BUILT_IN, *folders.names()):
        with writing("the sample's model", folder := folders.folder_for(sample.model)):
            shutil.copytree(
                sample.model_source, folder, copy_function=shutil.copyfile, dirs_exist_ok=True
            )
    store.save_setting(usual_model_setting(report.project.id), sample.model)
    return report


def with_contract_labels(source: Source) -> Source:
    """Its documents bring the built-in model's labels into their project."""
    scheme = _contract_labels()
    return lambda remarks: (replace(record, scheme=scheme) for record in source(remarks))


def _contract_labels() -> tuple[LabelSpec, ...]:
    card = read_card(Path(BUILT_IN["contracts"]))
    assert card
    meanings = tomllib.loads((_FOLDER / "clauses.toml").read_text("utf-8"))
    return tuple(LabelSpec(label.name, None, meanings[label.name]) for label in card.labels)
