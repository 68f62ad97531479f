"""Choose a model, and say what a reader of its results must know about it."""

import json
from collections.abc import Iterable
from functools import partial
from html import escape

import streamlit as st

from annotations.projects.projects import ProjectInfo
from annotations.projects.rights import Right
from sidu_core.models.sources import BUILT_IN
from sidu_workbench.inference.caveats import about_unchecked, model_caveats
from sidu_workbench.ui import user, view
from sidu_workbench.ui.notices import notice
from sidu_workbench.workspace.location import app_model_folders, app_store, server_store
from sidu_workbench.workspace.model_folders import usual_model_setting
from sidu_workbench.workspace.model_sharing import sync_models

_RECENT_MODELS = 12
_LONGEST_IN_THE_BOX = 24  # characters; a longer name is also written out below it
_ONLY_THESE = "Only an administrator of the server can add one."
_HELP = "Choose from the list, or type the Hugging Face name or the folder of a classifier."


def choose_model_name(project: ProjectInfo | None) -> str:
    name = _wanted(project)
    view.put("model", name)
    st.selectbox(
        "Model",
        accept_new_options=user.may(Right.ADMINISTER),
        help=_HELP if user.may(Right.ADMINISTER) else _ONLY_THESE,
        **view.bound_select("model", _known(name), name),
    )
    if len(name) > _LONGEST_IN_THE_BOX:
        st.html(f'<small class="sidu-whole-name">{escape(name)}</small>')
    return name


def choose_second_name(first: str) -> str | None:
    name = view.get("beside").strip()
    chosen = name if name and name != first and may_use(name) else None
    view.put("beside", chosen)
    others = [other for other in _known(name if chosen else first) if other != first]
    title = "Second model: on" if chosen else "Second model"
    st.popover(title, type="tertiary", key="second-model").selectbox(
        "Beside it",
        accept_new_options=user.may(Right.ADMINISTER),
        help="A second model, whose heatmaps stand beside the first one's.",
        format_func=lambda other: other or "No second model",
        width=400,
        **view.bound_select("beside", ["", *others], chosen or ""),
    )
    return chosen


def choose_model_names(project: ProjectInfo) -> list[str]:
    chosen: dict[int, list[str]] = st.session_state.setdefault("study_models", {})
    names = list(filter(may_use, chosen.setdefault(project.id, [_wanted(project)])))
    st.multiselect(
        "Models",
        accept_new_options=user.may(Right.ADMINISTER),
        help=_HELP if user.may(Right.ADMINISTER) else _ONLY_THESE,
        **view.bound_choices(
            "models", _known(*names), names, partial(chosen.__setitem__, project.id)
        ),
    )
    return names


def may_use(name: str) -> bool:
    """Any other name would be a download or a path on the server."""
    return user.may(Right.ADMINISTER) or name in _known()


def _wanted(project: ProjectInfo | None) -> str:
    sync_models(server_store())  # only pages that show a model wait for one to arrive
    name = view.get("model").strip()
    if name and not may_use(name):
        notice("warning", f"{name} is not one of this server's models. {_ONLY_THESE}")
        name = ""
    return name or _usual_model(project)


def _known(*chosen: str) -> list[str]:
    return list(
        dict.fromkeys([*app_model_folders().names(), *BUILT_IN, *_recent_models(), *chosen])
    )


def remember_name(name: str) -> None:
    if name not in _known():
        recent = json.dumps([name, *_recent_models()][:_RECENT_MODELS])
        user.store_for(Right.ADMINISTER).save_setting("recent_models", recent)


def remember_model(project: ProjectInfo, name: str) -> None:
    remember_name(name)
    if name != _usual_model(project) and user.may(Right.REVIEW, project.id):
        user.store_for(Right.REVIEW, project.id).save_setting(usual_model_setting(project.id), name)


def show_caveats(
    name: str, text_hash: str, rationales: Iterable[tuple[int, int]], lead: str = ""
) -> None:
    for caveat in about_unchecked(app_model_folders().card(name)):
        notice("info", lead + caveat)
    for caveat in model_caveats(app_model_folders(), name, text_hash, rationales):
        notice("warning", lead + caveat)


def _usual_model(project: ProjectInfo | None) -> str:
    """The project's last one that still exists, or else the built-in one that fits its labels."""
    if project is None:
        return "sentiment"
    last = app_store().setting(usual_model_setting(project.id))
    if last and last in (*BUILT_IN, *app_model_folders().names(), *_recent_models()):
        return last
    contracts = app_model_folders().made("contracts")
    clauses = {label.name for label in contracts.card.labels} if contracts else set()
    shared = sum(label.name in clauses for label in project.labels)
    return "contracts" if 2 * shared > len(project.labels) else "sentiment"


def _recent_models() -> list[str]:
    return list(json.loads(app_store().setting("recent_models") or "[]"))
