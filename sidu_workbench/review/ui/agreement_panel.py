"""Show how far the annotators agree, and which documents need a reviewer most."""

import streamlit as st

from annotations.projects.people import Author
from annotations.projects.projects import ProjectInfo
from annotations.projects.rights import Right
from annotations.spans.document_search import Query, ids_of
from annotations.spans.fingerprint import annotation_fingerprint
from annotations.team.agreement import Agreement
from sidu_workbench.result_tables import Table
from sidu_workbench.review import agreement_tables as tables
from sidu_workbench.ui import user, view
from sidu_workbench.ui.notices import notice
from sidu_workbench.ui.table_display import Origin, show_table
from sidu_workbench.workspace.location import app_store

_DISPUTES_LISTED = 30


def show_agreement(project: ProjectInfo) -> None:
    found = agreement_in(project)
    everyone = sorted(found.annotators)
    if not found.disputes:
        notice(
            "info",
            f"Agreement is undefined. {tables.NOTHING_SHARED.reason}",
            "It counts submitted work, and work that was imported or done outside the queue.",
        )
        return
    people = st.multiselect(
        "Annotators", everyone, everyone, key=f"agreeing-{project.id}-{everyone}"
    )
    if without := tuple(who for who in everyone if who not in people):
        found = agreement_in(project, without)
    about = f"{project.name}, annotated by {'; '.join(map(str, people))}."

    def show(table: Table, links: list[tuple[str, str]] | None = None) -> None:
        show_table(table, Origin(about, project.id, Right.REVIEW), links or ())

    done = finished_gold(project)
    listed = found.most_disputed(done)[:_DISPUTES_LISTED]
    links = [("Adjudicate", f"review?part=adjudicate&doc={x.document_id}") for x in listed]
    show(tables.on_labels(project, found))
    show(tables.on_words(project, found))
    questions = list(tables.questions(project))
    if questions:
        usual = next((i for i, (_, x) in enumerate(questions) if x.label_id in found.on_words), 0)
        chosen = view.pick("question", range(len(questions)), usual)
        st.selectbox(
            "Each pair's agreement on",
            format_func=lambda index: questions[index][0],
            width=360,
            **view.bound_select("question", range(len(questions)), chosen),
        )
        show(tables.by_pair(project, found, people, *questions[chosen]))
    show(tables.most_disputed(listed, len(found.disputes), done), links)


def finished_gold(project: ProjectInfo) -> set[int]:
    return ids_of(app_store(), Query(project.id, user.current(), status="gold"))


def agreement_in(project: ProjectInfo, without: tuple[Author, ...] = ()) -> Agreement:
    fingerprint = annotation_fingerprint(app_store(), project.id, for_agreement=True)
    # The labels as the page read them, which a change may have overtaken since.
    return _agreement(project, without, repr((fingerprint, project.labels, without)))


@st.cache_resource(ttl=3600, max_entries=8, show_spinner="Comparing the annotators")
def _agreement(_project: ProjectInfo, _without: tuple[Author, ...], key: str) -> Agreement:
    return Agreement(app_store(), _project, _without)
