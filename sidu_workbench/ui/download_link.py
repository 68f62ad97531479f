"""Offer a file to this user alone."""

import hashlib
import secrets
from collections.abc import Callable
from html import escape
from typing import IO, Literal

import streamlit as st

from annotations.projects.rights import Right
from sidu_workbench.ui import user
from sidu_workbench.web.downloads import Offer, offer


def download_link(
    title: str,
    file_name: str,
    write: Callable[[IO[bytes]], object],
    right: Right,
    project_id: int | None,
    *,
    style: Literal["", "primary", "plain"] = "",
    hint: str = "",
) -> None:
    """`write` runs when the link is followed, and outside the page's thread."""
    salt = st.session_state.setdefault("download_salt", secrets.token_hex(16))
    key = hashlib.sha256(repr((salt, title, file_name, project_id)).encode()).hexdigest()
    owner = None if user.current().is_alone else user.me().name
    address = offer(key, Offer(owner, right, project_id, file_name, write))
    st.html(
        f'<a class="sidu-button download {style}" href="{escape(address)}" download '
        f'title="{escape(hint)}">{escape(title)}</a>',
        width="content",
    )
