"""From a study's figure to its document in Compare."""

import json
from urllib.parse import urlencode

import streamlit as st

from sidu_core.explainers import EXPLAINERS
from sidu_workbench.studies.design import Study
from sidu_workbench.widgets import view


def compare_url(study: Study, arm: int, document_id: int, label: str | None) -> str:
    asked = _compare_view(study, arm, document_id, label)
    return f"compare?{urlencode({name: x for name, x in asked.items() if x is not None})}"


def open_in_compare(study: Study, arm: int, document_id: int, label: str) -> None:
    for name, value in _compare_view(study, arm, document_id, label).items():
        view.put(name, value)
    st.switch_page("pages/compare.py")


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
