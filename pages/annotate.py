"""Label a document and mark its rationales. No model output and nobody else's work is shown."""

from functools import partial

import streamlit as st

from annotations.projects.rights import Right
from annotations.spans.document_search import count_documents
from sidu_workbench.annotate.ui.own_queue import OwnQueue
from sidu_workbench.ui import notices, view
from sidu_workbench.ui.document_picker import choose_document, choose_project_of_link
from sidu_workbench.viewer.ui.text_viewer import go_button, show_viewer
from sidu_workbench.workspace.location import app_store

project = choose_project_of_link(Right.ANNOTATE)
if queue := project and OwnQueue.of(project):
    queue.begin()
opened = choose_document(project)
assert queue
total = count_documents(app_store(), opened.among)
queue.show_progress(total)
go = partial(queue.go, opened)

with st.container(horizontal=True, vertical_alignment="center"):
    notices.heading(opened.document.name, f"{opened.position + 1:,} of {total:,}")
    for title, where in (("Previous", "previous"), ("Next", "next")):
        go_button(title, go, where, disabled=opened.neighbour(where) is None)
    go_button("Next to do", go, "to-do", disabled=not queue.has_more(opened))
notices.show_announcement()

show_viewer(opened, None, go=go)
view.mirror_in_url("doc")
