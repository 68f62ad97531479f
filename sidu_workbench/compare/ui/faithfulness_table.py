"""Comprehensiveness and sufficiency of Compare's heatmaps, on request."""

from collections.abc import Sequence

import streamlit as st

from annotations.projects.documents import DocumentInfo
from annotations.projects.rights import Right
from annotations.runs import job_rows
from annotations.runs.results import load_record
from sidu_core.api import DEFAULT_SEED
from sidu_core.metrics.metric_table import COMPREHENSIVENESS, SUFFICIENCY, titles
from sidu_workbench.compare.ui.panes import Side
from sidu_workbench.inference.plans import plan_faithfulness
from sidu_workbench.jobs.planned_job import PlannedJob
from sidu_workbench.phrases import duration
from sidu_workbench.result_tables import Cell, Figure, Table
from sidu_workbench.ui import job_watch, user
from sidu_workbench.ui.table_display import show_table
from sidu_workbench.workspace.location import app_store

_METRICS = (COMPREHENSIVENESS, SUFFICIENCY)
_MEANING = (
    "How far the label's probability falls without the top words (comprehensiveness, higher is "
    "better) and with only them (sufficiency, lower is better), averaged over the top 1, 5, 10, 20 "
    "and 50%."
)
_NOT_PREDICTED = (
    "The model does not predict this label, so its probability has little room to fall."
)


def show_faithfulness(document: DocumentInfo, sides: Sequence[Side]) -> None:
    jobs = {title: job for side in sides for title, job in _plan(document, side).items()}
    if not jobs:
        return
    with st.container(key="faithfulness", width=720):
        missing = job_watch.unasked(list(jobs.values()))
        if missing and user.may(Right.EXPLAIN, document.project_id):
            seconds = sum(job.estimate_seconds for job in missing)
            st.button(
                f"Does the model rely on these words? (about {duration(seconds)})",
                key="test-faithfulness",
                help=_MEANING,
                on_click=job_watch.submit,
                args=(document.project_id, missing),
            )
        job_watch.watch(
            document.project_id, list(jobs.values()), "Running the model without the top words"
        )
        rows: list[list[Cell]] = [
            [title, *(Figure(found[metric.name]) for metric in _METRICS)]
            for title, job in jobs.items()
            if (found := load_record(app_store(), job.key))
        ]
        if rows:
            is_predicted = all(side.label in side.prediction.predicted for side in sides)
            notes = [_MEANING, *([_NOT_PREDICTED] if not is_predicted else [])]
            header = ["Explainer", *titles(_METRICS)]
            show_table(Table("Faithfulness", header, rows, notes))


def _plan(document: DocumentInfo, side: Side) -> dict[str, PlannedJob]:
    """For each finished heatmap, and for a random ranking as the chance level."""
    done = [pane for pane in side.panes if pane.state == job_rows.DONE]
    if not done:
        return {}
    keys: dict[str, str | None] = {pane.title: pane.job.key for pane in done}
    keys[" · ".join(filter(None, ["Random", done[0].model_title]))] = None
    return {
        title: plan_faithfulness(
            document.text_hash, done[0].model, side.prediction, side.label, key, DEFAULT_SEED
        )
        for title, key in keys.items()
    }
