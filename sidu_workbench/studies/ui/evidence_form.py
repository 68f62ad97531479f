"""Say whether a project's evidence is sufficient or comprehensive."""

from typing import get_args

import streamlit as st

from annotations.projects.projects import Evidence, ProjectInfo, set_evidence
from annotations.projects.rights import Right
from sidu_workbench.studies.wording import EVIDENCE_MEANS
from sidu_workbench.ui import user, view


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
