"""See, describe, train and evaluate models."""

import streamlit as st

from annotations.projects.rights import Right
from sidu_workbench.inference.ui import worker_status
from sidu_workbench.job_kinds import JOB_KINDS
from sidu_workbench.models.ui import model_forms
from sidu_workbench.models.ui.model_card import show_model
from sidu_workbench.models.ui.model_job_list import show_jobs
from sidu_workbench.ui import notices, shell, view

TASKS = {
    "see": ("Your models", show_model),
    "describe": ("Describe your labels", model_forms.describe_form),
    "train": ("Train on this project", model_forms.train_form),
}

project = shell.choose_project(Right.ADMINISTER)
with st.sidebar:
    worker_status.show_worker(JOB_KINDS)

task = shell.choose_task("Models", "task", TASKS, "see")
notices.show_announcement()
show_jobs()
with st.container(width=1100, key=f"task-{task}"):
    TASKS[task][1](project)
view.mirror_in_url("project", "task", "model")
