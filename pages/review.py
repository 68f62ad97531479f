"""The Review page: assign work, measure agreement, and make gold of annotators' work."""

import streamlit as st

from annotations.projects.rights import Right
from sidu_workbench.documents.ui.export_form import gold_export_button
from sidu_workbench.review.ui.adjudication import show_adjudication
from sidu_workbench.review.ui.agreement_panel import show_agreement
from sidu_workbench.review.ui.history_panel import show_history
from sidu_workbench.review.ui.judging_panel import show_judging
from sidu_workbench.review.ui.work_queue import show_queue
from sidu_workbench.ui import notices, shell, user, view
from sidu_workbench.ui.document_picker import choose_project_of_link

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

# Someone who works alone has nobody to assign documents to.
task = shell.choose_task(
    "Review", "part", TASKS, "adjudicate" if user.current().is_alone else "queue"
)
notices.show_announcement()
with st.container(width="stretch" if task == "adjudicate" else 1100, key=f"review-{task}"):
    TASKS[task][1](project)
gold_export_button(project)
view.mirror_in_url(
    "project", "part", *(["doc"] if task == "adjudicate" else []), "of", "by", "study"
)
