"""Choose the label to explain and its threshold, and match it to the project's labels."""

import json
from collections.abc import Collection
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from annotations.label_mapping import map_labels, save_mapping
from annotations.layers import read_layers
from annotations.people import Author
from annotations.projects import LabelInfo, LabelSpec, ProjectInfo, add_labels
from sidu_core.explanation import Prediction
from sidu_workbench.widgets import view
from sidu_workbench.widgets.document_picker import OpenDocument
from sidu_workbench.widgets.notices import notice
from sidu_workbench.workspace import app_store

_NO_LABEL = 0


def with_saved_thresholds(prediction: Prediction) -> Prediction:
    saved = _saved_thresholds(prediction)
    return replace(
        prediction,
        thresholds={label: saved.get(label, own) for label, own in prediction.thresholds.items()},
    )


def choose_label(opened: OpenDocument, prediction: Prediction, authors: Collection[Author]) -> str:
    """Predicted labels come first, then those with evidence, each by probability."""
    predicted, marked = prediction.predicted, _with_evidence(opened, prediction, authors)
    labels = sorted(
        prediction.probabilities,
        key=lambda name: (
            name not in predicted,
            name not in marked,
            -prediction.probabilities[name],
        ),
    )
    label = view.pick("label", labels, labels[0])
    view.put("label", label)
    titles = {
        name: f"{'✓ ' * (name in predicted)}{'✎ ' * (name in marked)}{name}" for name in labels
    }
    name = f"label-{hash(titles[label])}"  # a box that stays would keep its old title
    st.selectbox(
        "Label (✓ predicted, ✎ marked)",
        help="The label to explain. ✓: the model predicts it. ✎: it has evidence in this document.",
        format_func=titles.__getitem__,
        **view.bound_select(name, labels, label, partial(view.put, "label")),
    )
    if prediction.multi_label:
        st.number_input(
            "Its threshold",
            0.0,
            1.0,
            step=0.05,
            format="%g",
            help="The label is predicted from this probability upward. The workspace keeps "
            "the value, for this model and all documents.",
            **view.bound(
                "threshold",
                float(prediction.thresholds[label]),
                partial(_save_threshold, prediction, label),
            ),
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
    group = None if prediction.multi_label else "Class"
    add_labels(
        app_store(), project.id, [LabelSpec(name, group) for name in prediction.probabilities]
    )


def _with_evidence(
    opened: OpenDocument, prediction: Prediction, authors: Collection[Author]
) -> set[str]:
    store = app_store()
    layers = read_layers(store, opened.document.id)
    marked = {span.label_id for layer in layers if layer.author in authors for span in layer.spans}
    mapping = map_labels(store, opened.project, prediction.model, list(prediction.probabilities))
    return {name for name, match in mapping.items() if match and match.id in marked}


def _saved_thresholds(prediction: Prediction) -> dict[str, float]:
    return dict(json.loads(app_store().setting(f"thresholds {prediction.weights}") or "{}"))


def _save_threshold(prediction: Prediction, label: str, threshold: float) -> None:
    thresholds = _saved_thresholds(prediction) | {label: round(threshold, 6)}
    app_store().save_setting(f"thresholds {prediction.weights}", json.dumps(thresholds))
