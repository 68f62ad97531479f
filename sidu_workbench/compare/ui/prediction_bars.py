"""Show what a model predicts."""

from html import escape

import streamlit as st

from sidu_core.explanation import Prediction
from sidu_workbench.inference.confidence import figure
from sidu_workbench.phrases import count
from sidu_workbench.workspace.location import app_model_folders

_LABELS_SHOWN = 3


def show_prediction(prediction: Prediction, explained: str, title: str = "") -> None:
    predicted, is_free = prediction.predicted, prediction.multi_label
    ranked = sorted(
        prediction.probabilities,
        key=lambda label: (label not in predicted, -prediction.probabilities[label]),
    )
    # Of many labels, only the explained one and the predicted class fit beside the title.
    if len(ranked) > _LABELS_SHOWN:
        ranked = [x for x in ranked if x == explained or (x in predicted and not is_free)]
    bars = "".join(_bar(prediction, label, label in predicted) for label in ranked)
    more = ""
    if hidden := len(prediction.probabilities) - len(ranked):
        also = len({*predicted} - {*ranked})
        more = count(hidden, "more label") + (f", {also:,} of them predicted; " if also else "; ")
    lead = escape(title) or "Prediction"
    if not predicted:
        lead = f"{lead} predicts no label" if title else "No label is predicted"
    note = f"<small>{more}{_what_was_read(prediction)}</small>"
    st.html(f'<div class="sidu-prediction"><span>{lead}</span> {bars}{note}</div>')


def _bar(prediction: Prediction, label: str, is_predicted: bool) -> str:
    probability, threshold = prediction.probabilities[label], prediction.thresholds.get(label)
    tick = "" if threshold is None else f"<s style='left:{threshold:.1%}'></s>"
    hint = "" if threshold is None else f" title='Predicted from {threshold:.0%}'"
    predicted = " predicted" if is_predicted else ""
    return (
        f'<span class="sidu-probability{predicted}"{hint}>{escape(label)} '
        f"<b>{escape(figure(app_model_folders().card(prediction.model), label, probability))}</b>"
        f"<i><i style='width:{probability:.1%}'></i>{tick}</i></span>"
    )


def _what_was_read(prediction: Prediction) -> str:
    amount = count(prediction.token_count, "token")
    if prediction.window_count > 1:
        amount += (
            f" in {prediction.window_count:,} {'sentences' if prediction.strongest else 'windows'}"
        )
    if prediction.precision == "float16":
        amount += ", explained in half precision"
    if not prediction.unread:
        return f"read all {amount}"
    return f"read {amount}; <b>{_whole_percent(prediction.unread_share)} of the text left out</b>"


def _whole_percent(share: float) -> str:
    return "&lt;1%" if share < 0.005 else "&gt;99%" if share > 0.995 else f"{share:.0%}"
