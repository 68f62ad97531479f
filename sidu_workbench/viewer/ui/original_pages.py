"""Let a Streamlit page open the pages of a document's PDF."""

import threading

import streamlit as st

from annotations.projects.documents import DocumentInfo
from annotations.projects.originals import layout_of
from sidu_core.originals.pictures import prepare_drawing
from sidu_workbench.ui import components, user
from sidu_workbench.workspace.location import app_store


def prepare_pages(document_id: int) -> bool:
    """Whether the workspace has the document's PDF. If so, its first page will come quickly."""
    if not layout_of(app_store(), document_id).original:
        return False
    if st.session_state.get("prepared_pages") != document_id:
        st.session_state["prepared_pages"] = document_id
        threading.Thread(target=prepare_drawing, daemon=True).start()
    return True


def show_citation(title: str, document: DocumentInfo, start: int, end: int) -> None:
    """A button that shows one passage on its page, and nobody's spans."""
    data = components.identity(user.current()) | {
        "document": document.id,
        "name": document.name,
        "title": title,
        "range": {"start": start, "end": end},
    }
    components.mount("citation", "citation", data)
