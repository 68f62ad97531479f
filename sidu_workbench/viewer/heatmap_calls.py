"""The viewer's requests for jobs, heatmaps and metrics."""

from dataclasses import asdict

import numpy as np
from pydantic import Field

from annotations.projects.documents import get_text
from annotations.projects.people import Author, record_heatmap_view
from annotations.projects.rights import Right, User
from annotations.runs import job_rows, worker_rows
from annotations.runs.results import load_prediction, load_preview
from annotations.spans.access import Access
from annotations.spans.gold import marking_people
from annotations.spans.layers import LayerState, read_layers
from annotations.store import Store
from sidu_core.explanation import Unit
from sidu_core.metrics import plausibility
from sidu_core.metrics.annotator_agreement import ceiling
from sidu_core.metrics.plausibility import MAX_K, MAX_W
from sidu_core.text.ranges import Ranges, as_ranges
from sidu_core.text.segments import words
from sidu_workbench.phrases import assignments, how_read
from sidu_workbench.viewer.annotation_calls import AboutDocument
from sidu_workbench.viewer.arrays import as_floats, as_integers
from sidu_workbench.viewer.heatmaps import Heatmap, load_heatmap, rationale_ranges


class AboutModelOutput(AboutDocument):
    def access(self, store: Store, user: User) -> Access:
        access = super().access(store, user)
        access.require_sight()
        return access


class JobsCall(AboutModelOutput):
    keys: list[str] = Field(max_length=50)


class HeatmapCall(AboutModelOutput):
    key: str
    unit: Unit
    preview: bool = False


class MetricsCall(JobsCall):
    unit: Unit
    labels: list[int]  # the project's, for the explained one
    prediction: str | None = None  # the key of one that left text out
    authors: list[Author]
    k: int = Field(ge=1, le=MAX_K)
    w: int = Field(ge=0, le=MAX_W)
    scaling: plausibility.Scaling


def state_for_viewer(state: str | None) -> str | None:
    """A pane follows a paused job just as it does a running one, and shows its message."""
    return job_rows.RUNNING if state == job_rows.PAUSED else state


def jobs(store: Store, user: User, call: JobsCall) -> object:
    keys = job_rows.keys_about(store, call.access(store, user).text_hash, call.keys)
    return {
        "workerReady": bool(worker_rows.live_devices(store)),
        "jobs": {
            key: asdict(status) | {"state": state_for_viewer(status.state)}
            for key, status in job_rows.statuses(store, keys).items()
        },
    }


def cancel(store: Store, user: User, call: JobsCall) -> object:
    access = call.access(store, user)
    user.require(Right.EXPLAIN, access.project_id)
    for key in job_rows.keys_about(store, access.text_hash, call.keys):
        job_rows.cancel(store, key)
    return jobs(store, user, call)


def heatmap(store: Store, user: User, call: HeatmapCall) -> object:
    text_hash = call.access(store, user).text_hash
    if not call.preview:
        found = load_heatmap(store, call.key, text_hash, call.unit)
    elif unfinished := load_preview(store, call.key, text_hash):
        found = Heatmap(unfinished, *unfinished.view(call.unit))
    else:
        return None  # the job has just ended
    record_heatmap_view(store, user.author, text_hash)
    peak = float(np.nanmax(np.abs(found.scores)))
    return {
        "ranges": as_integers(found.units) if call.unit == "token" else None,
        "shares": as_floats(found.scores / (peak or 1)),
        "peak": peak,
        "seconds": found.explanation.seconds,
        "bySentence": found.explanation.options.get("unit") == "sentence",
        "warnings": found.explanation.warnings,
        "details": _details(found),
    }


def measure(store: Store, user: User, call: MetricsCall) -> object:
    access = call.access(store, user)
    text_hash, layers = access.text_hash, access.visible(read_layers(store, call.document))
    gold = rationale_ranges(layers, call.labels, call.authors)
    return {
        "panes": {
            key: _measures(load_heatmap(store, key, text_hash, call.unit), gold, call)
            for key in call.keys
        },
        "leftOut": _left_out(store, call.prediction, text_hash, gold) if call.prediction else None,
        "people": _ceiling(store, text_hash, layers, call),
    }


def _ceiling(store: Store, text_hash: str, layers: list[LayerState], call: MetricsCall) -> object:
    people = marking_people(layers)
    if len(people) < 2:
        return None
    marks = [rationale_ranges(people, call.labels, [layer.author]) for layer in people]
    found = ceiling(words(get_text(store, text_hash)), marks, call.w)
    return found | {"annotators": len(people)} if found else None


def _left_out(store: Store, key: str, text_hash: str, gold: Ranges) -> object:
    prediction = load_prediction(store, key)
    if prediction is None or not job_rows.keys_about(store, text_hash, [key]):
        return None
    units = words(get_text(store, text_hash))
    evidence = plausibility.unread_evidence(units, as_ranges(prediction.unread), gold)
    is_known = not isinstance(evidence, plausibility.Undefined)
    return {"words": prediction.unread_share, "evidence": evidence if is_known else None}


def _measures(found: Heatmap, gold: Ranges, call: MetricsCall) -> object:
    result = plausibility.agreement(
        found.units, found.scores, gold, k=call.k, w=call.w, scaling=call.scaling
    )
    if not call.labels:
        result = plausibility.Undefined(
            "The explained label is not matched to one of this project's."
        )
    return asdict(result) | {
        "significance": plausibility.SIGNIFICANCE,
        "hits": _top_hits(found, gold, call.k, call.w),
    }


def _top_hits(found: Heatmap, gold: Ranges, k: int, w: int) -> list[object]:
    if np.nanmax(found.scores) == np.nanmin(found.scores):
        return []
    inside, close = (plausibility.near(found.units, gold, reach) for reach in (0, w))
    return [
        {
            "start": int(found.units[index, 0]),
            "end": int(found.units[index, 1]),
            "match": "inside" if inside[index] else "near" if close[index] else "far",
        }
        for index in plausibility.top_k(found.scores, k)
    ]


def _details(found: Heatmap) -> dict[str, str]:
    """How the explanation was made, for the pane's fine print."""
    explanation = found.explanation
    prediction = explanation.prediction
    is_half = prediction.precision == "float16"
    checked = f" (a check moved log-odds by {prediction.half_error:.1g})" if is_half else ""
    return {
        "Options": ", ".join(assignments(explanation.options)) or "none",
        **{
            name.replace("_", " ").capitalize(): f"{value:.3g}"
            for name, value in explanation.diagnostics.items()
        },
        "Reading": how_read(prediction),
        "Not read": f"{prediction.unread_share:.1%} of the text",
        "Seed": str(explanation.seed),
        "Device": f"{prediction.device}, {prediction.precision}{checked}",
        "Weights": prediction.weights[:12],
    }
