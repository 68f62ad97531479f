"""Load stored heatmaps, and the rationales that they are measured against."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

from annotations.projects.people import Author
from annotations.runs.results import load_explanation
from annotations.spans.layers import LayerState
from annotations.store import Store
from sidu_core.explanation import Explanation, Unit
from sidu_core.text.ranges import Floats, Ranges, as_ranges


@dataclass(frozen=True)
class Heatmap:
    explanation: Explanation
    units: Ranges
    scores: Floats


@lru_cache(maxsize=24)  # explanations never change
def load_heatmap(store: Store, key: str, text_hash: str, unit: Unit) -> Heatmap:
    explanation = load_explanation(store, key, text_hash)
    return Heatmap(explanation, *explanation.view(unit))


def rationale_ranges(
    layers: Iterable[LayerState], label_ids: Collection[int], authors: Collection[Author]
) -> Ranges:
    return as_ranges(
        (span.start, span.end)
        for layer in layers
        if layer.author in authors
        for span in layer.spans
        if span.label_id in label_ids
    )
