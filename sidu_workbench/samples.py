"""The sample documents that a first start offers."""

import tomllib
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from annotations.exchange.importing import ImportReport, import_sources
from annotations.exchange.records import DocumentRecord, Remarks, Source, SpanRecord
from annotations.exchange.sources import text_source
from annotations.people import Author
from annotations.projects import LabelSpec
from annotations.schemes import SENTIMENT
from annotations.store import Store
from sidu_core.models.card import read_card
from sidu_core.models.sources import BUILT_IN
from sidu_core.text.freezing import freeze

_AUTHOR = Author("Sample", is_model=True)


def import_samples(store: Store) -> ImportReport:
    return import_sources(store, "Samples", "samples", [_records])


def with_contract_labels(source: Source) -> Source:
    """Its documents bring the built-in model's labels into their project."""
    card = read_card(Path(BUILT_IN["contracts"]))
    assert card
    scheme = tuple(LabelSpec(label.name) for label in card.labels)
    return lambda remarks: (replace(record, scheme=scheme) for record in source(remarks))


def sample_contract() -> Source:
    text = (files("sidu_workbench") / "sample_contract.txt").read_text("utf-8")
    return text_source("Sample: a software licence", text)


def _records(_remarks: Remarks) -> Iterator[DocumentRecord]:
    samples = tomllib.loads((files("sidu_workbench") / "samples.toml").read_text("utf-8"))
    for sample in samples["documents"]:
        name, label, text = sample["name"], sample["label"], freeze(sample["text"].strip())
        spans = [
            SpanRecord(start := text.index(quote), start + len(quote), label, _AUTHOR)
            for quote in sample["rationales"]
        ]
        yield DocumentRecord(name, name, text, None, {_AUTHOR: [label]}, spans, SENTIMENT)
