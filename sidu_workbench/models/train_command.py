"""Carry out `sidu train`, and print its progress and the evaluation."""

import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from sidu_core.errors import SiduError
from sidu_core.models.card import Card
from sidu_core.training.dataset import Dataset
from sidu_core.training.status import Status
from sidu_workbench.inference import caveats
from sidu_workbench.models.evaluation_tables import about_dataset, about_labels, evaluation_tables
from sidu_workbench.models.orders import ModelOrder, carry_out, labels_alone, parse_descriptions
from sidu_workbench.phrases import duration
from sidu_workbench.result_tables import as_text
from sidu_workbench.studies.model_changes import about_users
from sidu_workbench.terminal.messages import say
from sidu_workbench.terminal.named_project import open_project
from sidu_workbench.workspace.location import open_model_folders, open_store
from sidu_workbench.workspace.model_folders import ModelFolders

_SECONDS_BETWEEN_LINES = 60.0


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
        with _watching() as watch:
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


@contextmanager
def _watching() -> Iterator[Callable[[Status], None]]:
    """A bar on a terminal, and otherwise a line now and then."""
    console, next_line = Console(stderr=True), time.monotonic() + _SECONDS_BETWEEN_LINES
    columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=1.0)

        def watch(status: Status) -> None:
            nonlocal next_line
            losses = [point.loss for point in status.curve if point.split == "train"]
            words = status.stage + (f", loss {losses[-1]:.3f}" if losses else "")
            if status.seconds_left is not None:
                words += f", about {duration(status.seconds_left)} left"
            bar.update(task, completed=status.share, description=words)
            if not console.is_terminal and time.monotonic() > next_line:
                say(f"{words} ({status.share:.0%})")
                next_line = time.monotonic() + _SECONDS_BETWEEN_LINES

        yield watch


def _summary(card: Card, folder: Path) -> str:
    labels = about_labels(len(card.labels), card.multi_label)
    opening = f"Saved {folder}, with {labels}."
    if card.evaluation is None:
        return f"{opening}\n{caveats.NOT_CALIBRATED}"
    shown = map(as_text, evaluation_tables(card.evaluation))
    return "\n".join([opening, "", *shown]).rstrip()
