"""The arguments of `sidu train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from sidu_core.api import DEFAULT_SEED
from sidu_core.errors import SiduError
from sidu_workbench.terminal.flags import (
    Clean,
    Device,
    MaxTokens,
    Paragraphs,
    Pooling,
    Precision,
    Reading,
    Seed,
    Workspace,
    parse_merges,
    parse_options,
)


def train(
    project: Annotated[str | None, typer.Option(help="The project to learn from.")] = None,
    kind: Annotated[
        Literal["passages", "finetune", "described"] | None,
        typer.Option(help="A head on a sentence encoder, all weights, or no training at all."),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(help="A Hugging Face name or a folder. Default: by kind and preset."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The model's folder.")] = None,
    name: Annotated[str | None, typer.Option(help="Keep it in the workspace instead.")] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace a model that is there.")
    ] = False,
    label: Annotated[list[str] | None, typer.Option(help="Repeatable. Default: all.")] = None,
    merge: Annotated[
        list[str] | None, typer.Option(metavar="LABEL=TOPIC", help="Repeatable.")
    ] = None,
    model_labelled: Annotated[
        bool, typer.Option("--model-labelled", help="Learn from model-labelled layers too.")
    ] = False,
    unlabelled: Annotated[
        Literal["auto", "skip", "negative"],
        typer.Option(help="auto: negative if imported together with labelled documents."),
    ] = "auto",
    spans: Annotated[bool, typer.Option("--spans", help="Learn from the spans too.")] = False,
    describe: Annotated[
        list[str] | None,
        typer.Option(metavar="'NAME: TEXT'", help="Repeatable; in place of a project's labels."),
    ] = None,
    exclusive: Annotated[
        bool, typer.Option("--exclusive", help="Exactly one described label applies.")
    ] = False,
    preset: Annotated[
        str | None, typer.Option(help="For finetune: quick, sidu-paper or standards-paper.")
    ] = None,
    option: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Repeatable; for finetune.")
    ] = None,
    reading: Reading = None,
    paragraphs: Paragraphs = None,
    max_tokens: MaxTokens = None,
    pooling: Pooling = None,
    clean: Clean = False,
    device: Device = "auto",
    precision: Precision = None,
    seed: Seed = DEFAULT_SEED,
    as_json: Annotated[bool, typer.Option("--json", help="Print the model's card.")] = False,
    workspace: Workspace = None,
) -> None:
    """Make a classifier for a project's labels, and evaluate it."""
    from annotations.spans.training_data import Selection
    from sidu_core.training.presets import DEFAULT_ENCODER, find_preset
    from sidu_workbench.models.orders import ModelOrder
    from sidu_workbench.models.train_command import model_folder, refuse_unused, train_model

    kind = kind or ("described" if describe else "passages")
    how_read = {
        "reading": reading,
        "paragraphs": paragraphs,
        "max_tokens": max_tokens,
        "pooling": pooling,
        "clean": clean,
        "precision": precision,
    }
    own_reading = (
        {"reading": None} if kind != "finetune" and reading in ("auto", "passages") else {}
    )
    refuse_unused(kind, "finetune", preset=preset, option=option, **how_read | own_reading)
    refuse_unused(kind, "passages", spans=spans)
    refuse_unused(kind, "described", describe=describe, exclusive=exclusive)
    if describe and (project or label or merge):
        raise SiduError("--describe takes the place of a project's labels; give one or the other")
    chosen = find_preset(preset or "quick")
    order = ModelOrder(
        kind=kind,
        base=base or (chosen.base if kind == "finetune" else DEFAULT_ENCODER),
        folder=model_folder(workspace, out, name),
        replace=replace,
        selection=Selection(
            labels=tuple(label or ()),
            topics=parse_merges(merge or []),
            model_labelled=model_labelled,
            unlabelled=unlabelled,
        ),
        spans=spans,
        options=chosen.changed(parse_options(option or [])),
        settings=chosen.reading({**how_read, "seed": seed}),
        device=device,
        seed=seed,
    )
    train_model(workspace, project, order, describe or [], exclusive=exclusive, as_json=as_json)
