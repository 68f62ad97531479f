"""The jobs behind Compare's panes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from annotations import job_rows
from annotations.results import load_prediction
from sidu_core.explainers.contract import Explainer
from sidu_core.explanation import Prediction
from sidu_workbench.jobs.queue import job_queue
from sidu_workbench.jobs.requests import ModelChoice, PlannedJob, plan_explanation, plan_prediction
from sidu_workbench.widgets.explainer_form import Choice
from sidu_workbench.widgets.notices import duration
from sidu_workbench.workspace import app_store


@dataclass(frozen=True)
class Pane:
    """Without an explainer, it stands for the prediction that the others wait for."""

    job: PlannedJob
    explainer: Explainer[Any] | None = None

    @property
    def state(self) -> str | None:
        status = job_rows.statuses(app_store(), [self.job.key]).get(self.job.key)
        return status.state if status else None

    def for_viewer(self) -> dict[str, object]:
        described: dict[str, object] = {"key": self.job.key, "state": self.state}
        if self.explainer is None:
            return described | {"title": "Prediction"}
        return described | {
            "title": self.explainer.title,
            "method": self.explainer.name,
            "summary": self.explainer.summary,
            "caveat": self.explainer.caveat,
            "signed": self.explainer.signed,
            "estimate": duration(self.job.estimate_seconds),
        }


def request_prediction(text_hash: str, model: ModelChoice) -> tuple[Prediction | None, Pane]:
    pane = Pane(plan_prediction(text_hash, model))
    if pane.state is None:
        job_queue(app_store()).submit(pane.job)
    return load_prediction(app_store(), pane.job.key), pane


def plan_panes(
    text_hash: str,
    model: ModelChoice,
    prediction: Prediction,
    label: str,
    choices: Sequence[Choice],
) -> list[Pane]:
    return [
        Pane(
            plan_explanation(text_hash, model, prediction, c.explainer, c.options, label, c.seed),
            c.explainer,
        )
        for c in choices
    ]


def explain_button(panes: Sequence[Pane]) -> None:
    missing = [
        pane
        for pane in panes
        if pane.explainer and pane.state in (None, job_rows.FAILED, job_rows.CANCELLED)
    ]
    seconds = sum(pane.job.estimate_seconds for pane in missing)
    st.button(
        f"Explain (about {duration(seconds)})" if missing else "Explain",
        key="explain",
        type="primary",
        width="stretch",
        disabled=not missing,
        on_click=start,
        args=(missing,),
    )


def start(panes: Sequence[Pane], only_key: str | None = None) -> None:
    for pane in sorted(panes, key=lambda pane: pane.job.estimate_seconds):
        if only_key in (None, pane.job.key):
            job_queue(app_store()).submit(pane.job)
