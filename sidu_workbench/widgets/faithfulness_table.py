"""Comprehensiveness and sufficiency of Compare's heatmaps, on request."""

from collections.abc import Sequence

import streamlit as st

from annotations import job_rows
from annotations.documents import DocumentInfo
from annotations.results import load_record
from annotations.team.rights import Right
from sidu_core.api import DEFAULT_SEED
from sidu_core.explanation import Prediction
from sidu_workbench.amounts import duration
from sidu_workbench.jobs.requests import ModelChoice, plan_faithfulness
from sidu_workbench.studies.exports import Cell, Figure, Table
from sidu_workbench.widgets import job_watch, user
from sidu_workbench.widgets.panes import Pane
from sidu_workbench.widgets.studies.table import show_table
from sidu_workbench.workspace import app_store

_MEANING = (
    "How far the label's probability falls without the top words (comprehensiveness, higher is "
    "better) and with only them (sufficiency, lower is better), averaged over the top 1, 5, 10, 20 "
    "and 50%."
)
_NOT_PREDICTED = (
    "The model does not predict this label, so its probability has little room to fall."
)


def show_faithfulness(
    document: DocumentInfo,
    model: ModelChoice,
    prediction: Prediction,
    label: str,
    panes: Sequence[Pane],
) -> None:
    keys: dict[str, str | None] = {
        pane.explainer.title: pane.job.key
        for pane in panes
        if pane.explainer and pane.state == job_rows.DONE
    }
    if not keys:
        return
    jobs = {
        title: plan_faithfulness(document.text_hash, model, prediction, label, key, DEFAULT_SEED)
        for title, key in (keys | {"Random": None}).items()
    }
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
            [title, Figure(found["comprehensiveness"]), Figure(found["sufficiency"])]
            for title, job in jobs.items()
            if (found := load_record(app_store(), job.key))
        ]
        if rows:
            notes = [_MEANING, *[_NOT_PREDICTED] * (label not in prediction.predicted)]
            header = ["Explainer", "Comprehensiveness", "Sufficiency"]
            show_table(Table("Faithfulness", header, rows, notes))
