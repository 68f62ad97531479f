"""Edit a project's labels, and add new ones."""

from typing import Literal

import streamlit as st

from annotations.projects.projects import LabelInfo, LabelSpec, ProjectInfo, add_labels
from annotations.projects.rights import Right
from annotations.spans.label_changes import change_label
from sidu_workbench.ui import user
from sidu_workbench.ui.notices import announce, showing_errors

_GROUP_HELP = "A document takes at most one label of a group. Leave it empty for a free label."


def label_editor(project: ProjectInfo) -> None:
    for label in project.labels:
        _label_form(project, label)
    _label_form(project, None)


def _label_form(project: ProjectInfo, label: LabelInfo | None) -> None:
    key = f"label-{label.id}" if label else f"new-label-{project.id}-{len(project.labels)}"
    shown = label or LabelSpec("")
    is_first = label == (project.labels[0] if project.labels else None)
    titles: Literal["visible", "collapsed"] = "visible" if is_first else "collapsed"
    with st.form(key, border=False):
        cells = st.columns([3, 2, 6, 1.2], vertical_alignment="bottom")
        wanted = LabelSpec(
            cells[0].text_input(
                "Label", shown.name, placeholder="A new label", label_visibility=titles
            ),
            cells[1].text_input(
                "Group", shown.group or "", help=_GROUP_HELP, label_visibility=titles
            ),
            cells[2].text_input("Description", shown.description, label_visibility=titles),
        )
        if cells[3].form_submit_button("Save" if label else "Add", width="stretch"):
            with showing_errors():
                store = user.store_for(Right.MANAGE, project.id)
                if label:
                    change_label(store, label.id, wanted)
                else:
                    add_labels(store, project.id, [wanted])
                announce(f"Saved the label {wanted.name}.")
                st.rerun()
