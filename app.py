"""The app's navigation and sign-in. `main` is a callable, so it also runs before a deep link."""

import streamlit as st
from starlette.middleware import Middleware

from annotations.projects.rights import Right
from sidu_workbench.calls import CALLS
from sidu_workbench.ui.shell import prepare_page, show_failure
from sidu_workbench.ui.user import admit
from sidu_workbench.web.gate import Gate
from sidu_workbench.web.lifespan import lifespan
from sidu_workbench.web.routes import own_routes

# For the menu alone: each page checks the right for the project that it shows.
PAGES = {
    "brief": ("Brief", Right.OPEN),
    "teach": ("Teach", Right.REVIEW),
    "compare": ("Compare", Right.OPEN),
    "annotate": ("Annotate", Right.ANNOTATE),
    "review": ("Review", Right.REVIEW),
    "studies": ("Studies", Right.SEE_ALL),
    "models": ("Models", Right.ADMINISTER),
    "inside": ("Inside SIDU", Right.OPEN),
    "settings": ("Settings", Right.MANAGE),
}


def main() -> None:
    user = admit()
    # No icons: Streamlit would fetch the current page's from a CDN, for the browser's tab.
    pages = [st.Page("pages/documents.py", title="Documents")] + [
        st.Page(
            f"pages/{name}.py",
            title=title,
            visibility="visible" if user.may_somewhere(right) else "hidden",
        )
        for name, (title, right) in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    prepare_page(page.url_path)
    page.run()


app = st.App(
    main,
    lifespan=lifespan,
    routes=own_routes(CALLS),
    middleware=[Middleware(Gate)],
    on_script_error=show_failure,
)
