"""Choose which of a project's labels and annotations a model learns from."""

from itertools import count
from typing import Literal

import streamlit as st

from annotations.projects.projects import ProjectInfo
from annotations.spans.training_data import Selection
from sidu_core.errors import SiduError

_UNLABELLED: dict[Literal["auto", "skip", "negative"], str] = {
    "auto": "Negative if imported together with labelled ones",
    "skip": "Leave them out",
    "negative": "Negative examples: no label applies",
}


def choose_selection(project: ProjectInfo) -> Selection:
    names = [label.name for label in project.labels]
    with st.expander("Labels, topics and examples"):
        labels = st.multiselect(
            "Labels to learn",
            names,
            placeholder="All",
            help="If they all belong to one group, the model picks exactly one of them.",
            key=f"learn-{project.id}",
        )
        topics = _choose_topics(project.id, names)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            unlabelled = st.selectbox(
                "Documents without any label",
                list(_UNLABELLED),
                format_func=_UNLABELLED.__getitem__,
                width=420,
            )
            model_labelled = st.checkbox(
                "Use model-labelled annotations too",
                help="People's labels still come first, and the model's card names its sources.",
            )
    return Selection(
        labels=tuple(labels), topics=topics, model_labelled=model_labelled, unlabelled=unlabelled
    )


def _choose_topics(project_id: int, names: list[str]) -> dict[str, str]:
    """A row per topic, and an empty one for the next."""
    topics: dict[str, str] = {}
    for row in count(1):
        left, right = st.columns([3, 1])
        members = left.multiselect(
            f"Labels to merge into topic {row}",
            names,
            placeholder="None",
            help="A topic applies when any of its labels does, and has all their evidence.",
            key=f"members-{project_id}-{row}",
        )
        name = right.text_input(f"Name of topic {row}", key=f"topic-{project_id}-{row}").strip()
        if not members and not st.session_state.get(f"members-{project_id}-{row + 1}"):
            break
        if twice := [member for member in members if member in topics]:
            raise SiduError(f"the label {twice[0]} is merged into two topics")
        topics |= dict.fromkeys(members, name or " / ".join(members))
    return topics
