"""Show a dialog on a page that also reruns by itself, as after a saved span or a finished job."""

from collections.abc import Callable
from typing import Literal

import streamlit as st


def open_dialog(title: str) -> None:
    """For a button's callback. A button's own value is lost if a rerun cuts the run short."""
    st.session_state["open_dialog"] = title


def lasting_dialog(
    title: str, draw: Callable[[], None], width: Literal["small", "medium"] = "small"
) -> None:
    """Once opened, it stays until its user closes it. Streamlit's own closes at the next rerun."""
    if st.session_state.get("open_dialog") == title:
        st.dialog(title, width=width, on_dismiss=_close)(draw)()


def _close() -> None:
    st.session_state.pop("open_dialog", None)
