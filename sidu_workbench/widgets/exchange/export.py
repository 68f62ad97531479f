"""Download a project, in its own format or in another tool's."""

import io

import streamlit as st

from annotations.exchange.exporting import EXPORTS, export_project
from annotations.projects import ProjectInfo
from sidu_workbench.widgets.notices import long_notice, notice, showing_errors
from sidu_workbench.workspace import app_store


def export_buttons(project: ProjectInfo) -> None:
    store, native = app_store(), EXPORTS["jsonl"]

    def content() -> bytes:
        export_project(store, project, native, out := io.BytesIO())
        return out.getvalue()

    st.download_button(
        "Export",
        content,
        file_name=f"{project.name}{native.suffix}",
        mime="application/jsonl",
        icon=":material/download:",
        help=f"{native.title}. {native.about} PDFs' page pictures stay in the workspace.",
        on_click="ignore",
    )
    if st.button("Other formats", help="Excel, CSV, doccano, Label Studio, brat and ERASER."):
        _export_dialog(project)


@st.dialog("Export in another format", width="medium")
def _export_dialog(project: ProjectInfo) -> None:
    names = [name for name in EXPORTS if name != "jsonl"]
    name = st.radio(
        "Format",
        names,
        None,
        lambda one: EXPORTS[one].title,
        captions=[EXPORTS[one].about for one in names],
        label_visibility="collapsed",
    )
    if name is None:
        return
    chosen, out = EXPORTS[name], io.BytesIO()
    with showing_errors("It was not exported"):
        with st.spinner("Writing it"):
            remarks = export_project(app_store(), project, chosen, out)
        if remarks:
            long_notice("warning", "This format does not hold everything as it is:", *remarks)
        else:
            notice("success", "Nothing had to be left out.")
        file = f"{project.name}-{name}".removesuffix(f"-{chosen.suffix[1:]}") + chosen.suffix
        st.download_button("Download", out.getvalue(), file, type="primary", on_click="ignore")
