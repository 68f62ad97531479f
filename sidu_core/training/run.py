"""The inputs that every way of making a model shares, and the card that each writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from textwrap import shorten
from typing import Any

from sidu_core.models import sources
from sidu_core.models.card import Card, Kind
from sidu_core.text.files import naming
from sidu_core.training.dataset import Dataset, ReadText
from sidu_core.training.saving import Destination
from sidu_core.training.status import Reporter


@dataclass(frozen=True, kw_only=True)
class Run:
    dataset: Dataset
    read_text: ReadText
    base: str
    destination: Destination
    report: Reporter
    device: str = "auto"
    seed: int = 0
    command: str = ""  # that makes the model again

    def card(self, kind: Kind, threshold: float | None, **fields: Any) -> Card:
        dataset = self.dataset
        return Card(
            kind=kind,
            created_at=datetime.now(UTC).replace(microsecond=0),
            base=public_name(self.base),
            multi_label=dataset.multi_label,
            thresholds={} if threshold is None else dict.fromkeys(dataset.label_names, threshold),
            project=dataset.project or None,
            labelled_by=dataset.labelled_by,
            model_labelled=dataset.model_labelled,
            documents=dataset.sizes if dataset.examples else {},
            split=dataset.split,
            command=self.command,
            seconds=round(self.report.seconds, 1),
            **{"labels": dataset.labels, "notes": dataset.notes} | fields,
        )


@contextmanager
def naming_document(text: str) -> Iterator[None]:
    with naming(f"the document that starts {shorten(text[:200], 60, placeholder=' …')!r}"):
        yield


def public_name(source: str) -> str:
    """A model may be passed on, and should not say where folders lie on its maker's machine."""
    return Path(source).resolve().name if sources.is_path(source) else source
