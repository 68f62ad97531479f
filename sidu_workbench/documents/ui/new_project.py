"""Create a project, with its first labels."""

import streamlit as st

from annotations.projects.projects import LabelSpec, create_project
from annotations.projects.rights import Right
from annotations.projects.schemes import SCHEMES
from sidu_workbench.ui import shell, user
from sidu_workbench.ui.notices import announce, showing_errors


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
