"""Show a document's text with its spans and, on Compare, its heatmaps."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import streamlit as st

from annotations.projects.rights import Right
from sidu_workbench.ui import components, user
from sidu_workbench.ui.document_picker import OpenDocument
from sidu_workbench.viewer.annotation_calls import prepare_document
from sidu_workbench.workspace.location import server_store


def show_viewer(
    opened: OpenDocument,
    comparison: dict[str, Any] | None,
    *,
    gold: bool = False,
    **handlers: Callable[[Any], None],
) -> None:
    """For plain annotating, the viewer asks for nothing but the user's own layer."""
    project = opened.project
    if st.session_state.get("prepared") != opened.document.text_hash:
        st.session_state["prepared"] = opened.document.text_hash
        prepare_document(server_store(), opened.document.text_hash)
    data = components.identity(user.current()) | {
        "project": project.id,
        "document": opened.document.id,
        "labels": [asdict(label) for label in project.labels],
        "guidelines": "" if comparison else project.guidelines,
        "comparison": comparison,
        "gold": gold,
        "state": opened.access.state,  # a change has the layers fetched again
        "mayAnnotate": user.may(Right.ANNOTATE, project.id),
        "mayExplain": user.may(Right.EXPLAIN, project.id),
        "mayReview": user.may(Right.REVIEW, project.id),
    }
    key = "compare" if comparison else "gold" if gold else "annotate"
    handlers["changed"] = lambda _: None  # the rerun is all that is wanted
    components.mount("viewer", f"{key}-viewer", data, **handlers)
