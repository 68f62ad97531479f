"""Add documents: samples, uploads, pasted text, or a path on the server."""

import os
from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from annotations.exchange.formats import FORMATS, path_source, stream_source, text_source
from annotations.exchange.importing import ImportReport, import_sources
from annotations.exchange.records import Source
from annotations.projects import ProjectInfo
from sidu_workbench.samples import import_samples, sample_contract, with_contract_labels
from sidu_workbench.widgets import shell, view
from sidu_workbench.widgets.notices import announce, showing_errors
from sidu_workbench.widgets.project_forms import new_project_dialog
from sidu_workbench.workspace import app_store


def show_welcome() -> None:
    st.title("SIDU Workbench")
    st.write(
        "See which words made a text classifier decide, side by side for seven explainers, "
        "and whether they are the words that people point to."
    )
    samples, contract, own = st.columns(3)
    with samples.container(border=True, height="stretch"):
        st.subheader("Look around first")
        _offer_samples("welcome")
    with contract.container(border=True, height="stretch"):
        st.subheader("Find a contract's clauses")
        _offer_contracts("welcome")
    with own.container(border=True, height="stretch"):
        st.subheader("Bring your own")
        st.write("Name your labels, or import documents that already have some.")
        with st.container(horizontal=True):
            project_buttons(None)


def project_buttons(project: ProjectInfo | None) -> None:
    if st.button(
        "Add documents", icon=":material/upload:", type="primary" if project else "secondary"
    ):
        _add_dialog(project)
    if st.button("New project", icon=":material/add:"):
        new_project_dialog()


@st.dialog("Add documents", width="medium")
def _add_dialog(project: ProjectInfo | None) -> None:
    target = st.text_input(
        "To the project",
        project.name if project else "My documents",
        help="A new name makes a new project, with the labels that the files bring.",
    )
    upload, paste, server, contract, samples = st.tabs(
        ["Upload", "Paste", "From a folder", "A contract", "Samples"]
    )
    with upload:
        files = st.file_uploader(
            "Text files, JSON Lines, or a corpus's archive",
            accept_multiple_files=True,
            help="ERASER Movies, CUAD, ContractNLI and Zaidan's reviews, as they are downloaded.",
        )
        if st.button("Add files", type="primary", disabled=not files):
            names = ", ".join(file.name for file in files)
            _import(target, names, [stream_source(file.name, file) for file in files])
    with paste, st.form("paste", border=False):
        name = st.text_input("Name", placeholder="Its first words, if left empty")
        text = st.text_area("Text", height=220)
        if st.form_submit_button("Add text", type="primary"):
            _import(target, "pasted text", [text_source(name, text)])
    with contract:
        _offer_contracts("dialog")
    with samples:
        _offer_samples("dialog")
    with server, st.form("path", border=False):
        path = st.text_input(
            "A corpus's folder, or a file, on the machine that runs the app"
        ).strip()
        file_format = st.selectbox("Format", FORMATS, None, placeholder="Detected")
        if st.form_submit_button("Import", type="primary") and path:
            expanded = Path(os.path.expanduser(path))  # noqa: PTH111
            _import(target, path, [path_source(expanded, file_format)])


def _offer_samples(place: str) -> None:
    st.write("Three fictional reviews, with model-labelled rationales to compare against.")
    if st.button("Open the samples", type="primary", key=f"samples-{place}"):
        _open(import_samples(app_store()))
        st.switch_page("pages/compare.py")


def _offer_contracts(place: str) -> None:
    file = st.file_uploader(
        "Drop in an English contract, as plain text. It goes into the project Contracts.",
        key=f"contract-{place}",
    )
    wants_sample = st.button("Try a sample contract", key=f"sample-contract-{place}")
    if file or wants_sample:
        source = stream_source(file.name, file, "text") if file else sample_contract()
        with showing_errors("Nothing was imported"):
            _open(
                import_sources(app_store(), "Contracts", "contract", [with_contract_labels(source)])
            )
            view.put("model", "contracts")
            view.put("methods", "passage")
            st.switch_page("pages/compare.py")


def _import(project_name: str, source_name: str, sources: Sequence[Source]) -> None:
    bar = st.progress(0.0, "Checking…")

    def progress(share: float) -> None:
        bar.progress(share, "Importing…")

    with showing_errors("Nothing was imported"):
        report = import_sources(app_store(), project_name, source_name, sources, progress)
        _open(report)
        announce(report.summary(), *report.remarks)
        st.rerun()
    bar.empty()


def _open(report: ImportReport) -> None:
    shell.open_project(report.project.id)
    view.open_document(report.counts.first_document)
