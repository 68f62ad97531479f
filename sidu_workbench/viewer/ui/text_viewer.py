"""Show a document's text with its spans and, on Compare, its heatmaps."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

import streamlit as st

from annotations.projects.rights import Right
from sidu_workbench.ui import components, user
from sidu_workbench.ui.document_picker import OpenDocument
from sidu_workbench.viewer.annotation_calls import prepare_document
from sidu_workbench.viewer.ui.original_pages import about_original
from sidu_workbench.workspace.location import server_store


def go_button(
    title: str, go: Callable[[str], None], where: str, *, disabled: bool = False, hint: str = ""
) -> None:
    """A button that opens another document. From its click on, the viewer ignores all keys."""
    st.button(
        title,
        f"go-{where}",
        hint or None,
        disabled=disabled,
        on_click=_answer_move,
        args=(go, where),
    )


def _answer_move(go: Callable[[str], None], where: str) -> None:
    """Count the move, so that the viewer learns of one that ended on the same document."""
    st.session_state["moves"] = st.session_state.get("moves", 0) + 1
    go(where)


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
        "original": about_original(project.id, opened.document),
        "labels": [asdict(label) for label in project.labels],
        "guidelines": "" if comparison else project.guidelines,
        "comparison": comparison,
        "gold": gold,
        "moves": st.session_state.get("moves", 0),
        "state": opened.access.state,  # a change has the layers fetched again
        "mayAnnotate": user.may(Right.ANNOTATE, project.id),
        "mayExplain": user.may(Right.EXPLAIN, project.id),
        "mayReview": user.may(Right.REVIEW, project.id),
    }
    key = "compare" if comparison else "gold" if gold else "annotate"
    if "go" in handlers:
        handlers["go"] = partial(_answer_move, handlers["go"])
    handlers["changed"] = lambda _: None  # the rerun is all that is wanted
    components.mount("viewer", f"{key}-viewer", data, **handlers)
