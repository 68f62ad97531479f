"""Show who changed what and when, and offer to restore an earlier state."""

from datetime import timedelta, timezone

import streamlit as st

from annotations.projects.documents import get_document
from annotations.projects.projects import ProjectInfo
from annotations.projects.rights import Right
from annotations.spans import history
from annotations.spans.history import Change, Search
from sidu_workbench.ui import user, view
from sidu_workbench.ui.notices import announce, announcing_errors, entry, notice
from sidu_workbench.workspace.location import app_store

_PAGE_SIZE = 25
_EVERYONE = "(everyone)"


def show_history(project: ProjectInfo) -> None:
    document = get_document(app_store(), view.get_number("of"))
    document = document if document and document.project_id == project.id else None
    people = [_EVERYONE, *history.people_in(app_store(), project.id)]
    person = view.pick("by", people, _EVERYONE)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = view.bound_select("by", people, person, lambda name: _narrow("by", name))
        st.selectbox("Changes by, or to the work of", width=320, **chosen)
        if document:
            entry(document.name, "only", "")
            st.button("All documents", on_click=_narrow, args=("of", None))
    show_changes(
        Search(
            project.id, document.id if document else None, None if person == _EVERYONE else person
        )
    )


def show_changes(search: Search) -> None:
    page = view.get_number("older", highest=1000)
    found = history.changes(app_store(), search, page * _PAGE_SIZE, _PAGE_SIZE + 1)
    if not found:
        notice("info", "There is no such change.")
    zone = timezone(-timedelta(minutes=st.context.timezone_offset or 0))
    with st.container(gap="xsmall", key="changes"):
        for change in found[:_PAGE_SIZE]:
            with st.container(horizontal=True, vertical_alignment="center"):
                when = f"{change.at.astimezone(zone):%Y-%m-%d %H:%M:%S}"
                entry(change.who, " · ".join(filter(None, [when, change.document])), change.what)
                _offer_remedies(search, change)
    with st.container(horizontal=True):
        for title, to, exists in (
            ("Newer", page - 1, page),
            ("Older", page + 1, found[_PAGE_SIZE:]),
        ):
            st.button(title, disabled=not exists, on_click=view.put, args=("older", to))


def _offer_remedies(search: Search, change: Change) -> None:
    key = f"{change.kind}-{change.id}"
    is_a_setting = change.document_id is None
    right = Right.MANAGE if is_a_setting else Right.REVIEW
    if change.remedy and search.project_id and user.may(right, search.project_id):
        asked = (right, search.project_id, change)
        st.button(change.remedy, f"restore-{key}", on_click=_restore, args=asked)
    if change.document_id and not search.document_id:
        asked_for = ("of", change.document_id)
        st.button(
            "Only this document", f"only-{key}", type="tertiary", on_click=_narrow, args=asked_for
        )


def _restore(right: Right, project_id: int, change: Change) -> None:
    with announcing_errors("Nothing was restored"):
        history.restore(user.store_for(right, project_id), project_id, change)
        view.put("older", None)
        announce("Restored. That is a change of its own, at the top of the history.")


def _narrow(name: str, value: object) -> None:
    view.put(name, value)
    view.put("older", None)
