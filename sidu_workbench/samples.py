"""The sample documents that a first start offers."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files

from annotations.exchange.importing import ImportReport, import_sources
from annotations.exchange.records import DocumentRecord, Remarks, SpanRecord
from annotations.people import Author
from annotations.schemes import SENTIMENT
from annotations.store import Store
from sidu_core.text.freezing import freeze

_AUTHOR = Author("Sample", is_model=True)


def import_samples(store: Store) -> ImportReport:
    return import_sources(store, "Samples", "samples", [_records])


def _records(_remarks: Remarks) -> Iterator[DocumentRecord]:
    samples = tomllib.loads((files("sidu_workbench") / "samples.toml").read_text("utf-8"))
    for sample in samples["documents"]:
        name, label, text = sample["name"], sample["label"], freeze(sample["text"].strip())
        spans = [
            SpanRecord(start := text.index(quote), start + len(quote), label, _AUTHOR)
            for quote in sample["rationales"]
        ]
        yield DocumentRecord(name, name, text, None, {_AUTHOR: [label]}, spans, SENTIMENT)
