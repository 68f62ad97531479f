"""Show a study's settings, score it again, or delete it."""

import streamlit as st

from annotations.projects.projects import ProjectInfo
from annotations.projects.rights import Right
from annotations.runs import study_rows
from sidu_workbench.result_tables import in_one_file
from sidu_workbench.studies import planning, wording
from sidu_workbench.studies.design import Scoring, Study
from sidu_workbench.studies.judging import judged_precision
from sidu_workbench.studies.summary_tables import Tables
from sidu_workbench.studies.ui.choices import choose_scoring
from sidu_workbench.studies.ui.evidence_form import evidence_form
from sidu_workbench.studies.ui.study_form import show_new
from sidu_workbench.ui import user
from sidu_workbench.ui.notices import facts_list, showing_errors
from sidu_workbench.ui.table_display import Origin, offer_files
from sidu_workbench.workspace.location import app_store


def show_settings(project: ProjectInfo, study: Study, tables: Tables) -> None:
    facts = wording.facts(study, project)
    facts_list(facts | {"Notes": "\n".join(study.sample.notes)})
    offer_files(
        f"study-{study.id}",
        lambda writer: in_one_file(
            [
                *tables.every(facts),
                *filter(None, [judged_precision(app_store(), study, tables.caveats)]),
            ],
            writer,
        ),
        Origin(wording.source(study, project, tables.summary), project.id),
        "All tables as ",
    )
    evidence_form(project)
    if not user.may(Right.REVIEW, project.id):
        return
    store = user.store_for(Right.REVIEW, project.id)
    st.subheader("Score again")
    st.caption(
        "The same documents and their stored explanations are scored against today's annotations. "
        "No model runs, and this study stays as it is."
    )
    scoring = choose_scoring(project, study.design.scoring, f"again_{study.id}_")
    if st.button("Score again", "score-with-these", type="primary"):
        rescore(project, study, scoring)
    st.divider()
    with st.popover("Delete this study"):
        st.write("Its scores are deleted. The explanations and all annotations stay.")
        st.button("Delete", on_click=study_rows.remove, args=(store, study.id))


def rescore(project: ProjectInfo, study: Study, scoring: Scoring) -> None:
    with showing_errors("It was not scored again"), st.spinner("Reading the annotations"):
        show_new(
            planning.score_again(user.store_for(Right.REVIEW, project.id), project, study, scoring)
        )
