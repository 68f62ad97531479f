"""Identify the page's user, and give pages a store that holds the user to their rights."""

from urllib.parse import unquote

import streamlit as st

from annotations.projects.people import Author, login_name, person_name
from annotations.projects.rights import Right, SignedOutError, User
from annotations.store import Store
from sidu_core.errors import SiduError
from sidu_workbench.web.gate import COOKIE, identify
from sidu_workbench.workspace.location import server_store

NAME_COOKIE = "sidu_annotator"


def admit() -> User:
    """At the start of each run."""
    token = st.context.cookies.get(COOKIE)
    found = identify(token)
    if st.session_state.get("token", token) != token:
        st.session_state.clear()  # a page that reconnects under another sign-in
    st.session_state["token"], st.session_state["signed_in"] = token, found
    return current()


def current() -> User:
    """As of the run's start, for deciding what to show."""
    signed_in: User | None = st.session_state["signed_in"]
    if signed_in:
        return signed_in
    if "annotator" not in st.session_state:
        remembered = unquote(str(st.context.cookies.get(NAME_COOKIE, "")))
        st.session_state["annotator"] = _valid_name(remembered) or login_name()
    return User.alone(Author(st.session_state["annotator"]))


def me() -> Author:
    return current().author


def may(right: Right, project_id: int | None = None) -> bool:
    return current().may(right, project_id)


def own_token() -> str:
    return str(st.session_state["token"] or "")


def store_for(right: Right, project_id: int | None = None) -> Store:
    """Checks the sign-in and the right anew at every transaction, however much later that is."""
    token, user = own_token(), current()

    def check(_writes: bool) -> None:
        found = identify(token)
        if found is None and not user.is_alone:
            raise SignedOutError
        (found or user).require(right, project_id)

    return server_store().guarded(check, user.author.name)


def rename(name: str) -> None:
    st.session_state["annotator"] = _valid_name(name) or me().name


def _valid_name(name: str) -> str | None:
    try:
        return person_name(name)
    except SiduError:
        return None
