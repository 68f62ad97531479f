"""Offer a new user ways to begin: the samples, and a contract to drop in."""

from typing import NoReturn

import streamlit as st

from annotations.exchange.formats.common.options import Options
from annotations.exchange.importing.import_formats import DOCUMENT
from annotations.exchange.importing.importer import ImportReport, import_sources
from annotations.exchange.importing.record_sources import files_source
from annotations.projects.projects import ProjectInfo
from annotations.projects.rights import Right
from sidu_workbench.documents.ui.document_list import turn_to
from sidu_workbench.samples import import_sample, samples, with_contract_labels
from sidu_workbench.ui import shell, user, view
from sidu_workbench.ui.notices import showing_errors
from sidu_workbench.workspace.model_folders import usual_model_setting

ABOUT_SAMPLES = (
    "The samples are fictional. A language model wrote them and marked their evidence, which is "
    "shown as model-labelled. The first use of each downloads a model."
)


def offer_samples(place: str) -> None:
    for cell, (name, sample) in zip(st.columns(len(samples())), samples().items(), strict=True):
        with cell.container(border=True, height="stretch", vertical_alignment="distribute"):
            st.markdown(f"**{sample.title}**  \n{sample.about}")
            title = f"Open {sample.title[0].lower()}{sample.title[1:]}".replace(" a ", " the ", 1)
            if st.button(title, f"sample-{name}-{place}", type="primary"):
                with showing_errors("Nothing was imported"):
                    report, model = import_sample(user.store_for(Right.ADMINISTER), sample)
                    _open_brief(report, model)
    st.caption(ABOUT_SAMPLES)


def offer_other_samples(project: ProjectInfo) -> None:
    """Whoever looks at one sample will want the next."""
    is_sample = any(project.name == sample.project for sample in samples().values())
    if is_sample and user.may(Right.ADMINISTER):
        st.subheader("All samples", anchor=False)
        offer_samples("list")


def offer_contracts(place: str) -> None:
    file = st.file_uploader(
        "Drop in an English contract, as PDF, Word or text. It goes into the project Contracts.",
        key=f"contract-{place}",
    )
    if file:
        store, source = (
            user.store_for(Right.ADMINISTER),
            files_source([(file.name, file)], Options(DOCUMENT)),
        )
        with showing_errors("Nothing was imported"):
            report = import_sources(store, "Contracts", file.name, [with_contract_labels(source)])
            store.save_setting(usual_model_setting(report.project.id), "contracts")
            _open_brief(report, "contracts")


def open_imported(report: ImportReport) -> None:
    shell.open_project(report.project.id)
    view.open_document(report.counts.first_document)
    if report.counts.first_document:
        turn_to(report.project.id, report.counts.first_document)


def _open_brief(report: ImportReport, model: str) -> NoReturn:
    open_imported(report)
    view.put("model", model)
    view.put("methods", "passage")
    st.switch_page("pages/brief.py")
