"""Step through a study's unmarked top passages, blind to who proposed them."""

from dataclasses import replace
from html import escape

import streamlit as st

from annotations.projects.documents import get_document, get_text
from annotations.projects.originals import layout_of
from annotations.projects.projects import ProjectInfo
from annotations.projects.rights import Right
from annotations.runs import study_rows
from annotations.spans.document_search import Query, ids_of
from annotations.spans.verdicts import Passage, Verdicts, judge
from sidu_core.outline.outline import outline_of
from sidu_core.text.display_rows import context_of
from sidu_workbench.phrases import count
from sidu_workbench.studies.design import Study, list_studies
from sidu_workbench.studies.judging import still_asked, to_judge
from sidu_workbench.ui import user, view
from sidu_workbench.ui.notices import announcing_errors, entry, notice
from sidu_workbench.viewer.ui.original_pages import show_citation
from sidu_workbench.workspace.location import app_store
from sidu_workbench.workspace.model_versions import version_name

_CONTEXT = 400  # characters on either side


def show_judging(project: ProjectInfo) -> None:
    store = app_store()
    studies = {study.id: study for study in list_studies(store, project.id)}
    st.caption(
        "An explainer may find valid evidence that nobody marked. These are a study's top "
        "sentences outside the gold, mixed with random ones. Who proposed each is not shown."
    )
    if not studies:
        notice("info", "The passages come from a study, and this project has none yet.")
        st.page_link("pages/studies.py", label="Go to Studies", icon=":material/arrow_forward:")
        return
    study = studies[view.pick("study", list(studies), next(iter(studies)))]
    st.selectbox(
        "Study",
        format_func=lambda i: f"Study {i}: {count(studies[i].sample.documents, 'document')}",
        width=360,
        **view.bound_select("study", list(studies), study.id),
    )
    proposed = _passages(study, repr((store.identity, study, study_rows.tally(store, study.id))))
    removed = ids_of(store, Query(project.id, user.current(), status="removed"))
    ranked = still_asked(proposed, project, removed)
    verdicts = Verdicts(store, project.id)
    left = [(rank, passage) for rank, passage in ranked if verdicts.of(passage) is None]
    firsts = sum(rank == 0 for rank, _ in left)
    words = f"{len(ranked) - len(left):,} of {len(ranked):,} judged"
    words += f"; {firsts:,} more complete the top-1 figures" if firsts else ""
    st.progress(1 - len(left) / max(len(ranked), 1), words)
    if dropped := len(proposed) - len(ranked):
        st.caption(
            f"Left out: {count(dropped, 'passage')} whose document was removed, "
            "or whose label is no longer offered."
        )
    put_off: list[Passage] = st.session_state.setdefault("put_off", [])
    waiting = [passage for _, passage in left]
    turn = next(
        (x for x in waiting if x not in put_off), next((x for x in put_off if x in waiting), None)
    )
    if turn:
        versions = (version_name(arm.model.name, arm.weights) for arm in study.design.arms)
        _ask(project, turn, ", ".join(dict.fromkeys(versions)))
    else:
        notice("success", "No passage is left to judge. The figures are under Beyond the papers.")
        st.page_link("pages/studies.py", label="Go to Studies", icon=":material/arrow_forward:")
    if st.session_state.get(f"judged-{project.id}"):
        st.button("Take my last verdict back", type="tertiary", on_click=_undo, args=(project,))


@st.cache_resource(ttl=600, max_entries=4, show_spinner="Gathering the passages")
def _passages(_study: Study, key: str) -> list[tuple[int, Passage]]:
    return to_judge(app_store(), _study)


def _ask(project: ProjectInfo, passage: Passage, models: str) -> None:
    store, (start, end) = app_store(), (passage.start, passage.end)
    document = get_document(store, passage.document_id)
    assert document, "a purge changes the study, and with it the list"
    text = get_text(store, document.text_hash)
    labels = [label for label in project.labels if label.id in passage.label_ids]
    question = f"Is the highlighted passage evidence for {' or '.join(x.name for x in labels)}?"
    layout = layout_of(store, document.id)
    cited = outline_of(text, layout.structure).citation_and_page(start, end)
    place = document.name if layout.original or not cited else f"{document.name} · {cited}"
    before, after = context_of(text, start, end, _CONTEXT)
    key = repr(passage)  # so that a second click cannot fall on the next passage
    with st.container(border=True):
        entry(question, place, " ".join(label.description for label in labels))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            valid = passage
            if len(labels) > 1:
                label = st.selectbox(
                    "If so, for", labels, format_func=lambda x: x.name, key=f"label {key}"
                )
                valid = replace(passage, label_ids=(label.id,))
            st.button(
                "Valid evidence",
                f"yes {key}",
                shortcut="Y",
                on_click=_judge,
                args=(project, valid, True, models),
            )
            st.button(
                "Not valid",
                f"no {key}",
                shortcut="N",
                on_click=_judge,
                args=(project, passage, False, models),
            )
            st.button("Later", f"later {key}", shortcut="L", on_click=_put_off, args=(passage,))
        marked = f"<mark>{escape(text[start:end])}</mark>"
        st.html(f'<p class="sidu-passage" dir="auto">{escape(before)}{marked}{escape(after)}</p>')
        show_citation(f"View {cited}", project.id, document, (start, end), question)
    if project.guidelines:
        with st.expander("Guidelines"):
            entry("", "", project.guidelines)


def _judge(project: ProjectInfo, passage: Passage, is_valid: bool, models: str) -> None:
    store = user.store_for(Right.REVIEW, project.id)
    with announcing_errors("The verdict was not saved"):
        judge(store, passage, is_valid, model=models)
        st.session_state.setdefault(f"judged-{project.id}", []).append(passage)


def _undo(project: ProjectInfo) -> None:
    if judged := st.session_state[f"judged-{project.id}"]:
        store = user.store_for(Right.REVIEW, project.id)
        with announcing_errors("The verdict was not taken back"):
            # Even if it is refused, or it would stand in the way of the earlier ones for good.
            judge(store, judged.pop(), None)


def _put_off(passage: Passage) -> None:
    st.session_state["put_off"] = [
        *(x for x in st.session_state["put_off"] if x != passage),
        passage,
    ]
