"""Order a model: describe its labels for Teach, or train it on a project."""

from itertools import count as counting
from typing import Any, Literal

import streamlit as st

from annotations.projects.projects import ProjectInfo
from annotations.projects.rights import Right
from sidu_core.api import DEFAULT_SEED
from sidu_core.errors import SiduError
from sidu_core.models.settings import MAX_SEED
from sidu_core.training.dataset import Dataset
from sidu_core.training.presets import ENCODERS
from sidu_workbench.inference.ui import worker_status
from sidu_workbench.models import evaluation_tables, model_jobs
from sidu_workbench.models.orders import ModelOrder
from sidu_workbench.models.ui import model_job_list
from sidu_workbench.models.ui.fine_tuning_form import choose_fine_tuning
from sidu_workbench.models.ui.selection_form import choose_selection
from sidu_workbench.phrases import capitalised, duration
from sidu_workbench.studies.model_changes import about_users
from sidu_workbench.teaching.ui.label_forms import describe_labels
from sidu_workbench.ui import user, view
from sidu_workbench.ui.notices import notice, showing_errors
from sidu_workbench.workspace.location import app_model_folders, app_store

_KINDS: dict[Literal["passages", "finetune"], tuple[str, str]] = {
    "passages": (
        "Passage classifier",
        "Learns which sentences speak for a label. Suits long documents and few examples, and "
        "trains again in seconds.",
    ),
    "finetune": (
        "Fine-tune a transformer",
        "Changes all weights of BERT, RoBERTa or Longformer, as both papers do. Takes hours "
        "without a GPU.",
    ),
}
_WIDTH_OF_A_NAME = 640


def describe_form(project: ProjectInfo | None) -> None:
    """The labels are the project's, and Teach makes their model."""
    if project is None:
        notice("info", "Labels belong to a project. Add one on Documents.")
        return
    st.page_link(
        "pages/teach.py",
        label="Go to Teach, which makes their model",
        icon=":material/arrow_forward:",
    )
    describe_labels(project)


def train_form(project: ProjectInfo | None) -> None:
    if project is None:
        notice("info", "Training needs a project with labelled documents. Add one on Documents.")
        return
    kind = st.radio(
        "What to train",
        list(_KINDS),
        format_func=lambda kind: _KINDS[kind][0],
        captions=[caption for _, caption in _KINDS.values()],
    )
    fields: dict[str, Any]
    try:
        if kind == "finetune":
            fields = choose_fine_tuning()
        else:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                fields = {"base": _choose_encoder()}
                fields["spans"] = st.checkbox(
                    "Learn from the marked spans too",
                    help="It then points at the evidence far more often. Its agreement with "
                    "those same spans proves nothing, and Compare says so.",
                )
        selection = choose_selection(project)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            place = _choose_name(project, kind)
            seed = st.number_input(
                "Seed", 0, MAX_SEED, DEFAULT_SEED, help="For the split and the training.", width=160
            )
        order = _order(place, kind=kind, selection=selection, seed=seed, **fields)
        dataset = order.dataset(app_store(), project)
    except SiduError as error:
        notice("warning", capitalised(str(error)))
        return
    _show_plan(dataset)
    if st.button(f"Train (about {duration(_seconds(order, dataset))})", type="primary"):
        with showing_errors("Nothing was started"):
            _start(order, dataset)


def _choose_encoder() -> str:
    languages = {name: language for language, name in ENCODERS.items()}
    chosen: str = st.selectbox(
        "Sentence encoder",
        list(languages),
        format_func=lambda name: (
            f"{languages[name]}: {name.rpartition('/')[2]}" if name in languages else name
        ),
        accept_new_options=True,
        help="Choose by the documents' language, or type an encoder's Hugging Face name or folder.",
        width=520,
    )
    return chosen.strip()


def _choose_name(project: ProjectInfo | None, kind: str) -> tuple[str, bool]:
    """The name, and whether a model that has it may be replaced."""
    taken = app_model_folders().names()
    stem = "".join(c if c.isalnum() else " " for c in (project.name if project else "My labels"))
    stem = " ".join([*stem[:40].split(), kind])
    names = (stem if number == 1 else f"{stem} {number}" for number in counting(1))
    unfinished = model_job_list.unfinished_names()
    free = next(name for name in names if name not in (*taken, *unfinished))
    name = st.text_input("Name of the model", free, width=_WIDTH_OF_A_NAME).strip()
    if name not in taken:
        return name, False
    with st.container(width=_WIDTH_OF_A_NAME):
        notice("warning", f"There is a model {name} already.", *about_users(app_store(), name))
        # Keyed by the name, so that the tick does not carry over to another model.
        return name, st.checkbox("Replace the model of this name", key=f"replace-{name}")


def _order(place: tuple[str, bool], **fields: Any) -> ModelOrder:
    folder, device = app_model_folders().folder_for(place[0]), worker_status.wanted_device()
    return ModelOrder(folder=folder, replace=place[1], device=device, **fields)


def _show_plan(dataset: Dataset) -> None:
    notice(
        "info",
        evaluation_tables.about_dataset(dataset),
        f"Labelled by: {'; '.join(dataset.labelled_by)}.",
        *dataset.notes,
    )


def _seconds(order: ModelOrder, dataset: Dataset) -> float:
    return order.estimate_seconds(app_model_folders(), dataset, on_cpu=worker_status.runs_on_cpu())


def _start(order: ModelOrder, dataset: Dataset) -> None:
    seconds = _seconds(order, dataset)
    model_job_list.watch(
        model_jobs.start_training(user.store_for(Right.ADMINISTER), order, dataset, seconds)
    )
    view.put("task", None)
    view.put("model", order.folder.name)
    st.rerun()
