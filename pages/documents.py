"""Add, find and export documents."""

import streamlit as st

from annotations.projects.rights import Right
from sidu_workbench.widgets import document_list, notices, shell, user, view, welcome, worker_status
from sidu_workbench.widgets.exchange import adding, export

project = shell.choose_project(Right.OPEN)
with st.sidebar:
    worker_status.show_worker()

if project is None:
    adding.show_welcome()
    st.stop()

with st.container(horizontal=True, vertical_alignment="center"):
    notices.heading(project.name)
    if user.may(Right.REVIEW, project.id):
        adding.project_buttons(project)
        export.export_buttons(project)
notices.show_announcement()
document_list.show_documents(project)
welcome.offer_other_samples(project)
view.mirror_in_url("project", "search", "status", "filter", "split", "page")
