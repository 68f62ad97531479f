"""Choose the document that Compare and Annotate show."""

from collections import Counter
from dataclasses import dataclass

import streamlit as st

from annotations.documents import DocumentInfo, Query, document_names, get_document, next_document
from annotations.projects import ProjectInfo
from sidu_workbench.widgets import shell, view
from sidu_workbench.widgets.notices import notice
from sidu_workbench.workspace import app_store

_LISTED_EACH_WAY = 2000


@dataclass(frozen=True)
class OpenDocument:
    project: ProjectInfo
    document: DocumentInfo
    siblings: list[int]

    @property
    def position(self) -> int:
        return self.siblings.index(self.document.id)

    def neighbour(self, where: str) -> int | None:
        """`previous`, `next`, or `to-do`: the next one that the user has not annotated."""
        if where == "to-do":
            to_do = Query(self.project.id, shell.me(), status="not mine")
            return next_document(app_store(), to_do, self.document.id)
        place = self.position + (1 if where == "next" else -1)
        return self.siblings[place] if 0 <= place < len(self.siblings) else None

    def go(self, where: str) -> None:
        view.open_document(self.neighbour(where) or self.document.id)


def choose_document() -> OpenDocument:
    """Ends the page, with a hint, when there is no document."""
    store = app_store()
    wanted = view.get_number("doc")
    if linked := get_document(store, wanted):
        view.put("project", linked.project_id)
    project = shell.choose_project()
    names = document_names(store, project.id) if project else {}
    ids = list(names)
    document = get_document(store, wanted if wanted in names else ids[0]) if ids else None
    if project is None or document is None:
        notice("info", "There is no document here yet. Upload one, or start with the samples.")
        st.page_link("pages/documents.py", label="Go to Documents", icon=":material/arrow_forward:")
        st.stop()
    with st.container():
        if wanted and wanted != document.id:
            notice(
                "warning",
                "That document was removed or never existed. This is the project's first.",
            )
    view.open_document(document.id)
    opened = OpenDocument(project, document, ids)
    uses = Counter(names.values())
    listed = ids[max(0, opened.position - _LISTED_EACH_WAY) : opened.position + _LISTED_EACH_WAY]
    st.sidebar.selectbox(
        "Document",
        format_func=lambda i: names[i] if uses[names[i]] == 1 else f"{names[i]} (no. {i})",
        help="Type to search. In a project of thousands, the Documents page searches them all.",
        **view.bound_select("doc", listed, document.id, view.open_document),
    )
    return opened
