"""The text with its spans and, on Compare, its heatmaps."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import streamlit as st

from sidu_workbench.web.annotation_calls import prepare_document
from sidu_workbench.widgets import components, shell
from sidu_workbench.widgets.document_picker import OpenDocument
from sidu_workbench.workspace import app_store


def show_viewer(
    opened: OpenDocument, comparison: dict[str, Any] | None, **handlers: Callable[[Any], None]
) -> None:
    """Without a comparison, the viewer asks for nothing but the user's own layer."""
    if st.session_state.get("prepared") != opened.document.text_hash:
        st.session_state["prepared"] = opened.document.text_hash
        prepare_document(app_store(), opened.document.text_hash)
    data = components.identity(shell.me()) | {
        "document": opened.document.id,
        "labels": [asdict(label) for label in opened.project.labels],
        "comparison": comparison,
    }
    components.mount(
        "viewer", "compare-viewer" if comparison else "annotate-viewer", data, **handlers
    )
