"""Choose a model, show what it predicts, and match its labels to the project's."""

import json
from functools import partial
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from annotations.label_mapping import map_labels, save_mapping
from annotations.projects import LabelInfo, LabelSpec, ProjectInfo, add_labels
from sidu_core.explanation import Prediction
from sidu_core.models.sources import BUILT_IN
from sidu_workbench.jobs.requests import ModelChoice
from sidu_workbench.widgets import view, worker_status
from sidu_workbench.widgets.notices import count, notice
from sidu_workbench.workspace import app_store

_RECENT_MODELS = 12
_LABELS_SHOWN = 4
_NO_LABEL = 0


def choose_model() -> ModelChoice:
    name = view.get("model").strip() or next(iter(BUILT_IN))
    view.put("model", name)
    known = list(dict.fromkeys([*BUILT_IN, *_recent_models(), name]))
    st.selectbox(
        "Model",
        accept_new_options=True,
        help="Choose one, or type the Hugging Face name or the folder of a sequence classifier.",
        **view.bound_select("model", known, name),
    )
    return ModelChoice(name=name, device=worker_status.wanted_device())


def remember_model(name: str) -> None:
    recent = _recent_models()
    if name not in (*BUILT_IN, *recent):
        app_store().save_setting("recent_models", json.dumps([name, *recent][:_RECENT_MODELS]))


def show_prediction(prediction: Prediction) -> None:
    ranked = sorted(prediction.probabilities.items(), key=lambda item: -item[1])
    shown = ranked[: max(_LABELS_SHOWN, len(prediction.predicted))]
    bars = "".join(
        f'<span class="sidu-probability{" predicted" if label in prediction.predicted else ""}">'
        f"{escape(label)} <b>{_percent(p)}</b><i><i style='width:{p:.1%}'></i></i></span>"
        for label, p in shown
    )
    how = count(prediction.token_count, "token") + (
        f" in {prediction.window_count:,} windows" if prediction.window_count > 1 else ""
    )
    more = f"{count(len(ranked) - len(shown), 'more label')}; " if len(ranked) > len(shown) else ""
    lead = "Prediction" if prediction.predicted else "No label is predicted"
    st.html(f'<div class="sidu-prediction">{lead} {bars}<small>{more}read all {how}</small></div>')


def choose_label(prediction: Prediction) -> str:
    label = view.pick("label", list(prediction.probabilities), prediction.most_likely)
    view.put("label", label)
    st.selectbox(
        "Label to explain", **view.bound_select("label", list(prediction.probabilities), label)
    )
    return label


def match_label(
    project: ProjectInfo, prediction: Prediction, label: str, aside: DeltaGenerator
) -> LabelInfo | None:
    """The project's label for the explained one: asked for here, or open to change `aside`."""
    if not project.labels:
        notice("info", "This project has no labels yet, so no rationale can be marked.")
        st.button("Use the model's labels", on_click=_adopt_labels, args=(project, prediction))
        return None
    mapping = map_labels(app_store(), project, prediction.model, list(prediction.probabilities))
    if label not in mapping:
        notice("info", f"Which of this project's labels does the model's {label} stand for?")
    names = {item.id: item.name for item in project.labels} | {_NO_LABEL: "(none of them)"}
    match = mapping.get(label)
    current = match.id if match else _NO_LABEL if label in mapping else None
    (aside if label in mapping else st.container(width=320)).selectbox(
        "Matching project label",
        format_func=names.__getitem__,
        help="Rationales of this label are what the heatmaps are measured against.",
        **view.bound_select(
            "match", list(names), current, partial(_save_match, project, prediction, label)
        ),
    )
    return match


def _save_match(
    project: ProjectInfo, prediction: Prediction, label: str, choice: int | None
) -> None:
    save_mapping(app_store(), project.id, prediction.model, label, choice or None)


def _adopt_labels(project: ProjectInfo, prediction: Prediction) -> None:
    group = "Class" if prediction.pooling == "mean" else None
    add_labels(
        app_store(), project.id, [LabelSpec(name, group) for name in prediction.probabilities]
    )


def _recent_models() -> list[str]:
    return list(json.loads(app_store().setting("recent_models") or "[]"))


def _percent(probability: float) -> str:
    if probability > 0.999:
        return "&gt;99.9%"
    return "&lt;0.1%" if probability < 0.001 else f"{probability:.1%}"
