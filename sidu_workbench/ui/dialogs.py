"""Show a dialog on a page that also reruns by itself, as after a saved span or a finished job."""

from collections.abc import Callable
from typing import Literal

import streamlit as st


def lasting_dialog(
    title: str,
    draw: Callable[[], None],
    *,
    opens_now: bool,
    width: Literal["small", "medium"] = "small",
) -> None:
    """It stays until its user closes it. Streamlit's own dialog closes at the next rerun."""
    key = f"dialog-{title}"

    def close() -> None:
        st.session_state[key] = False

    if opens_now:
        st.session_state[key] = True
    if st.session_state.get(key):
        st.dialog(title, width=width, on_dismiss=close)(draw)()
