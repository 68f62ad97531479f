"""Search, filter and page through a project's documents."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from annotations import documents
from annotations.documents import DocumentInfo, Query, Status
from annotations.layers import LayerState
from annotations.projects import ProjectInfo
from sidu_workbench.amounts import count
from sidu_workbench.widgets import components, shell, view
from sidu_workbench.widgets.notices import announce, notice
from sidu_workbench.workspace import app_store

_PAGE_SIZE = 50
_STATUSES: dict[Status, str] = {
    "all": "All",
    "mine": "Annotated by me",
    "not mine": "Not annotated by me",
    "rationales": "With rationales",
    "no rationales": "Without rationales",
    "removed": "Removed",
}
_PAGES = {"compare": "pages/compare.py", "annotate": "pages/annotate.py"}


def show_documents(project: ProjectInfo) -> None:
    if page := st.session_state.pop("open_page", None):
        st.switch_page(page)
    store = app_store()
    query = _choose_query(project)
    total = documents.count_documents(store, query)
    if not total:
        is_filtered = query != Query(project.id, query.me)
        notice("info", "No document matches." if is_filtered else "Add a document to begin.")
        return
    last_page = (total - 1) // _PAGE_SIZE + 1
    number = view.get_number("page", 1, 1, last_page)
    listed = documents.list_documents(store, query, (number - 1) * _PAGE_SIZE, _PAGE_SIZE)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{count(total, 'document')}, page {number:,} of {last_page:,}")
        for title, target in (("Previous", number - 1), ("Next", number + 1)):
            outside = not 1 <= target <= last_page
            st.button(
                title, type="tertiary", disabled=outside, on_click=view.put, args=("page", target)
            )
    data = {
        "rows": [_row(project, *entry) for entry in listed],
        "removed": query.status == "removed",
    }
    components.mount("document_table", "documents", data, action=_act)


def _choose_query(project: ProjectInfo) -> Query:
    names = {label.id: label.name for label in project.labels}
    splits = documents.splits(app_store(), project.id)
    query = Query(
        project.id,
        shell.me(),
        view.get("search"),
        view.pick("split", splits, None),
        view.pick("filter", list(names), None),
        view.pick("status", list(_STATUSES), "all"),
    )
    search, status, label, split = st.columns([4, 2, 2, 2])
    search.text_input(
        "Search names and texts",
        **view.bound("search", query.search, partial(_change_filter, "search")),
    )
    _select_filter(status, "Status", "status", _STATUSES, query.status)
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
    by_people = {i for layer in layers if not layer.author.is_model for i in layer.label_ids}
    by_anyone = {i for layer in layers for i in layer.label_ids}
    return {
        "id": document.id,
        "name": document.name,
        "split": document.split or "",
        "words": document.word_count,
        "labels": [
            label.name if label.id in by_people else f"{label.name} (model-labelled)"
            for label in project.labels
            if label.id in by_anyone
        ],
        "spans": sum(len(layer.spans) for layer in layers),
        "authors": [str(layer.author) for layer in layers],
    }


def _act(action: dict[str, Any]) -> None:
    document_id, kind = int(action["id"]), action["kind"]
    if kind in _PAGES:
        view.open_document(document_id)
        st.session_state["open_page"] = _PAGES[kind]
    elif kind == "remove":
        documents.set_removed(app_store(), [document_id], removed=True)
        announce("Removed. It keeps its annotations, and the status Removed brings it back.")
    else:
        documents.set_removed(app_store(), [document_id], removed=False)
