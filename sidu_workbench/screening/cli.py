"""The arguments of `sidu screen`."""

from functools import partial
from typing import Annotated

import typer

from sidu_core.api import load_classifier
from sidu_workbench.terminal.flags import (
    Device,
    Model,
    Precision,
    Project,
    SavedThresholds,
    Threshold,
    Workspace,
    parse_thresholds,
)


def screen(
    project: Project,
    model: Model,
    label: Annotated[
        list[str] | None, typer.Option(help="Repeatable. Default: all of the model's.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="A JSON line per document and label, found or not.")
    ] = False,
    threshold: Threshold = None,
    saved_thresholds: SavedThresholds = False,
    device: Device = "auto",
    precision: Precision = None,
    workspace: Workspace = None,
) -> None:
    """Run a model over a project's documents, and print what it finds in each, with citations."""
    from sidu_workbench.inference.named_model import load_named
    from sidu_workbench.inference.thresholds import ThresholdFlags
    from sidu_workbench.screening.screen_command import screen_project
    from sidu_workbench.terminal.named_project import open_project
    from sidu_workbench.workspace.model_folders import ModelFolders

    thresholds = ThresholdFlags(parse_thresholds(threshold or []), saved_thresholds)
    store, found = open_project(workspace, project)
    load = partial(load_classifier, device=device, precision=precision or "float32")
    classifier = load_named(ModelFolders(store.folder), model, load, thresholds)
    screen_project(store, found, model, classifier, label or [], as_json=as_json)
