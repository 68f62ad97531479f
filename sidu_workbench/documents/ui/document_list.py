"""Search, filter and page through a project's documents."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from annotations.projects import documents
from annotations.projects.documents import DocumentInfo
from annotations.projects.people import MODEL_SUFFIX, MODEL_SUGGESTED, Author
from annotations.projects.projects import ProjectInfo
from annotations.projects.rights import Right
from annotations.projects.titles import titles_of
from annotations.spans import document_search
from annotations.spans.access import access_to
from annotations.spans.document_search import Query, Status
from annotations.spans.layers import OPEN, SKIPPED, SUBMITTED, WITHDRAWN, LayerState
from sidu_workbench.annotate.ui.own_queue import OwnQueue
from sidu_workbench.phrases import count
from sidu_workbench.ui import components, user, view
from sidu_workbench.ui.notices import announce, notice, showing_errors
from sidu_workbench.workspace.location import app_store
from sidu_workbench.workspace.purging import purge_document

_PAGE_SIZE = 50
_STATUSES: dict[Status, str] = {
    "all": "All",
    "to do": "Assigned to me, to do",
    "submitted": "Submitted by me",
    "mine": "Annotated by me",
    "not mine": "Not annotated by me",
    "rationales": "With rationales",
    "no rationales": "Without rationales",
    "gold": "With finished gold",
    "removed": "Removed",
}
_NOT_DONE: dict[str | None, str] = {OPEN: " (to do)", SKIPPED: " (skipped)"}
_PAGES = {
    "brief": "pages/brief.py",
    "compare": "pages/compare.py",
    "annotate": "pages/annotate.py",
    "review": "pages/review.py",
}


def show_documents(project: ProjectInfo) -> None:
    if page := st.session_state.pop("open_page", None):
        st.switch_page(page)
    if doomed := st.session_state.pop("to_purge", None):
        _purge_dialog(doomed)
    store = app_store()
    query = _choose_query(project)
    total = document_search.count_documents(store, query)
    if not total:
        if query != Query(project.id, query.user):
            notice("info", "No document matches.")
        elif user.may(Right.SEE_ALL, project.id):
            can_add = user.may(Right.REVIEW, project.id)
            notice("info", "Add a document to begin." if can_add else "There is no document yet.")
        else:
            OwnQueue.of(project).offer_more("No document is assigned to you yet.")
        return
    last_page = (total - 1) // _PAGE_SIZE + 1
    number = view.get_number("page", 1, 1, last_page)
    listed = document_search.list_documents(store, query, (number - 1) * _PAGE_SIZE, _PAGE_SIZE)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{count(total, 'document')}, page {number:,} of {last_page:,}")
        for title, target in (("Previous", number - 1), ("Next", number + 1)):
            outside = not 1 <= target <= last_page
            st.button(
                title, type="tertiary", disabled=outside, on_click=view.put, args=("page", target)
            )
    titles = titles_of(store, [document.id for document, _ in listed])
    rows = [
        _row(project, document, layers)
        | {"title": titles.get(document.id, ""), "actions": _actions(query, layers)}
        for document, layers in listed
    ]
    components.mount("document_table", "documents", {"rows": rows}, action=_act)


def turn_to(project_id: int, document_id: int) -> None:
    """Go to the page of the unfiltered list that has this document."""
    before, _ = document_search.around(
        app_store(), Query(project_id, user.current()), document_id, 0
    )
    view.put("page", before // _PAGE_SIZE + 1 if before >= _PAGE_SIZE else None)


def _choose_query(project: ProjectInfo) -> Query:
    names = {label.id: label.name for label in project.labels}
    splits = documents.splits(app_store(), project.id)
    hidden = {"to do", "submitted"} if user.current().is_alone else set()
    hidden |= set() if user.may(Right.REVIEW, project.id) else {"removed"}
    hidden |= set() if user.may(Right.SEE_ALL, project.id) else {"gold"}
    statuses = {name: title for name, title in _STATUSES.items() if name not in hidden}
    query = Query(
        project.id,
        user.current(),
        view.get("search"),
        view.pick("split", splits, None),
        view.pick("filter", list(names), None),
        view.pick("status", list(statuses), "all"),
    )
    search, status, label, split = st.columns([4, 2, 2, 2])
    search.text_input(
        "Search names and texts",
        **view.bound("search", query.search, partial(_change_filter, "search")),
    )
    _select_filter(status, "Status", "status", statuses, query.status)
    _select_filter(label, "Label", "filter", {0: "Any"} | names, query.label_id or 0)
    _select_filter(split, "Split", "split", {"": "Any"} | {s: s for s in splits}, query.split or "")
    return query


def _select_filter(
    place: DeltaGenerator, title: str, name: str, shown: Mapping[Any, str], value: object
) -> None:
    binding = view.bound_select(name, list(shown), value, partial(_change_filter, name))
    place.selectbox(title, format_func=shown.__getitem__, **binding)


def _change_filter(name: str, value: object) -> None:
    view.put(name, value or None)
    view.put("page", None)


def _row(
    project: ProjectInfo, document: DocumentInfo, layers: list[LayerState]
) -> dict[str, object]:
    # A later one takes an earlier one's place, so that a person's own label carries no remark.
    ranked = sorted(layers, key=lambda x: (not x.author.is_model, x.author == MODEL_SUGGESTED))
    remarks = {i: _remark(layer.author) for layer in ranked for i in layer.label_ids}
    return {
        "id": document.id,
        "name": document.name,
        "split": document.split or "",
        "words": document.word_count,
        "labels": [x.name + remarks[x.id] for x in project.labels if x.id in remarks],
        "spans": sum(len(layer.spans) for layer in layers),
        "authors": [
            str(x.author) + _NOT_DONE.get(x.state, "") for x in layers if x.state != WITHDRAWN
        ],
    }


def _remark(author: Author) -> str:
    if author == MODEL_SUGGESTED:
        return " (confirmed)"
    return MODEL_SUFFIX if author.is_model else ""


def _actions(query: Query, layers: list[LayerState]) -> list[str]:
    def may(right: Right) -> bool:
        return query.user.may(right, query.project_id)

    is_submitted = any(x.author == query.user.author and x.state == SUBMITTED for x in layers)
    offered = {"restore": True, "purge": may(Right.MANAGE)}
    if query.status != "removed":
        offered = {
            "review": may(Right.REVIEW) and (len(layers) > 1 or not query.user.is_alone),
            "brief": may(Right.SEE_ALL) or is_submitted,
            "compare": may(Right.SEE_ALL) or is_submitted,
            "annotate": may(Right.ANNOTATE),
            "remove": may(Right.REVIEW),
        }
    return [action for action, is_offered in offered.items() if is_offered]


def _act(action: dict[str, Any]) -> None:
    """The browser may send any action for any document."""
    kind, found = action["kind"], access_to(app_store(), user.current(), int(action["id"]))
    document = documents.get_document(app_store(), found.document_id)
    assert document
    if kind in _PAGES:
        view.open_document(found.document_id)
        view.put("part", "adjudicate" if kind == "review" else view.get("part") or None)
        st.session_state["open_page"] = _PAGES[kind]
    elif kind == "purge":
        user.current().require(Right.MANAGE, found.project_id)
        st.session_state["to_purge"] = document
    else:
        store = user.store_for(Right.REVIEW, found.project_id)
        documents.set_removed(store, [found.document_id], removed=kind == "remove")
        if kind == "remove":
            hint = "It keeps its annotations, and the status Removed brings it back."
            announce(f"Removed {document.name}.", hint)


@st.dialog("Purge this document?")
def _purge_dialog(document: DocumentInfo) -> None:
    notice(
        "warning",
        f"{document.name} is destroyed for good.",
        "Its text, its PDF, everyone's annotations, its history, its explanations and its cached "
        "embeddings go. Backups, exports and models that learnt from it keep what they have.",
    )
    if st.button("Purge it", type="primary"):
        with showing_errors():
            store = user.store_for(Right.MANAGE, document.project_id)
            twins = purge_document(store, document.project_id, document.id)
            kept = f"Its text and explanations stay, for {count(twins, 'identical document')}."
            announce(f"Purged {document.name}.", *([kept] if twins else []))
            st.rerun()
