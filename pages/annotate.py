"""Label a document and mark its rationales. No model output and nobody else's work is shown."""

import streamlit as st

from annotations.documents import Query, count_documents
from sidu_workbench.widgets import notices, shell, view
from sidu_workbench.widgets.document_picker import choose_document
from sidu_workbench.widgets.viewer import show_viewer
from sidu_workbench.workspace import app_store

opened = choose_document()
total = len(opened.siblings)
done = count_documents(app_store(), Query(opened.project.id, shell.me(), status="mine"))
st.sidebar.progress(done / total, f"You have annotated {done:,} of {total:,}")

with st.container(horizontal=True, vertical_alignment="center"):
    notices.heading(opened.document.name, f"{opened.position + 1:,} of {total:,}")
    for title, where in (("Previous", "previous"), ("Next", "next"), ("Next to do", "to-do")):
        st.button(
            title, disabled=opened.neighbour(where) is None, on_click=opened.go, args=(where,)
        )

show_viewer(opened, None, go=opened.go, changed=lambda _: None)
view.mirror_in_url("doc")
