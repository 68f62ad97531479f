"""Edit a project's labels, and add new ones."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from annotations.projects.projects import (
    LabelGoneError,
    LabelInfo,
    LabelSpec,
    ProjectInfo,
    add_labels,
)
from annotations.projects.rights import Right
from annotations.spans.label_changes import change_label
from annotations.spans.label_removal import set_retired
from sidu_workbench.settings.ui.label_removal_dialog import removal_dialog
from sidu_workbench.ui import forms, user
from sidu_workbench.ui.forms import EditForm, Texts
from sidu_workbench.ui.notices import announce, announcing_errors, notice, showing_errors

_GROUP_HELP = "A document takes at most one label of a group. Leave it empty for a free label."
_WIDTHS = (3, 2, 5, 1.1, 1.6)


def label_editor(project: ProjectInfo) -> None:
    offered = [label for label in project.labels if not label.is_retired]
    retired = [label for label in project.labels if label.is_retired]
    # Each list has a container, so that a label from elsewhere does not move the forms below it.
    with st.container():
        for label in offered:
            _label_form(project, label, has_titles=label == offered[0])
    _new_label_form(project, has_titles=not offered)
    with st.container():
        if retired:
            st.subheader("Retired labels")
            st.caption("They keep their annotations, and are not offered for new ones.")
        for label in retired:
            _label_form(project, label, has_titles=False)


def _label_form(project: ProjectInfo, label: LabelInfo, *, has_titles: bool) -> None:
    name = f"label-{label.id}"
    form = EditForm(name, _texts(label), partial(_save, project.id, label.id))
    with st.container(key=f"{name}-row"), st.form(name, border=False):
        cells = st.columns(_WIDTHS, vertical_alignment="bottom")
        _inputs(cells, form.seen, form.key, has_titles=has_titles)
        with cells[3]:
            form.save_button("Save", is_wide=True)
        is_going = cells[4].form_submit_button("Remove…", key=f"{name}-remove", width="stretch")
        if label.is_retired:
            asked = (project.id, label)
            st.form_submit_button(
                "Bring back", key=f"{name}-back", on_click=_bring_back, args=asked
            )
        form.show_outcome()
    if is_going:
        removal_dialog(project, label)


def _new_label_form(project: ProjectInfo, *, has_titles: bool) -> None:
    key = forms.blank_form_key(name := f"new-label-{project.id}")
    with st.form(key, border=False):
        cells = st.columns(_WIDTHS, vertical_alignment="bottom")
        blank = _texts(LabelSpec(""))
        typed = _inputs(cells, blank, lambda part: f"{key}-{part}", has_titles=has_titles)
        if added := st.session_state.pop("added_label", None):
            notice("success", f"Added the label {added}.")
        if cells[3].form_submit_button("Add", width="stretch"):
            with showing_errors():
                add_labels(
                    user.store_for(Right.MANAGE, project.id), project.id, [LabelSpec(**typed)]
                )
                st.session_state["added_label"] = typed["name"]
                forms.clear_form(name)
                st.rerun()


def _inputs(
    cells: Sequence[DeltaGenerator], shown: Texts, key: Callable[[str], str], *, has_titles: bool
) -> Texts:
    titles: Literal["visible", "collapsed"] = "visible" if has_titles else "collapsed"
    # A one-line input would run the lines of a description from Teach together.
    description_input = cells[2].text_area if "\n" in shown["description"] else cells[2].text_input
    hint = None if shown["name"] else "A new label"
    return {
        "name": cells[0].text_input(
            "Label", shown["name"], key=key("name"), placeholder=hint, label_visibility=titles
        ),
        "group": cells[1].text_input(
            "Group", shown["group"], key=key("group"), help=_GROUP_HELP, label_visibility=titles
        ),
        "description": description_input(
            "Description", shown["description"], key=key("description"), label_visibility=titles
        ),
    }


def _texts(label: LabelSpec) -> Texts:
    return {"name": label.name, "group": label.group or "", "description": label.description}


def _save(project_id: int, label_id: int, seen: Texts, typed: Texts) -> str:
    store = user.store_for(Right.MANAGE, project_id)
    try:
        change_label(store, label_id, LabelSpec(**typed), seen=LabelSpec(**seen))
    except LabelGoneError as error:  # its form goes too, so the text is kept in the message
        mine = (f"Your {name}: {text}" for name, text in typed.items() if text != seen[name])
        announce(f"Not saved: {error} in another tab or by someone else.", *mine, kind="error")
        raise
    return f"Saved the label {typed['name']}."


def _bring_back(project_id: int, label: LabelInfo) -> None:
    with announcing_errors("Nothing was changed"):
        set_retired(user.store_for(Right.MANAGE, project_id), label.id, is_retired=False)
        announce(f"Brought back the label {label.name}.")
