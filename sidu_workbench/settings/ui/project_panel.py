"""A project's labels, guidelines and kind of evidence."""

from functools import partial

import streamlit as st

from annotations.projects.projects import MAX_GUIDELINES_LENGTH, ProjectInfo, set_guidelines
from annotations.projects.rights import Right
from sidu_workbench.settings.ui.label_editor import label_editor
from sidu_workbench.studies.ui.evidence_form import evidence_form
from sidu_workbench.ui import user
from sidu_workbench.ui.forms import EditForm, Texts
from sidu_workbench.ui.notices import notice


def show_project_settings(project: ProjectInfo | None) -> None:
    if project is None:
        notice("info", "There is no project yet. Make one on Documents.")
        return
    st.subheader("Labels of this project")
    st.caption("Renaming a label keeps its spans.")
    label_editor(project)
    st.subheader("Guidelines")
    _guidelines_form(project)
    st.subheader("Evidence in this project")
    evidence_form(project)


def _guidelines_form(project: ProjectInfo) -> None:
    name = f"guidelines-{project.id}"
    form = EditForm(name, {"text": project.guidelines}, partial(_save_guidelines, project.id))
    with st.form(name, border=False):
        st.text_area(
            "They stand beside the text, above the labels' descriptions.",
            form.seen["text"],
            height=160,
            max_chars=MAX_GUIDELINES_LENGTH,
            key=form.key("text"),
        )
        form.save_button("Save the guidelines")
        form.show_outcome()


def _save_guidelines(project_id: int, seen: Texts, typed: Texts) -> str:
    store = user.store_for(Right.MANAGE, project_id)
    set_guidelines(store, project_id, typed["text"], seen=seen["text"])
    return "Saved the guidelines."
