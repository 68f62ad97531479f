"""Heatmaps side by side over the rationales, with live metrics."""

from dataclasses import asdict
from functools import partial

import streamlit as st

from sidu_workbench.widgets import (
    label_picker,
    notices,
    panes,
    prediction,
    reading_form,
    shell,
    view,
    worker_status,
)
from sidu_workbench.widgets.document_picker import choose_document
from sidu_workbench.widgets.explainer_form import choose_explainers
from sidu_workbench.widgets.metric_form import choose_measuring
from sidu_workbench.widgets.score_plot import show_score_plot
from sidu_workbench.widgets.viewer import show_viewer

opened = choose_document()
project, document = opened.project, opened.document

with st.sidebar:
    model = prediction.choose_model()
    label_slot = st.container()
    choices = choose_explainers()
    button_slot = st.container()
    measuring = choose_measuring(document.id)
    match_slot = st.container()
    worker_status.show_worker()

predicted, waiting = panes.request_prediction(document, model)
predicted = predicted and label_picker.with_saved_thresholds(predicted)
shown, match = [waiting], None
# One container whatever it holds, so that the viewer below keeps its place and its scroll.
with st.container(gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="center"):
        notices.heading(document.name, notices.count(document.word_count, "word"))
        if predicted:
            with label_slot:
                authors = [shell.me(), *measuring.authors]
                label = label_picker.choose_label(opened, predicted, authors)
            prediction.show_prediction(predicted, label)
    if predicted:
        prediction.remember_model(model.name)
        match = label_picker.match_label(project, predicted, label, match_slot)
        shown = panes.plan_panes(document.text_hash, model, predicted, label, choices)
with button_slot:
    panes.explain_button(shown)

label_id = match.id if match else None
unread = predicted.unread if predicted else ()
show_viewer(
    opened,
    {
        "panes": [pane.for_viewer() for pane in shown],
        "measuring": asdict(measuring) | {"label": label_id},
        "prediction": waiting.job.key if unread else None,
        "unread": [offset for stretch in unread for offset in stretch],
        "authors": [str(author) for author in measuring.authors],
    },
    run=partial(panes.start, shown),
    go=opened.go,
    changed=lambda _: None,  # the rerun is all that is wanted
)
explaining = ("label", "methods", "preset", "options", "seed")
view.mirror_in_url(
    "doc", "model", *reading_form.URL_NAMES, *explaining, "unit", "k", "w", "scaling"
)
show_score_plot(document, shown, label_id, measuring)
