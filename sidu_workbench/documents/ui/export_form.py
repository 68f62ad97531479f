"""Download a project, in its own format or in another tool's."""

from functools import partial
from tempfile import TemporaryFile
from typing import Final

import streamlit as st

from annotations.exchange.exporting.export_formats import EXPORTS
from annotations.exchange.exporting.exporter import export_project
from annotations.projects.projects import ProjectInfo
from annotations.projects.rights import Right
from sidu_workbench.ui import user
from sidu_workbench.ui.dialogs import lasting_dialog, open_dialog
from sidu_workbench.ui.download_link import download_link
from sidu_workbench.ui.notices import long_notice, notice, showing_errors

_TITLE = "Export"
_WIDTH: Final = "medium"
_CHECKING_PDFS = "Placing the spans. PDFs from an earlier release are read again first."


def export_buttons(project: ProjectInfo) -> None:
    store, native = user.store_for(Right.REVIEW, project.id), EXPORTS["jsonl"]
    download_link(
        "Export",
        f"{project.name}{native.suffix}",
        partial(export_project, store, project, native),
        Right.REVIEW,
        project.id,
        hint=f"{native.title}. {native.about} PDFs' page pictures stay in the workspace.",
    )
    others = "Excel, CSV, highlighted PDFs, doccano, Label Studio, brat and ERASER."
    if st.button("Other formats", help=others):
        st.dialog(_TITLE, width=_WIDTH)(_show_formats)(project, only_gold=False)


def gold_export_button(project: ProjectInfo) -> None:
    st.sidebar.button("Export the gold", width="stretch", on_click=open_dialog, args=(_TITLE,))
    lasting_dialog(_TITLE, partial(_show_formats, project, only_gold=True), _WIDTH)


def _show_formats(project: ProjectInfo, *, only_gold: bool) -> None:
    names = [name for name in EXPORTS if only_gold or name != "jsonl"]
    if only_gold:
        st.caption("The documents whose gold is finished, with the gold alone.")
    name = st.radio(
        "Format",
        names,
        0 if only_gold else None,
        lambda one: EXPORTS[one].title,
        captions=None if only_gold else [EXPORTS[one].about for one in names],
        label_visibility="collapsed",
    )
    if name is None:
        return
    store, chosen = user.store_for(Right.REVIEW, project.id), EXPORTS[name]
    write = partial(export_project, store, project, chosen, only_gold=only_gold)
    with showing_errors("It was not exported"):
        doing = _CHECKING_PDFS if name == "pdf" else "Checking what it holds"
        with st.spinner(doing), TemporaryFile(dir=store.folder) as trial:
            remarks = write(trial)
        if remarks:
            long_notice("warning", "This format does not hold everything as it is:", *remarks)
        else:
            notice("success", "Nothing had to be left out.")
        stem = f"{project.name}{'-gold' if only_gold else ''}-{name}".removesuffix(
            f"-{chosen.suffix[1:]}"
        )
        download_link(
            "Download", stem + chosen.suffix, write, Right.REVIEW, project.id, style="primary"
        )
