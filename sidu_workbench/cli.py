"""The `sidu` command. Each command imports what it needs, so that all of them start quickly."""

import gc
import io
import os
import sys
import uuid
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, NoReturn

import typer

from sidu_core.api import DEFAULT_SEED, load_classifier
from sidu_core.errors import SiduError
from sidu_core.explainers import EXPLAINERS
from sidu_workbench.commands.flags import (
    Clean,
    Device,
    MaxTokens,
    Paragraphs,
    Pooling,
    Precision,
    Project,
    Reading,
    Seed,
    Workspace,
    parse_merges,
    parse_options,
)

app = typer.Typer(
    help="Compare explanations of transformer text classifiers with human rationales.",
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8501,
    workspace: Workspace = None,
) -> None:
    """Start the app and its worker."""
    # Imports make no garbage, and looking for some in them would slow the start and every pause.
    gc.disable()
    from sidu_workbench.commands.serve import serve_app

    gc.freeze()
    gc.enable()
    serve_app(workspace, host, port)


@app.command()
def worker(
    workspace: Workspace = None,
    supervised_as: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    """Run one more worker for the app's jobs."""
    if hasattr(os, "nice"):
        os.nice(15)  # pages and saves come first, even while this process is still importing
    from annotations.store import Store
    from sidu_workbench.jobs.worker import run_worker
    from sidu_workbench.workspace import workspace_folder

    store = Store(workspace_folder(workspace))
    run_worker(store, supervised_as or uuid.uuid4().hex, supervised=bool(supervised_as))


@app.command()
def text(file: Path, workspace: Workspace = None) -> None:
    """Print a file's frozen text, to which all offsets refer."""
    from sidu_core.text.files import read_document
    from sidu_workbench.commands.progress import warning_about

    sys.stdout.write(read_document(file, warning_about(file)))


@app.command()
def explain(
    files: list[Path],
    model: Annotated[
        str,
        typer.Option(
            help="sentiment, contracts, one in the workspace, a Hugging Face name or a folder."
        ),
    ],
    method: Annotated[list[str], typer.Option(help=f"Repeatable: {', '.join(EXPLAINERS)}.")],
    label: Annotated[
        list[str] | None, typer.Option(help="Repeatable. Default: the predicted labels.")
    ] = None,
    reading: Reading = None,
    paragraphs: Paragraphs = None,
    max_tokens: MaxTokens = None,
    pooling: Pooling = None,
    clean: Clean = False,
    threshold: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL=P", help="Repeatable; for a multi-label model."),
    ] = None,
    device: Device = "auto",
    precision: Precision = None,
    preset: Annotated[str, typer.Option(help="quick or paper.")] = "paper",
    option: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Repeatable; for each method that has it."),
    ] = None,
    seed: Seed = DEFAULT_SEED,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a JSON line per file, method and label.")
    ] = False,
    workspace: Workspace = None,
) -> None:
    """Explain what a model predicts for text files."""
    from sidu_workbench.commands.explain import explain_files, options_by_method, parse_thresholds
    from sidu_workbench.models.library import Library
    from sidu_workbench.workspace import workspace_folder

    options = options_by_method(method, preset, parse_options(option or []))
    library = Library(workspace_folder(workspace))
    load = partial(
        load_classifier,
        library.source(model),
        device=device,
        precision=precision or "float32",
        reading=reading or "auto",
        pooling=pooling or "auto",
        clean=clean,
        paragraphs=paragraphs,
        max_tokens=max_tokens,
        seed=seed,
        thresholds=parse_thresholds(threshold or []),
    )
    explain_files(files, model, library, load, options, label or [], seed, as_json=as_json)


@app.command()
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
    from annotations.training_data import Selection
    from sidu_core.training.presets import DEFAULT_ENCODER, find_preset
    from sidu_workbench.commands.train import model_folder, refuse_unused, train_model
    from sidu_workbench.models.orders import ModelOrder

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


@app.command()
def doctor(
    model: Annotated[
        str | None, typer.Option(help="Also load this model, time it and check half precision.")
    ] = None,
    device: Device = "auto",
    workspace: Workspace = None,
) -> None:
    """Say which device models run on, and why."""
    from sidu_workbench.commands.doctor import report

    report(workspace, device, model)


@app.command("import")
def import_(
    path: Path,
    project: Project,
    file_format: Annotated[
        str | None,
        typer.Option(
            "--format",
            help="jsonl, text, eraser, cuad, contract-nli, zaidan, asylex-outcome or asylex-norp. "
            "Default: detected.",
        ),
    ] = None,
    workspace: Workspace = None,
) -> None:
    """Import documents and annotations, creating the project if need be."""
    from sidu_workbench.commands.exchange import import_path

    import_path(workspace, path, project, file_format)


@app.command()
def export(
    project: Project,
    file_format: Annotated[str, typer.Option("--format", help="jsonl.")] = "jsonl",
    workspace: Workspace = None,
) -> None:
    """Write a project's documents and annotations to standard output."""
    from sidu_workbench.commands.exchange import export_project

    export_project(workspace, project, file_format)


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Offsets count code points of exactly this text, whatever the locale and the platform.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        status = app(sys.argv[1:] or ["--help"], prog_name="sidu", standalone_mode=False)
        sys.stdout.flush()
    except SiduError as error:
        _fail(str(error))
    except typer.TyperException as error:
        _fail(error.format_message())
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit flushes again
        sys.exit(1)
    except OSError as error:
        _fail(str(error))
    sys.exit(status)


def _fail(message: str) -> NoReturn:
    print(f"sidu: {' '.join(message.splitlines())}", file=sys.stderr)
    sys.exit(2)
