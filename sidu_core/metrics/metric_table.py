"""The table of metrics: what each is called, what it means, and where a study shows it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from sidu_core.metrics import complexity, eraser
from sidu_core.metrics.plausibility import top_k
from sidu_core.text.ranges import Flags, Floats, Ranges

# A study shows each family in a table of its own.
Family: TypeAlias = Literal["ata", "precision", "eraser", "faithfulness", "complexity"]


@dataclass(frozen=True)
class MarkedHeatmap:
    """A heatmap beside the rationales, as a metric's function is given it."""

    units: Ranges
    scores: Floats
    rationales: Ranges
    gold: Flags  # the units that a rationale touches
    top_count: int  # how many units count as the heatmap's choice

    @cached_property
    def top(self) -> Flags:
        chosen = np.zeros(len(self.scores), dtype=bool)
        chosen[top_k(self.scores, self.top_count)] = True
        return chosen


@dataclass(frozen=True, kw_only=True)
class Metric:
    """One figure about a heatmap. With a `measure` and a `family`, studies need nothing more."""

    name: str  # its key in stored studies and in JSON, which must never change
    title: str
    meaning: str = ""  # a sentence for a tooltip
    family: Family | None = None
    digits: int = 3
    # None where it needs more than the heatmap: shifted maps, the model, or another metric.
    measure: Callable[[MarkedHeatmap], float] | None = None
    is_by_word: bool = False  # even in a study that scores tokens
    is_exported: bool = True  # by `sidu study --json`, and in the CSV of every pair


ATA_REL = Metric(
    name="ata_rel",
    title="ATA rel",
    meaning="The mean scaled score inside the evidence. Higher is better.",
    family="ata",
)
ATA_IRR = Metric(
    name="ata_irr",
    title="ATA irr",
    meaning="The mean scaled score outside the evidence. Lower is better.",
    family="ata",
)
ATA_GAP = Metric(name="ata_gap", title="Rel − irr", family="ata", is_exported=False)
ATA_CHANCE = Metric(name="ata_chance", title="ATA by chance")
AVERAGE_PRECISION = Metric(
    name="average_precision",
    title="Average precision",
    meaning="How well the ranking puts the evidence first, from 0 to 1.",
    family="precision",
)
PRECISION_CHANCE = Metric(name="average_precision_chance", title="Chance", family="precision")
ABOVE_CHANCE = Metric(
    name="above_chance", title="Above chance", family="precision", is_exported=False
)
PRECISION_WHERE_TESTED = Metric(
    name="precision_where_tested",
    title="Average precision where faithfulness was tested",
    is_exported=False,
)
AUPRC = Metric(
    name="auprc",
    title="AUPRC",
    meaning="The area under the precision-recall curve.",
    family="eraser",
    measure=lambda heatmap: eraser.auprc(heatmap.scores, heatmap.gold),
)
TOKEN_F1 = Metric(
    name="token_f1",
    title="Token F1",
    meaning="The overlap between the top words and the evidence's words.",
    family="eraser",
    measure=lambda heatmap: eraser.token_f1(heatmap.top, heatmap.gold),
    is_by_word=True,
)
IOU_F1 = Metric(
    name="iou_f1",
    title="IOU F1",
    meaning="The overlap between stretches of top words and whole spans of evidence.",
    family="eraser",
    measure=lambda heatmap: eraser.iou_f1(heatmap.units, heatmap.top, heatmap.rationales),
    is_by_word=True,
)
COMPREHENSIVENESS = Metric(
    name="comprehensiveness",
    title="Comprehensiveness",
    meaning="How far the probability falls without the top words.",
    family="faithfulness",
)
ABOVE_RANDOM = Metric(
    name="above_random", title="Above random", family="faithfulness", is_exported=False
)
SUFFICIENCY = Metric(
    name="sufficiency",
    title="Sufficiency",
    meaning="How far the probability falls with only the top words.",
    family="faithfulness",
)
ENTROPY = Metric(
    name="entropy",
    title="Entropy",
    meaning="How evenly the scores are spread, from 0 to 1.",
    family="complexity",
    measure=lambda heatmap: complexity.entropy(heatmap.scores),
    is_by_word=True,
)
GINI = Metric(
    name="gini",
    title="Gini",
    meaning="How unevenly the scores are spread, from 0 to 1.",
    family="complexity",
    measure=lambda heatmap: complexity.gini(heatmap.scores),
    is_by_word=True,
)
FRAGMENTS = Metric(
    name="fragments",
    title="Fragments",
    family="complexity",
    digits=1,
    measure=lambda heatmap: len(eraser.fragments(heatmap.top)),
    is_by_word=True,
)
SECONDS = Metric(name="seconds", title="Seconds", digits=1)

METRICS = (
    *(ATA_REL, ATA_IRR, ATA_GAP, ATA_CHANCE),
    *(AVERAGE_PRECISION, PRECISION_CHANCE, ABOVE_CHANCE, PRECISION_WHERE_TESTED),
    *(AUPRC, TOKEN_F1, IOU_F1),
    *(COMPREHENSIVENESS, ABOVE_RANDOM, SUFFICIENCY),
    *(ENTROPY, GINI, FRAGMENTS),
    SECONDS,
)


def top_k_metrics(ks: Iterable[int]) -> list[Metric]:
    """For each k: does one of the top k units lie in the evidence, and does one lie near it?"""
    return [
        Metric(name=f"{name}{k}", title=f"{title}-{k}")
        for k in ks
        for name, title in (("top", "Top"), ("prox_top", "Prox top"))
    ]


TOP_1, PROX_TOP_1 = top_k_metrics([1])
WITH_A_CEILING = (AVERAGE_PRECISION, TOKEN_F1, TOP_1, PROX_TOP_1)  # people's marks get these too
COMPARED = (AVERAGE_PRECISION, COMPREHENSIVENESS)  # explainers are tested against each other


def metrics_of(family: Family) -> list[Metric]:
    return [metric for metric in METRICS if metric.family == family]


def titles(metrics: Iterable[Metric]) -> list[str]:
    return [metric.title for metric in metrics]


def exported_names() -> list[str]:
    return [metric.name for metric in METRICS if metric.is_exported]


def measure_all(heatmap: MarkedHeatmap, *, by_word: bool) -> dict[str, float]:
    """The values of the metrics that are always by word, or else of those that follow the unit."""
    return {
        metric.name: metric.measure(heatmap)
        for metric in METRICS
        if metric.measure and metric.is_by_word == by_word
    }
