"""What surrounds every page: the style, who is annotating, and the project."""

import getpass
import logging
from collections.abc import Mapping
from urllib.parse import unquote

import streamlit as st

from annotations.names import MAX_NAME_LENGTH, clean_name
from annotations.people import Author
from annotations.projects import ProjectInfo, list_projects
from sidu_core.errors import SiduError
from sidu_workbench.widgets import components, notices, view
from sidu_workbench.workspace import app_store

_NAME_COOKIE = "sidu_annotator"
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">'
    '<path d="M1 2h9v4H1z" fill="#f08a18"/><path d="M11 2h4v4h-4zM1 8h4v4H1z" fill="#3884de"/>'
    '<path d="M6 8h9v4H6zM6 13h9v2H6z" fill="#f08a18"/></svg>'
)


def prepare_page(page: str) -> None:
    st.set_page_config(page_title="SIDU Workbench", page_icon=_ICON, layout="wide")
    st.html(f"<style>{components.style_sheet()}</style>")
    view.adopt_url(page)


def show_failure(error: Exception) -> bool:
    if isinstance(error, SiduError):
        notices.notice("error", str(error))
    else:
        logging.getLogger(__name__).error("a page failed", exc_info=error)
        notices.notice(
            "error", "This page ran into a fault. Saved work is safe; the server's log has details."
        )
    return True


def me() -> Author:
    if "annotator" not in st.session_state:
        remembered = unquote(str(st.context.cookies.get(_NAME_COOKIE, "")))
        st.session_state["annotator"] = _valid_name(remembered) or _login_name()
    return Author(st.session_state["annotator"])


def choose_project() -> ProjectInfo | None:
    """The sidebar's top: who is working, and on which project."""
    projects = {project.id: project for project in list_projects(app_store())}
    with st.sidebar:
        left, right = st.columns([4, 3], gap="xsmall") if projects else (st.sidebar, st.sidebar)
        right.text_input(
            "Your name",
            max_chars=MAX_NAME_LENGTH,
            help="Your spans and labels are saved under this name, in a layer of their own.",
            **view.bound("annotator", me().name, _rename),
        )
        with st.container(key="sidu-hidden"):
            components.mount(
                "session", "session", components.identity(me()) | {"cookie": _NAME_COOKIE}
            )
        if not projects:
            return None
        chosen = view.pick("project", list(projects), next(iter(projects)))
        view.put("project", chosen)
        left.selectbox(
            "Project",
            format_func=lambda project_id: projects[project_id].name,
            **view.bound_select("project", list(projects), chosen, open_project),
        )
    return projects[chosen]


def choose_task(
    heading: str, name: str, tasks: Mapping[str, tuple[str, object]], usual: str
) -> str:
    """A page's heading, with the switch between its tasks, each of which starts with its title."""
    task = view.pick(name, list(tasks), usual)
    with st.container(horizontal=True, vertical_alignment="center"):
        notices.heading(heading)
        st.segmented_control(
            "What to do",
            format_func=lambda one: tasks[one][0],
            required=True,
            label_visibility="collapsed",
            **view.bound_choices(name, list(tasks), task),
        )
    return task


def open_project(project_id: int) -> None:
    if view.get("project") not in ("", str(project_id)):
        view.put("model", None)  # each project remembers its own
    view.put("project", project_id)
    view.open_document(None)
    for name in ("page", "split", "filter"):
        view.put(name, None)


def _rename(name: str) -> None:
    st.session_state["annotator"] = _valid_name(name) or me().name


def _valid_name(name: str) -> str | None:
    try:
        return clean_name(name, "annotator")
    except SiduError:
        return None


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "Annotator"
