"""Add, find and export documents."""

import streamlit as st

from sidu_workbench.widgets import adding, document_list, notices, shell, view, worker_status

project = shell.choose_project()
with st.sidebar:
    worker_status.show_worker()

if project is None:
    adding.show_welcome()
    st.stop()

with st.container(horizontal=True, vertical_alignment="center"):
    notices.heading(project.name)
    adding.project_buttons(project)
    document_list.export_button(project)
notices.show_announcement()
document_list.show_documents(project)
view.mirror_in_url("project", "search", "status", "filter", "split", "page")
