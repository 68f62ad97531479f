"""Create a project, and edit its labels."""

from typing import Literal, get_args

import streamlit as st

from annotations.projects.projects import (
    Evidence,
    LabelInfo,
    LabelSpec,
    ProjectInfo,
    add_labels,
    create_project,
    set_evidence,
)
from annotations.projects.rights import Right
from annotations.projects.schemes import SCHEMES
from annotations.spans.label_changes import change_label
from sidu_workbench.studies.wording import EVIDENCE_MEANS
from sidu_workbench.widgets import shell, user, view
from sidu_workbench.widgets.notices import announce, showing_errors

_GROUP_HELP = "A document takes at most one label of a group. Leave it empty for a free label."


@st.dialog("New project", width="medium")
def new_project_dialog() -> None:
    name = st.text_input("Project name")
    scheme = st.selectbox(
        "Start from",
        list(SCHEMES),
        help="AI readiness is the scheme of Beckh et al.: five final classes, and free path "
        "labels that carry the evidence.",
    )
    template = SCHEMES[scheme]
    groups = dict.fromkeys(label.group for label in template if label.group)
    group_lines = [
        f"{group}: {', '.join(label.name for label in template if label.group == group)}"
        for group in groups
    ]
    exclusive = st.text_area(
        "Exclusive groups",
        "\n".join(group_lines),
        placeholder="Outcome: granted, rejected",
        help="One group per line: its name, a colon, and its labels with commas between them. "
        "A document takes at most one label of each group.",
    )
    free = st.text_area(
        "Free labels",
        "\n".join(label.name for label in template if not label.group),
        help="One per line. A document may have any number of these.",
    )
    if st.button("Create project", type="primary"):
        with showing_errors():
            project = create_project(
                user.store_for(Right.ADMINISTER), name, parse_labels(exclusive, free, template)
            )
            shell.open_project(project.id)
            announce(f"Created {project.name}. Now add documents to it.")
            st.rerun()


def parse_labels(exclusive: str, free: str, template: tuple[LabelSpec, ...]) -> list[LabelSpec]:
    placed: list[tuple[str, str | None]] = []
    for number, line in enumerate(filter(str.strip, exclusive.splitlines()), start=1):
        group, colon, names = line.partition(":")
        if not colon or not group.strip():
            group, names = f"Group {number}", names or group
        placed += [(name.strip(), group) for name in names.split(",")]
    placed += [(name.strip(), None) for name in free.splitlines()]
    descriptions = {label.name: label.description for label in template}
    return [LabelSpec(name, group, descriptions.get(name, "")) for name, group in placed if name]


def evidence_form(project: ProjectInfo) -> None:
    kinds = ["not said", *get_args(Evidence)]
    store = user.store_for(Right.MANAGE, project.id)
    st.segmented_control(
        "The project's evidence is",
        disabled=not user.may(Right.MANAGE, project.id),
        required=True,
        **view.bound_choices(
            "evidence",
            kinds,
            project.evidence or kinds[0],
            lambda kind: set_evidence(store, project.id, None if kind == kinds[0] else kind),
        ),
    )
    st.caption(EVIDENCE_MEANS[project.evidence])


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
