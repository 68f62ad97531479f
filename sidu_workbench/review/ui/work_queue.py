"""Assign documents, and follow each person's progress."""

import streamlit as st

from annotations.projects import documents
from annotations.projects.people import Author
from annotations.projects.projects import ProjectInfo, set_queue
from annotations.projects.rights import Right
from annotations.spans.layers import OPEN, SKIPPED, SUBMITTED, WITHDRAWN
from annotations.team import work, work_progress
from annotations.team.accounts import list_accounts
from annotations.team.work_progress import UNASSIGNED, Assignment, Progress
from sidu_workbench.phrases import count
from sidu_workbench.result_tables import Cell, Table
from sidu_workbench.studies.ui.choices import choose_split
from sidu_workbench.ui import user, view
from sidu_workbench.ui.notices import announce, announcing_errors, entry, notice, showing_errors
from sidu_workbench.ui.table_display import show_table
from sidu_workbench.workspace.location import app_store

_MOST_ANNOTATORS = 20
_SKIPS_LISTED = 50
_STATES = {
    OPEN: "to do",
    SUBMITTED: "submitted",
    SKIPPED: "skipped",
    WITHDRAWN: "withdrawn",
    UNASSIGNED: "annotated without being assigned",
}


def show_queue(project: ProjectInfo) -> None:
    found = work_progress.progress(app_store(), project.id)
    with st.container(horizontal=True, vertical_alignment="center"):
        _show_progress(project, found)
    if found.people:
        show_table(_per_person(found))
    if user.current().is_alone:
        notice("info", "Assigning documents needs accounts. Settings says how to turn them on.")
    else:
        _assigning(project, [who for who, own in found.people.items() if own[OPEN]])
    if skipped := work_progress.assignments(app_store(), project.id, None, _SKIPS_LISTED):
        st.subheader("Skipped")
        total = sum(own[SKIPPED] for own in found.people.values())
        st.caption(f"{len(skipped):,} of {total:,}. A skipped document goes to someone else.")
        for one in skipped:
            _assignment(project, one, one.document)


def _show_progress(project: ProjectInfo, found: Progress) -> None:
    done, how = found.annotated, "with annotations"
    if not user.current().is_alone:
        done = found.complete
        how = f"finished by {count(project.annotators_per_document, 'annotator')}"
    st.progress(
        done / max(found.documents, 1),
        f"{done:,} of {count(found.documents, 'document')} {how}; gold finished for {found.gold:,}",
    )
    if found.annotated:
        hint = "Decide which spans and labels go into each document's gold."
        st.button("Adjudicate", help=hint, on_click=view.put, args=("part", "adjudicate"))


def _per_person(found: Progress) -> Table:
    columns = {OPEN: "To do", SUBMITTED: "Submitted", SKIPPED: "Skipped"}
    notes = []
    if any(own[UNASSIGNED] for own in found.people.values()):
        columns[UNASSIGNED] = "Outside the queue"
        notes.append(
            "Work that was imported or never assigned is finished as it stands. It takes an "
            "annotator's place on its document only if its author has an account."
        )
    rows: list[list[Cell]] = [
        [str(who), *(own[state] for state in columns)] for who, own in found.people.items()
    ]
    return Table("Progress per person", ["Person", *columns.values()], rows, notes)


def show_assignments(project: ProjectInfo, document_id: int) -> None:
    """Of one document."""
    own = work_progress.assignments(app_store(), project.id, document_id, _SKIPS_LISTED)
    for one in reversed(own):
        _assignment(project, one, "")
    if others := [who for who in _team(project) if who not in (one.author for one in own)]:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            who = st.selectbox("Assign it to", others, key=f"assignee-{document_id}")
            asked = (project, document_id, who, OPEN)
            st.button("Assign", f"assign-{document_id}-{who}", on_click=_set_state, args=asked)
    elif not own:
        st.caption("Nobody is assigned to this document.")


def _assignment(project: ProjectInfo, one: Assignment, document: str) -> None:
    title, state = ("Withdraw", WITHDRAWN) if one.state in (OPEN, UNASSIGNED) else ("Reopen", OPEN)
    with st.container(horizontal=True, vertical_alignment="center"):
        entry(str(one.author), " · ".join(filter(None, [_STATES[one.state], document])), one.reason)
        st.button(
            title,
            f"{title}-{one.document_id}-{one.author}",
            on_click=_set_state,
            args=(project, one.document_id, one.author, state),
        )


def _set_state(project: ProjectInfo, document_id: int, who: Author, state: str) -> None:
    """A reviewer may ask for a further opinion, but is told that it is one."""
    store, wanted = user.store_for(Right.REVIEW, project.id), project.annotators_per_document
    with announcing_errors("Nothing was changed"):
        taken = work.set_state(store, document_id, who, state)
        if state == OPEN and taken > wanted:
            words = f"This document now has {taken} annotators. The project asks for {wanted}."
            announce(words, kind="warning")


def _team(project: ProjectInfo) -> list[Author]:
    active = (one.user for one in list_accounts(app_store()) if not one.is_disabled)
    return [who.author for who in active if who.may(Right.ANNOTATE, project.id)]


def _assigning(project: ProjectInfo, busy: list[Author]) -> None:
    store, wanted = user.store_for(Right.REVIEW, project.id), project.annotators_per_document
    st.subheader("Assign")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input(
            "Annotators per document",
            1,
            _MOST_ANNOTATORS,
            width=220,
            **view.bound(
                "per_document",
                wanted,
                lambda n: set_queue(store, project.id, n, self_service=project.self_service),
            ),
        )
        st.checkbox(
            "Annotators may take documents that still lack one",
            help="Without this, they can open only what is assigned to them here.",
            **view.bound(
                "self_service",
                project.self_service,
                lambda may: set_queue(store, project.id, wanted, self_service=may),
            ),
        )
    roles = {one.user.author: one.user.role_in(project.id) for one in list_accounts(app_store())}
    team = _team(project)
    people = st.multiselect(
        "Share documents out among",
        team,
        [who for who in team if roles[who] == "annotator"],
        key=f"team-{project.id}",
        help="Reviewers and administrators see everything, so their annotation is not blind.",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        split = choose_split(project) if documents.splits(app_store(), project.id) else None
        limit = st.number_input(
            "At most so many documents", 1, value=None, placeholder="all", width=220
        )
        if st.button("Assign", type="primary", disabled=not people):
            with showing_errors("Not all was assigned"), st.spinner("Assigning"):
                made, short = work.distribute(store, project.id, people, split, limit)
                lacking = f"{count(short, 'document')} could not get {wanted} from these people."
                announce(f"Made {count(made, 'assignment')}.", *([lacking] if short else []))
                st.rerun()
        if busy:
            with st.popover("Withdraw"):
                who = st.selectbox("All that is still to do for", busy)
                st.caption("What they have marked is kept, and returns if they are assigned again.")
                asked = (store, project.id, who)
                st.button(
                    "Withdraw them", f"withdraw-{who}", on_click=work.withdraw_all, args=asked
                )
