"""The server's own addresses."""

import hashlib
import os
from functools import cache
from importlib.resources import files
from urllib.parse import SplitResult, urlsplit

import streamlit as st

PUBLIC_URL_VARIABLE = "SIDU_PUBLIC_URL"


def public_url() -> SplitResult | None:
    """Where people reach the server through a proxy."""
    return urlsplit(url) if (url := os.environ.get(PUBLIC_URL_VARIABLE)) else None


def path_of(name: str = "") -> str:
    base = str(st.get_option("server.baseUrlPath")).strip("/")
    return f"/{base}/{name}" if base else f"/{name}"


def call_path(name: str) -> str:
    return path_of(f"_sidu/{name}")


@cache
def scripts_path() -> str:
    """Named after the scripts' content, so that no browser keeps old ones after an upgrade."""
    scripts = sorted((files("sidu_workbench") / "static").iterdir(), key=lambda file: file.name)
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in scripts))
    return call_path(digest.hexdigest()[:12])
