"""Carry out `sidu train`, and print its progress and the evaluation."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from sidu_core.errors import SiduError
from sidu_core.models.card import Card
from sidu_core.training.dataset import Dataset
from sidu_workbench.inference import caveats
from sidu_workbench.models.evaluation_tables import about_dataset, about_labels, evaluation_tables
from sidu_workbench.models.orders import ModelOrder, carry_out, labels_alone, parse_descriptions
from sidu_workbench.result_tables import as_text
from sidu_workbench.studies.model_changes import about_users
from sidu_workbench.terminal.messages import say, watching_stages
from sidu_workbench.terminal.named_project import open_project
from sidu_workbench.workspace.location import open_model_folders, open_store
from sidu_workbench.workspace.model_folders import ModelFolders


def model_folder(workspace: Path | None, out: Path | None, name: str | None) -> Path:
    if out is not None and name is None:
        return out.expanduser().resolve()
    if out is None and name is not None:
        return open_model_folders(workspace).folder_for(name)
    raise SiduError("say where the model goes: either --out DIR, or --name NAME for the workspace")


def refuse_unused(kind: str, owner: str, **flags: object) -> None:
    for flag, value in flags.items():
        if value and kind != owner:
            raise SiduError(f"--{flag.replace('_', '-')} is for --kind {owner}, not {kind}")


def train_model(
    workspace: Path | None,
    project_name: str | None,
    order: ModelOrder,
    descriptions: Sequence[str],
    *,
    exclusive: bool,
    as_json: bool,
) -> None:
    if descriptions:
        store = open_store(workspace)
        dataset = labels_alone(parse_descriptions(descriptions), multi_label=not exclusive)
    elif project_name is None:
        raise SiduError("name the --project to learn from, or --describe the labels")
    elif exclusive:
        raise SiduError(
            "--exclusive goes with --describe; a project's groups say what is exclusive"
        )
    else:
        store, project = open_project(workspace, project_name)
        dataset = order.dataset(store, project)
    order.destination.check()
    if order.replace:
        say(*about_users(store, str(order.folder)))
    _announce(dataset)
    # Named after the destination, so that the same command finds its checkpoints again.
    key = hashlib.sha256(str(order.folder).encode()).hexdigest()[:16]
    try:
        with watching_stages() as watch:
            card = carry_out(
                store, order, dataset, ModelFolders(store.folder).work_folder(key), watch
            )
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from what was saved.")
        raise
    say(*card.notes[len(dataset.notes) :])
    print(card.model_dump_json() if as_json else _summary(card, order.folder))


def _announce(dataset: Dataset) -> None:
    if dataset.examples:
        say(about_dataset(dataset))
    say(*dataset.notes)


def _summary(card: Card, folder: Path) -> str:
    labels = about_labels(len(card.labels), card.multi_label)
    opening = f"Saved {folder}, with {labels}."
    if card.evaluation is None:
        return "\n".join([opening, *caveats.about_unchecked(card)])
    shown = map(as_text, evaluation_tables(card.evaluation))
    return "\n".join([opening, "", *shown]).rstrip()
