"""The viewer's requests for jobs, heatmaps and metrics."""

import math
from dataclasses import asdict

import numpy as np
from pydantic import BaseModel, Field

from annotations import job_rows
from annotations.people import Author, record_heatmap_view
from annotations.store import Store
from sidu_core import metrics
from sidu_core.explanation import Unit
from sidu_core.text.ranges import Ranges
from sidu_workbench.comparison import Heatmap, load_heatmap, rationale_ranges
from sidu_workbench.web.annotation_calls import AboutDocument

MAX_K = 100
MAX_W = 10_000


class JobsCall(BaseModel):
    keys: list[str] = Field(max_length=50)


class HeatmapCall(AboutDocument):
    key: str
    unit: Unit


class MetricsCall(AboutDocument, JobsCall):
    unit: Unit
    label: int | None
    authors: list[Author]
    k: int = Field(ge=1, le=MAX_K)
    w: int = Field(ge=0, le=MAX_W)
    scaling: metrics.Scaling


def jobs(store: Store, _me: Author, call: JobsCall) -> object:
    return {
        "workerReady": bool(job_rows.live_devices(store)),
        "jobs": {
            key: asdict(status) for key, status in job_rows.statuses(store, call.keys).items()
        },
    }


def cancel(store: Store, me: Author, call: JobsCall) -> object:
    for key in call.keys:
        job_rows.cancel(store, key)
    return jobs(store, me, call)


def heatmap(store: Store, me: Author, call: HeatmapCall) -> object:
    text_hash = call.text_hash(store)
    found = load_heatmap(store, call.key, text_hash, call.unit)
    record_heatmap_view(store, me, text_hash)
    peak = float(np.nanmax(np.abs(found.scores)))
    shares = np.round(found.scores / (peak or 1), 6)
    return {
        "ranges": found.units.ravel().tolist() if call.unit == "token" else None,
        "shares": [None if math.isnan(share) else share for share in shares.tolist()],
        "peak": peak,
        "seconds": found.explanation.seconds,
        "bySentence": found.explanation.options.get("unit") == "sentence",
        "warnings": found.explanation.warnings,
        "details": _details(found),
    }


def measure(store: Store, me: Author, call: MetricsCall) -> object:
    text_hash = call.text_hash(store)
    gold = rationale_ranges(store, call.document, call.label, [me, *call.authors])
    return {
        key: _measures(load_heatmap(store, key, text_hash, call.unit), gold, call)
        for key in call.keys
    }


def _measures(found: Heatmap, gold: Ranges, call: MetricsCall) -> object:
    result = metrics.agreement(
        found.units, found.scores, gold, k=call.k, w=call.w, scaling=call.scaling
    )
    if call.label is None:
        result = metrics.Undefined("The explained label is not matched to one of this project's.")
    return asdict(result) | {
        "significance": metrics.SIGNIFICANCE,
        "hits": _top_hits(found, gold, call.k, call.w),
    }


def _top_hits(found: Heatmap, gold: Ranges, k: int, w: int) -> list[object]:
    if np.nanmax(found.scores) == np.nanmin(found.scores):
        return []
    inside, close = (metrics.near(found.units, gold, reach) for reach in (0, w))
    return [
        {
            "start": int(found.units[index, 0]),
            "end": int(found.units[index, 1]),
            "match": "inside" if inside[index] else "near" if close[index] else "far",
        }
        for index in metrics.top_k(found.scores, k)
    ]


def _details(found: Heatmap) -> dict[str, str]:
    """How the explanation was made, for the pane's fine print."""
    explanation = found.explanation
    prediction = explanation.prediction
    options = {
        name: "all" if value is None else value for name, value in explanation.options.items()
    }
    return {
        "Options": ", ".join(f"{name} = {value}" for name, value in options.items()),
        **{
            name.replace("_", " ").capitalize(): f"{value:.3g}"
            for name, value in explanation.diagnostics.items()
        },
        "Reading": f"{prediction.reading}, {prediction.pooling} pooling",
        "Not read": f"{int(np.isnan(found.scores).sum()):,} of {len(found.scores):,}",
        "Seed": str(explanation.seed),
        "Device": f"{prediction.device}, {prediction.precision}",
        "Weights": prediction.weights[:12],
    }
