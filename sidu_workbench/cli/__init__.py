"""The `sidu` command. Each command imports what it needs, so that all of them start quickly."""

import gc
import io
import os
import sys
import uuid
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from sidu_core.errors import SiduError
from sidu_workbench.cli.explain import explain
from sidu_workbench.cli.flags import Device, Project, Workspace
from sidu_workbench.cli.study import study
from sidu_workbench.cli.train import train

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


for command in (explain, train, study):
    app.command()(command)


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
