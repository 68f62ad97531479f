"""The annotators' layers side by side, with the gold that a reviewer makes of them."""

from functools import partial

import streamlit as st

from annotations.projects.projects import ProjectInfo
from sidu_workbench.review.ui.agreement_panel import agreement_in, finished_gold
from sidu_workbench.review.ui.work_queue import show_assignments
from sidu_workbench.ui import notices, view
from sidu_workbench.ui.document_picker import OpenDocument, choose_document
from sidu_workbench.viewer.ui.text_viewer import show_viewer


def show_adjudication(project: ProjectInfo) -> None:
    if not view.get("doc"):
        view.open_document(_next_disputed(project, None))
    opened = choose_document(project)
    go = partial(_go, opened)
    with st.container(horizontal=True, vertical_alignment="center"):
        notices.entry(opened.document.name, "", "")
        with st.popover("Assignments"), st.container(width=420):
            show_assignments(project, opened.document.id)
        st.button("Its history", on_click=_show_history, args=(opened.document.id,))
        hint = "The next most disputed document that has no finished gold."
        st.button("Next disputed", help=hint, on_click=go, args=("to-do",))
    show_viewer(opened, None, gold=True, go=go)


def _go(opened: OpenDocument, where: str) -> None:
    if where != "to-do":
        opened.go(where)
    elif found := _next_disputed(opened.project, opened.document.id):
        view.open_document(found)
    else:
        notices.announce("No other document that two annotators have finished is without gold.")


def _next_disputed(project: ProjectInfo, after: int | None) -> int | None:
    """Down the list, so that one that is left unfinished does not come straight back."""
    done = finished_gold(project)
    order = [dispute.document_id for dispute in agreement_in(project).most_disputed(())]
    place = order.index(after) + 1 if after in order else 0
    return next((x for x in order[place:] + order[:place] if x not in done and x != after), None)


def _show_history(document_id: int) -> None:
    for name, value in (("part", "history"), ("of", document_id), ("older", None)):
        view.put(name, value)
