"""A project's labels, guidelines and kind of evidence."""

import streamlit as st

from annotations.projects.projects import MAX_GUIDELINES_LENGTH, ProjectInfo, set_guidelines
from annotations.projects.rights import Right
from sidu_workbench.settings.ui.label_editor import label_editor
from sidu_workbench.studies.ui.evidence_form import evidence_form
from sidu_workbench.ui import user
from sidu_workbench.ui.notices import announce, notice, showing_errors


def show_project_settings(project: ProjectInfo | None) -> None:
    if project is None:
        notice("info", "There is no project yet. Make one on Documents.")
        return
    st.subheader("Labels of this project")
    st.caption("Renaming a label keeps its spans.")
    label_editor(project)
    st.subheader("Guidelines")
    with st.form(f"guidelines-{project.id}", border=False):
        text = st.text_area(
            "They stand beside the text, above the labels' descriptions.",
            project.guidelines,
            height=160,
            max_chars=MAX_GUIDELINES_LENGTH,
        )
        if st.form_submit_button("Save the guidelines"):
            with showing_errors():
                set_guidelines(user.store_for(Right.MANAGE, project.id), project.id, text)
                announce("Saved the guidelines.")
                st.rerun()
    st.subheader("Evidence in this project")
    evidence_form(project)
