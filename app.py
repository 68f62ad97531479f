"""Navigation. A callable entry point keeps deep links from running a page without it."""

import streamlit as st

from sidu_workbench.web.lifespan import lifespan
from sidu_workbench.web.routes import viewer_routes
from sidu_workbench.widgets.shell import prepare_page, show_failure


def main() -> None:
    # No icons: Streamlit would fetch the current page's from a CDN, for the browser's tab.
    pages = [
        st.Page("pages/documents.py", title="Documents"),
        st.Page("pages/compare.py", title="Compare"),
        st.Page("pages/annotate.py", title="Annotate"),
        st.Page("pages/studies.py", title="Studies"),
        st.Page("pages/models.py", title="Models"),
        st.Page("pages/settings.py", title="Settings"),
    ]
    page = st.navigation(pages, position="top")
    prepare_page(page.url_path)
    page.run()


app = st.App(main, lifespan=lifespan, routes=viewer_routes(), on_script_error=show_failure)
