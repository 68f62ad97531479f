"""Choose the label to explain and its threshold, and match it to the project's labels."""

import json
from collections.abc import Collection
from functools import partial
from html import escape
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from annotations.projects.label_mapping import save_mapping
from annotations.projects.people import Author
from annotations.projects.projects import LabelSpec, ProjectInfo, add_labels
from annotations.projects.rights import Right
from annotations.spans.layers import LayerState
from sidu_core.explanation import Prediction
from sidu_workbench.inference.label_matching import Matches
from sidu_workbench.inference.thresholds import with_thresholds
from sidu_workbench.ui import user, view
from sidu_workbench.ui.notices import notice
from sidu_workbench.workspace.location import app_model_folders, app_store

_NO_LABEL = 0


def with_saved_thresholds(prediction: Prediction) -> Prediction:
    return with_thresholds(prediction, saved_thresholds(prediction))


def choose_label(
    layers: list[LayerState], prediction: Prediction, matches: Matches, authors: Collection[Author]
) -> str:
    """Predicted labels come first, then those with evidence, each by probability."""
    predicted, marked = prediction.predicted, _with_evidence(layers, matches, authors)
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
        name: f"{'✓ ' if name in predicted else ''}{'✎ ' if name in marked else ''}{name}"
        for name in labels
    }
    name = f"label-{hash(titles[label])}"  # a box that stays would keep its old title
    st.selectbox(
        "Label (✓ predicted, ✎ marked)",
        help="The label to explain. ✓: the model predicts it. ✎: it has evidence in this document.",
        format_func=titles.__getitem__,
        **view.bound_select(name, labels, label, partial(view.put, "label")),
    )
    if prediction.multi_label:
        title = f"Predicted from {prediction.thresholds[label]:.0%}"
        st.popover(title, type="tertiary", key="threshold-form").number_input(
            "Its threshold",
            0.0,
            1.0,
            step=0.05,
            format="%g",
            disabled=not user.may(Right.ADMINISTER),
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
    project: ProjectInfo,
    prediction: Prediction,
    label: str,
    matches: Matches,
    aside: DeltaGenerator,
) -> list[int]:
    """The project's labels for the explained one: asked for here, or open to change `aside`."""
    adopting: dict[str, Any] = {"on_click": _adopt_labels, "args": (project, prediction, matches)}
    adopting["disabled"] = not user.may(Right.MANAGE, project.id)
    if not project.labels:
        notice("info", "This project has no labels yet, so no rationale can be marked.")
        st.button("Use the model's labels", **adopting)
        return []
    ids = [match.id for match in matches.get(label, ())]
    if len(ids) > 1:
        with aside:
            notice("info", f"This topic merges {', '.join(m.name for m in matches[label])}.")
        return ids
    if label not in matches:
        notice("info", f"Which of this project's labels does the model's {label} stand for?")
    names = {item.id: item.name for item in project.labels} | {_NO_LABEL: "(none of them)"}
    current = ids[0] if ids else _NO_LABEL if label in matches else None
    place = (
        aside if label in matches else st.container(horizontal=True, vertical_alignment="bottom")
    )
    place.selectbox(
        "Matching project label",
        format_func=names.__getitem__,
        help="Rationales of this label are what the heatmaps are measured against.",
        disabled=not user.may(Right.REVIEW, project.id),
        width=320,
        **view.bound_select(
            "match", list(names), current, partial(_save_match, project, prediction, label)
        ),
    )
    if label not in matches:
        place.button("Add the model's labels to the project", **adopting)
    return ids


def ask_for_matches(project: ProjectInfo, prediction: Prediction, matches: Matches) -> None:
    """For all of a model's labels that are not matched yet."""
    names = {item.id: item.name for item in project.labels} | {_NO_LABEL: "(none of them)"}
    unmatched = [label for label in prediction.probabilities if not matches.get(label)]
    row = st.container(horizontal=True, vertical_alignment="bottom")
    for label in unmatched:
        with row.container(width=320, gap=None):
            st.html(f"<b>{escape(label)}</b> ({escape(prediction.model)}) stands for")
            st.selectbox(
                "Matching project label",
                format_func=names.__getitem__,
                label_visibility="collapsed",
                width=320,
                **view.bound_select(
                    f"match-{prediction.model}-{label}",
                    list(names),
                    _NO_LABEL if label in matches else None,
                    partial(_save_match, project, prediction, label),
                ),
            )


def _save_match(
    project: ProjectInfo, prediction: Prediction, label: str, choice: int | None
) -> None:
    save_mapping(
        user.store_for(Right.REVIEW, project.id),
        project.id,
        prediction.model,
        label,
        choice or None,
    )


def _adopt_labels(project: ProjectInfo, prediction: Prediction, matches: Matches) -> None:
    made = app_model_folders().made(prediction.model)
    described = {label.name: label.description for label in made.card.labels} if made else {}
    group = None if prediction.multi_label else prediction.model if project.labels else "Class"
    known = {*matches, *(label.name for label in project.labels)}
    new = (name for name in prediction.probabilities if name not in known)
    specs = [LabelSpec(name, group, " ".join(described.get(name, "").split())) for name in new]
    add_labels(user.store_for(Right.MANAGE, project.id), project.id, specs)


def _with_evidence(
    layers: list[LayerState], matches: Matches, authors: Collection[Author]
) -> set[str]:
    marked = {span.label_id for layer in layers if layer.author in authors for span in layer.spans}
    return {name for name, own in matches.items() if any(label.id in marked for label in own)}


def saved_thresholds(prediction: Prediction) -> dict[str, float]:
    return dict(json.loads(app_store().setting(f"thresholds {prediction.weights}") or "{}"))


def _save_threshold(prediction: Prediction, label: str, threshold: float) -> None:
    thresholds = saved_thresholds(prediction) | {label: round(threshold, 6)}
    user.store_for(Right.ADMINISTER).save_setting(
        f"thresholds {prediction.weights}", json.dumps(thresholds)
    )
