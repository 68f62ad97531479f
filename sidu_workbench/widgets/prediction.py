"""Choose a model, and show what it predicts."""

import json
from html import escape

import streamlit as st

from sidu_core.explanation import Prediction
from sidu_core.models.sources import BUILT_IN
from sidu_workbench.jobs.requests import ModelChoice
from sidu_workbench.widgets import view, worker_status
from sidu_workbench.widgets.notices import count
from sidu_workbench.widgets.reading_form import choose_settings
from sidu_workbench.workspace import app_store

_RECENT_MODELS = 12
_LABELS_SHOWN = 4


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
    return ModelChoice(name=name, device=worker_status.wanted_device(), settings=choose_settings())


def remember_model(name: str) -> None:
    recent = _recent_models()
    if name not in (*BUILT_IN, *recent):
        app_store().save_setting("recent_models", json.dumps([name, *recent][:_RECENT_MODELS]))


def show_prediction(prediction: Prediction, explained: str) -> None:
    predicted = prediction.predicted
    ranked = sorted(
        prediction.probabilities,
        key=lambda label: (label not in predicted, -prediction.probabilities[label]),
    )
    if explained not in ranked[:_LABELS_SHOWN]:
        ranked.insert(_LABELS_SHOWN - 1, ranked.pop(ranked.index(explained)))
    bars = "".join(_bar(prediction, label, label in predicted) for label in ranked[:_LABELS_SHOWN])
    more = ""
    if hidden := len(ranked[_LABELS_SHOWN:]):
        also = len({*predicted} & {*ranked[_LABELS_SHOWN:]})
        more = count(hidden, "more label") + (f", {also:,} of them predicted; " if also else "; ")
    lead = "Prediction" if predicted else "No label is predicted"
    note = f"<small>{more}{_what_was_read(prediction)}</small>"
    st.html(f'<div class="sidu-prediction">{lead} {bars}{note}</div>')


def _bar(prediction: Prediction, label: str, is_predicted: bool) -> str:
    probability, threshold = prediction.probabilities[label], prediction.thresholds.get(label)
    tick = "" if threshold is None else f"<s style='left:{threshold:.1%}'></s>"
    hint = "" if threshold is None else f" title='Predicted from {threshold:.0%}'"
    return (
        f'<span class="sidu-probability{" predicted" * is_predicted}"{hint}>{escape(label)} '
        f"<b>{_percent(probability)}</b><i><i style='width:{probability:.1%}'></i>{tick}</i></span>"
    )


def _what_was_read(prediction: Prediction) -> str:
    amount = count(prediction.token_count, "token")
    if prediction.window_count > 1:
        amount += f" in {prediction.window_count:,} windows"
    if prediction.precision == "float16":
        amount += ", explained in half precision"
    if not prediction.unread:
        return f"read all {amount}"
    return f"read {amount}; <b>{_whole_percent(prediction.unread_share)} of the text left out</b>"


def _recent_models() -> list[str]:
    return list(json.loads(app_store().setting("recent_models") or "[]"))


def _whole_percent(share: float) -> str:
    return "&lt;1%" if share < 0.005 else "&gt;99%" if share > 0.995 else f"{share:.0%}"


def _percent(probability: float) -> str:
    if probability > 0.999:
        return "&gt;99.9%"
    return "&lt;0.1%" if probability < 0.001 else f"{probability:.1%}"
