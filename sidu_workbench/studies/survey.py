"""Analyse a project's evidence as the standards paper does. Only a tokenizer runs."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from annotations.projects.documents import get_text
from annotations.projects.projects import ProjectInfo
from annotations.spans.gold import GoldChoice, GoldScan, Scope
from annotations.store import Store
from sidu_core.errors import SiduError
from sidu_core.models.card import Record
from sidu_core.models.progress import Report
from sidu_core.models.settings import Settings
from sidu_core.text.ranges import touched
from sidu_core.text.segments import words

if TYPE_CHECKING:
    from sidu_core.models.model import Model

POSITION_BINS = 20
READINGS = {
    "first": Settings(reading="first"),
    "last": Settings(reading="last"),
    "random": Settings(reading="random"),
    "first-last": Settings(reading="first-last"),
    "truncate": Settings(reading="truncate"),
    "first, one paragraph": Settings(reading="first", paragraphs=1),
    "last, one paragraph": Settings(reading="last", paragraphs=1),
    "random, one paragraph": Settings(reading="random", paragraphs=1),
    "truncate at 16,384 tokens": Settings(reading="truncate", max_tokens=16_384),
}
_QUARTILES = (0, 0.25, 0.5, 0.75, 1)


class LabelSurvey(Record):
    name: str
    documents: int  # to which it applies
    without_evidence: int  # of those
    pairs: int  # documents with evidence for it
    spans: int
    mean_length: float | None  # in characters
    length_quartiles: tuple[float, ...]
    position_quartiles: tuple[float, ...]  # of each span's middle, as a share of its document
    positions: tuple[int, ...]  # spans in each of `POSITION_BINS`


class ReadingSurvey(Record):
    """Means over documents, and over pairs."""

    text_missed: float
    evidence_missed: float | None
    pairs_lost: int  # whose evidence is all unread


class Survey(Record):
    revision: int
    documents: int
    authors: tuple[str, ...]
    notes: tuple[str, ...]
    labels: tuple[LabelSurvey, ...]
    window: int
    over_window: int
    token_percentiles: tuple[float, ...]  # from the shortest document to the longest
    readings: dict[str, ReadingSurvey]


@dataclass
class _LabelTally:
    documents: int = 0
    without_evidence: int = 0
    pairs: int = 0
    lengths: list[int] = field(default_factory=list)
    positions: list[float] = field(default_factory=list)

    def result(self, name: str) -> LabelSurvey:
        lengths, positions = (
            np.quantile(values, _QUARTILES).tolist() if values else ()
            for values in (self.lengths, self.positions)
        )
        return LabelSurvey(
            name=name,
            documents=self.documents,
            without_evidence=self.without_evidence,
            pairs=self.pairs,
            spans=len(self.lengths),
            mean_length=float(np.mean(self.lengths)) if self.lengths else None,
            length_quartiles=lengths,
            position_quartiles=positions,
            positions=np.histogram(self.positions, POSITION_BINS, (0, 1))[0].tolist(),
        )


def survey(
    store: Store,
    project: ProjectInfo,
    scope: Scope,
    whose: GoldChoice,
    model: Model,
    report: Report,
) -> Survey:
    from sidu_core.models.coverage import unread_words

    scan = GoldScan(store, project, scope, whose)
    labels: dict[int, _LabelTally] = defaultdict(_LabelTally)
    text_missed, evidence_missed, lost = np.zeros((3, len(READINGS)))
    lengths, unreadable, pairs = [], [], 0
    for done, (document, gold) in enumerate(scan):
        report(done / scan.size)
        text = get_text(store, document.text_hash)
        for label in gold.labels:
            labels[label].documents += 1
            labels[label].without_evidence += label not in gold.spans
        for label, spans in gold.spans.items():
            labels[label].pairs += 1
            labels[label].lengths += [end - start for start, end in spans]
            labels[label].positions += [(start + end) / 2 / len(text) for start, end in spans]
        try:
            token_count, unread = unread_words(model, text, list(READINGS.values()))
        except SiduError:
            unreadable.append(document.name)
            continue
        lengths.append(token_count)
        text_missed += unread.mean(axis=1)
        for label in gold.spans:
            if (marked := touched(words(text), gold.ranges([label]))).any():
                evidence_missed += unread[:, marked].mean(axis=1)
                lost += unread[:, marked].all(axis=1)
                pairs += 1
    if not lengths:
        raise SiduError("there is no document here that this model can read")
    notes = [f"Documents in which the tokenizer finds nothing: {len(unreadable):,}."]
    return Survey(
        revision=scan.revision,
        documents=scan.size,
        authors=tuple(map(str, sorted(scan.authors))),
        notes=(*scan.notes, *(notes if unreadable else [])),
        labels=tuple(labels[label.id].result(label.name) for label in project.labels),
        window=model.network.capacity,
        over_window=sum(length > model.network.capacity for length in lengths),
        token_percentiles=np.percentile(lengths, np.arange(101), method="nearest").tolist(),
        readings={
            name: ReadingSurvey(
                text_missed=text_missed[index] / len(lengths),
                evidence_missed=evidence_missed[index] / pairs if pairs else None,
                pairs_lost=int(lost[index]),
            )
            for index, name in enumerate(READINGS)
        },
    )
