"""From several annotators' work to gold."""

import streamlit as st

from annotations.projects.rights import Right
from sidu_workbench.widgets import notices, shell, view
from sidu_workbench.widgets.document_picker import choose_project_of_link
from sidu_workbench.widgets.exchange.export import export_dialog
from sidu_workbench.widgets.review.adjudication import show_adjudication
from sidu_workbench.widgets.review.agreement import show_agreement
from sidu_workbench.widgets.review.history import show_history
from sidu_workbench.widgets.review.judging import show_judging
from sidu_workbench.widgets.review.queue import show_queue

TASKS = {
    "queue": ("Work queue", show_queue),
    "agreement": ("Agreement", show_agreement),
    "adjudicate": ("Adjudicate", show_adjudication),
    "judge": ("Judge the model's evidence", show_judging),
    "history": ("History", show_history),
}

project = choose_project_of_link(Right.REVIEW)
if project is None:
    shell.end_page("There is no project to review yet. Make one on Documents.")

task = shell.choose_task("Review", "part", TASKS, "queue")
notices.show_announcement()
with st.container(width="stretch" if task == "adjudicate" else 1100, key=f"review-{task}"):
    TASKS[task][1](project)
if st.sidebar.button("Export the gold", width="stretch"):
    export_dialog(project, only_gold=True)
view.mirror_in_url("project", "part", *["doc"] * (task == "adjudicate"), "of", "by", "study")
