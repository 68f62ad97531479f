from unittest.mock import Mock

import pytest
import streamlit as st
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from sidu_workbench.ui import user
from sidu_workbench.workspace import location
from tests.sidu_workbench.test_pages_by_role import PAGES, SCRIPT


@pytest.fixture
def served(store, monkeypatch):
    """The store, as the one that the pages use."""
    monkeypatch.setenv("SIDU_WORKSPACE", str(store.folder))
    yield store
    for cached in (location.server_store, location.app_store):
        cached.cache_clear()
    st.cache_resource.clear()


@pytest.fixture
def open_page(served, monkeypatch):
    monkeypatch.setattr(type(st.context), "cookies", {})
    monkeypatch.setattr(st, "page_link", Mock())
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", Mock())

    def opened(page, signed_in=None, **asked):
        monkeypatch.setattr(user, "identify", lambda _token: signed_in)
        app = AppTest.from_string(SCRIPT.format(str(PAGES / f"{page}.py")), default_timeout=60)
        app.query_params.update(asked)
        assert not app.run().exception
        return app

    return opened
