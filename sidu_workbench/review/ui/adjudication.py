"""The annotators' layers side by side, with the gold that a reviewer makes of them."""

from functools import partial

import streamlit as st

from annotations.projects.projects import ProjectInfo
from annotations.team.work_progress import lacking_gold
from sidu_workbench.phrases import count
from sidu_workbench.review.ui.agreement_panel import agreement_in
from sidu_workbench.review.ui.work_queue import show_assignments
from sidu_workbench.ui import notices, view
from sidu_workbench.ui.document_picker import OpenDocument, choose_document
from sidu_workbench.viewer.ui.text_viewer import go_button, show_viewer
from sidu_workbench.workspace.location import app_store


def show_adjudication(project: ProjectInfo) -> None:
    if not view.get("doc"):
        view.open_document(_next_without_gold(project, None))
    opened = choose_document(project)
    go = partial(_go, opened)
    with st.container(horizontal=True, vertical_alignment="center"):
        notices.entry(opened.document.name, "", "")
        with st.popover("Assignments"), st.container(width=420):
            show_assignments(project, opened.document.id)
        st.button("Its history", on_click=_show_history, args=(opened.document.id,))
        hint = "The next annotated document that has no finished gold. Disputed ones come first."
        go_button("Next without gold", go, "to-do", hint=hint)
    show_viewer(opened, None, gold=True, go=go)


def _go(opened: OpenDocument, where: str) -> None:
    if where != "to-do":
        opened.go(where)
    elif found := _next_without_gold(opened.project, opened.document.id):
        view.open_document(found)
    else:
        notices.announce(_why_none_is_next(opened))


def _next_without_gold(project: ProjectInfo, after: int | None) -> int | None:
    """Down the list, so that one that is left unfinished does not come straight back.

    The list has the disputed documents, and then the others that nobody is still annotating.
    """
    lacking = lacking_gold(app_store(), project.id)
    disputed = [dispute.document_id for dispute in agreement_in(project).most_disputed(())]
    others = {x for x, is_under_way in lacking.items() if not is_under_way}
    order = [*disputed, *sorted({*others, *filter(None, [after])} - {*disputed})]
    place = order.index(after) + 1 if after in order else 0
    return next((x for x in order[place:] + order[:place] if x in lacking and x != after), None)


def _why_none_is_next(opened: OpenDocument) -> str:
    lacking = lacking_gold(app_store(), opened.project.id)
    if waiting := len(lacking.keys() - {opened.document.id}):
        documents = count(waiting, "document")
        return f"No other document is ready. Annotators are still at work on {documents}."
    if lacking:
        return "This is the only annotated document whose gold is not finished."
    return "No annotated document is left without gold. You can export it from the sidebar."


def _show_history(document_id: int) -> None:
    for name, value in (("part", "history"), ("of", document_id), ("older", None)):
        view.put(name, value)
