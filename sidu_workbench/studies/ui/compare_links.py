"""Link a study's figures to their documents in Compare."""

import json
import re
from urllib.parse import urlencode

import numpy as np
import streamlit as st

from annotations.projects.people import GOLD
from annotations.projects.rights import Right
from annotations.runs import study_rows
from sidu_core.explainers import EXPLAINERS
from sidu_core.text.ranges import Ranges, merge_overlapping
from sidu_workbench.inference.model_choice import ModelChoice
from sidu_workbench.phrases import capitalised
from sidu_workbench.studies.design import Study, find_study
from sidu_workbench.studies.model_changes import model_change
from sidu_workbench.studies.wording import gold_title
from sidu_workbench.ui import user, view
from sidu_workbench.ui.notices import notice
from sidu_workbench.workspace.location import app_model_folders, app_store


def compare_url(study: Study, arm: int, document_id: int, label: str | None) -> str:
    asked = _compare_view(study, arm, document_id, label)
    return f"compare?{urlencode({name: x for name, x in asked.items() if x is not None})}"


def open_in_compare(study: Study, arm: int, document_id: int, label: str) -> None:
    for name, value in _compare_view(study, arm, document_id, label).items():
        view.put(name, value)
    st.switch_page("pages/compare.py")


def show_differences(document_id: int, model: ModelChoice, label: str, gold: Ranges) -> None:
    """On Compare, when its figures cannot be those of the study that led there."""
    origin = re.fullmatch(rf"(\d{{1,9}})-(\d{{1,4}})-{document_id}", view.get("origin"))
    study = find_study(app_store(), int(origin[1])) if origin else None
    if not (
        origin
        and study
        and user.may(Right.SEE_ALL, study.project_id)
        and int(origin[2]) < len(study.design.arms)
    ):
        view.put("origin", None)
        return
    view.put("study", study.id)  # for the way back
    arm = study.design.arms[int(origin[2])]
    its_gold = study_rows.gold_of(app_store(), study.id, document_id)
    change = model_change(app_model_folders(), arm)
    if change == "deleted":
        gone = f"The model {arm.model.name} was deleted"
        notice("warning", f"{gone}, so Compare cannot show the figures of {study.title}.")
    if not its_gold or arm.model.name != model.name:
        return
    if change == "replaced":
        notice(
            "warning",
            f"The model {model.name} has been replaced since {study.title}. These are the new "
            "model's heatmaps and figures, and not the study's.",
        )
    scored, found = its_gold.ranges(arm.matches.get(label, ())), []
    if len(scored) and _joined(scored) != _joined(gold):
        found.append(f"scored other evidence here ({gold_title(study.design.scoring.gold)})")
    if arm.model.settings.precision != model.settings.precision:
        found.append(f"ran in {arm.model.settings.precision}")
    if found:
        did = " and ".join(found)
        notice("info", f"{capitalised(study.title)} {did}, so its figures differ from these.")


def _joined(spans: Ranges) -> list[list[int]]:
    joined: list[list[int]] = merge_overlapping(spans[np.argsort(spans[:, 0])])[0].tolist()
    return joined


def _compare_view(study: Study, arm: int, document_id: int, label: str | None) -> dict[str, object]:
    """With the study's own settings, so that Compare finds its heatmaps stored."""
    design = study.design
    model, scoring, changed = design.arms[arm].model, design.scoring, {}
    for method, options in design.methods.items():
        usual = EXPLAINERS[method].choose_options(design.preset, {}).model_dump()
        changed[method] = {name: x for name, x in options.items() if x != usual.get(name)}
    changed = {method: options for method, options in changed.items() if options}
    settings = model.settings
    return {
        "doc": document_id,
        "only_gold": design.scoring.gold.annotator == GOLD,
        "origin": f"{study.id}-{arm}-{document_id}",
        "model": model.name,
        **settings.model_dump(include={"reading", "paragraphs", "max_tokens", "pooling"}),
        "clean": settings.clean or None,
        "label": label,
        "methods": ",".join(design.methods),
        "preset": design.preset,
        "options": json.dumps(changed, separators=(",", ":")) if changed else None,
        "seed": design.seed,
        **scoring.model_dump(exclude={"gold"}),
    }
