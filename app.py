"""Navigation. A callable entry point keeps deep links from running a page without it."""

import streamlit as st

from sidu_workbench.web.lifespan import lifespan
from sidu_workbench.web.routes import viewer_routes
from sidu_workbench.widgets.shell import prepare_page, show_failure


def main() -> None:
    prepare_page()
    pages = [
        st.Page("pages/documents.py", title="Documents", icon=":material/library_books:"),
        st.Page("pages/compare.py", title="Compare", icon=":material/view_column:"),
        st.Page("pages/annotate.py", title="Annotate", icon=":material/ink_highlighter:"),
        st.Page("pages/settings.py", title="Settings", icon=":material/settings:"),
    ]
    st.navigation(pages, position="top").run()


app = st.App(main, lifespan=lifespan, routes=viewer_routes(), on_script_error=show_failure)
