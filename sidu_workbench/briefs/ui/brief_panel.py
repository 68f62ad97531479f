"""The brief of one document under one model, and its report."""

from dataclasses import asdict
from functools import partial
from typing import IO
from urllib.parse import urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from annotations.projects.people import record_heatmap_view
from annotations.projects.rights import Right
from annotations.runs import results
from annotations.spans.access import access_to
from annotations.spans.layers import read_layers
from annotations.store import Store
from sidu_core.api import DEFAULT_SEED
from sidu_core.explainers import EXPLAINERS
from sidu_core.explainers.interface import PRESETS
from sidu_core.explainers.passage import PASSAGE
from sidu_core.explanation import Explanation
from sidu_workbench.briefs.assembling import load_brief
from sidu_workbench.briefs.content import Brief, StoredFindings
from sidu_workbench.briefs.plans import plan_brief
from sidu_workbench.briefs.rendering import Controls, render_brief
from sidu_workbench.briefs.report import write_report
from sidu_workbench.inference.label_matching import project_labels
from sidu_workbench.inference.model_choice import ModelChoice
from sidu_workbench.inference.plans import plan_explanation, plan_prediction
from sidu_workbench.inference.thresholds import with_thresholds
from sidu_workbench.inference.ui import label_picker, model_picker, reading_form, worker_status
from sidu_workbench.inference.ui.explainer_form import Choice, chosen_explainers
from sidu_workbench.ui import components, job_watch, user, view
from sidu_workbench.ui.document_picker import OpenDocument
from sidu_workbench.ui.download_link import download_link
from sidu_workbench.viewer.ui.original_pages import about_original
from sidu_workbench.workspace.location import app_model_folders, app_store


def show_brief(opened: OpenDocument, model: ModelChoice, actions: DeltaGenerator) -> None:
    if label := st.session_state.pop("heatmap_of", None):
        _open_heatmap(label)
    store, project, document = app_store(), opened.project, opened.document
    if name := st.session_state.pop("teaching_of", None):
        view.put("taught", next((x.id for x in project.labels if x.name == name), None))
        view.put("teach", None)
        st.switch_page("pages/teach.py")
    on_cpu = worker_status.runs_on_cpu()
    predicting = plan_prediction(
        app_model_folders(), document.text_hash, model, document.word_count, on_cpu=on_cpu
    )
    known = results.load_prediction(store, predicting.key)
    thresholds = label_picker.saved_thresholds(known) if known else {}
    job = plan_brief(predicting, thresholds)
    if not job_watch.ensure(project.id, job, "Reading the document"):
        return
    if known is None:  # it has ended this very moment
        st.rerun()
    prediction = with_thresholds(known, thresholds)
    model_picker.remember_model(project, model.name)
    record_heatmap_view(user.store_for(Right.OPEN, project.id), user.me(), document.text_hash)
    found = StoredFindings.model_validate(results.load_record(store, job.key))

    def load(store: Store) -> Brief:
        """The rights and the verdicts as they are by then."""
        access = access_to(store, opened.access.user, document.id)
        access.require_sight()
        layers = access.visible(read_layers(store, document.id))
        return load_brief(store, project, document, layers, model.name, prediction, found)

    matches = project_labels(store, project, model.name, list(prediction.probabilities))
    original = about_original(project.id, document)
    controls = Controls(
        partial(_heatmap_url, document.id, model.name),
        user.me().name,
        user.may(Right.EXPLAIN, project.id),
        [name for name, own in matches.items() if own and user.may(Right.REVIEW, project.id)],
        teach_url=f"teach?{urlencode({'project': project.id, 'model': model.name})}"
        if user.may(Right.REVIEW, project.id)
        else "",
        has_pages=original is not None,
    )
    brief = load(store)
    data = components.identity(user.current()) | {
        "document": document.id,
        "brief": job.key,
        "html": str(render_brief(brief, controls)),
        "original": original,
        "labels": [asdict(label) for label in project.labels],
        "authors": list(brief.evidence.authors),
        "canTry": controls.can_try,
        "probabilities": dict(prediction.probabilities),
        "measured": [x for x in prediction.probabilities if brief.standing(x) == "measured"],
        "judgeable": list(controls.judgeable),
        "predicted": list(prediction.predicted),
        "bySentence": bool(prediction.strongest),
    }
    components.mount(
        "brief",
        "brief",
        data,
        heatmap=partial(st.session_state.__setitem__, "heatmap_of"),
        teach=partial(st.session_state.__setitem__, "teaching_of"),
        judged=lambda _: None,
    )
    if user.may(Right.REVIEW, project.id) and not {*prediction.predicted} <= {*controls.judgeable}:
        st.caption(
            "A label can be accepted or rejected once Compare has matched it to the project's."
        )
    guarded, choices = user.store_for(Right.OPEN, project.id), chosen_explainers()

    def write(out: IO[bytes]) -> None:
        brief = load(guarded)
        further = _stored_heatmaps(guarded, document.text_hash, model, brief, choices)
        out.write(write_report(brief, further).encode())

    with actions:
        hint = "One HTML file, with this brief and the heatmaps that are stored for its labels."
        download_link(
            "Report",
            f"{document.name}.html",
            write,
            Right.OPEN,
            project.id,
            style="primary",
            hint=hint,
        )


def _stored_heatmaps(
    store: Store, text_hash: str, model: ModelChoice, brief: Brief, choices: list[Choice]
) -> list[Explanation]:
    """Of each explainer, the first that is stored: as set on Compare, or else at a preset."""
    presets = [
        Choice(explainer, explainer.choose_options(preset, {}), DEFAULT_SEED)
        for explainer in EXPLAINERS.values()
        for preset in reversed(PRESETS)
    ]
    found: dict[tuple[str, str], Explanation] = {}
    for label in brief.prediction.predicted:
        for one in (*choices, *presets):
            job = plan_explanation(
                text_hash, model, brief.prediction, one.explainer, one.options, label, one.seed
            )
            if (label, one.explainer.name) not in found and (
                stored := results.find_explanation(store, job.key, brief.text)
            ):
                found[label, one.explainer.name] = stored
    return list(found.values())


def _heatmap_url(document_id: int, model: str, label: str) -> str:
    return f"compare?{urlencode({'doc': document_id, 'model': model, 'label': label})}"


def _open_heatmap(label: object) -> None:
    for name in reading_form.URL_NAMES:
        view.put(name, None)
    if PASSAGE.name not in view.get("methods", PASSAGE.name).split(","):
        view.put("methods", f"{PASSAGE.name},{view.get('methods')}")
    view.put("label", label)
    st.switch_page("pages/compare.py")
