"""See, describe, train and evaluate models."""

import streamlit as st

from sidu_workbench.widgets import model_forms, notices, shell, view, worker_status
from sidu_workbench.widgets.model_card import show_model
from sidu_workbench.widgets.model_job_list import show_jobs

TASKS = {
    "see": ("Your models", show_model),
    "describe": ("Describe your labels", model_forms.describe_form),
    "train": ("Train on this project", model_forms.train_form),
}

project = shell.choose_project()
with st.sidebar:
    worker_status.show_worker()

task = view.pick("task", list(TASKS), "see")
with st.container(horizontal=True, vertical_alignment="center"):
    notices.heading("Models")
    st.segmented_control(
        "What to do",
        format_func=lambda name: TASKS[name][0],
        required=True,
        label_visibility="collapsed",
        **view.bound_choices("task", list(TASKS), task),
    )
notices.show_announcement()
show_jobs()
with st.container(width=1100, key=f"task-{task}"):
    TASKS[task][1](project)
view.mirror_in_url("project", "task", "model")
