"""Add documents: samples, uploads, pasted text, or a path on the server."""

import os
from functools import partial
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from annotations.exchange.importing.importer import ImportReport, import_sources
from annotations.exchange.importing.record_sources import files_source, path_source, text_source
from annotations.projects.projects import ProjectInfo
from annotations.projects.rights import Right
from annotations.store import Store
from sidu_workbench.documents.ui import welcome
from sidu_workbench.documents.ui.import_preview import forget_drafts, preview_import
from sidu_workbench.documents.ui.new_project import new_project_dialog
from sidu_workbench.ui import user
from sidu_workbench.ui.notices import announce, showing_errors

_SKIPPED_LISTED = 50


def show_welcome() -> None:
    st.title("SIDU Workbench")
    st.write(
        "See what a text classifier decides about a document, which passages made it decide, "
        "and whether they are the ones that people point to."
    )
    st.subheader("Start with a sample", anchor=False)
    welcome.offer_samples("welcome")
    contract, own = st.columns(2)
    with contract.container(border=True, height="stretch"):
        st.subheader("Find a contract's clauses", anchor=False)
        welcome.offer_contracts("welcome")
    with own.container(border=True, height="stretch"):
        st.subheader("Bring your own", anchor=False)
        st.write("Name your labels, or import documents that already have some.")
        with st.container(horizontal=True):
            project_buttons(None)


def project_buttons(project: ProjectInfo | None) -> None:
    if st.button(
        "Add documents", icon=":material/upload:", type="primary" if project else "secondary"
    ):
        _add_dialog(project)
    if user.may(Right.ADMINISTER) and st.button("New project", icon=":material/add:"):
        new_project_dialog()


@st.dialog("Add documents", width="large", on_dismiss=forget_drafts)
def _add_dialog(project: ProjectInfo | None) -> None:
    if project and not user.may(Right.ADMINISTER):
        upload, paste = st.tabs(["Upload", "Paste"])
        _offer_files(user.store_for(Right.REVIEW, project.id), project.name, upload, paste)
        return
    store = user.store_for(Right.ADMINISTER)
    target = st.text_input(
        "To the project",
        project.name if project else "My documents",
        help="A new name makes a new project, with the labels that the files bring.",
    )
    upload, paste, server, contract, samples = st.tabs(
        ["Upload", "Paste", "From a folder", "A contract", "Samples"]
    )
    _offer_files(store, target, upload, paste)
    with contract:
        welcome.offer_contracts("dialog")
    with samples:
        welcome.offer_samples("dialog")
    with server:
        with (
            st.form("path", border=False),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            path = st.text_input("A folder or a file on the machine that runs the app").strip()
            st.form_submit_button("Read it", on_click=forget_drafts)
        if path:
            source = partial(path_source, Path(os.path.expanduser(path)))  # noqa: PTH111
            _finish(preview_import(store, "path", target, path, path, source))


def _offer_files(store: Store, target: str, upload: DeltaGenerator, paste: DeltaGenerator) -> None:
    with upload:
        files = st.file_uploader(
            "PDF, Word, HTML, Markdown or text; a table; another tool's export; or a ZIP of these",
            accept_multiple_files=True,
            help="Tables: CSV, TSV, Excel and JSON. Tools: doccano, Label Studio, brat and "
            "INCEpTION. Corpora, as they are downloaded: ERASER, CUAD, ContractNLI and Zaidan's.",
        )
        if files:
            source = partial(files_source, [(file.name, file) for file in files])
            names, ids = ", ".join(file.name for file in files), [file.file_id for file in files]
            _finish(preview_import(store, "upload", target, names, ids, source))
    with paste, st.form("paste", border=False):
        name = st.text_input("Name", placeholder="Its first words, if left empty")
        text = st.text_area("Text", height=220)
        if st.form_submit_button("Add text", type="primary"):
            with showing_errors("Nothing was imported"):
                _finish(import_sources(store, target, "pasted text", [text_source(name, text)]))


def _finish(report: ImportReport | None) -> None:
    if report:
        welcome.open_imported(report)
        forget_drafts()
        announce(report.summary(), *report.skipped[:_SKIPPED_LISTED], *report.remarks)
        st.rerun()
