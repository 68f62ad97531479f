"""The `sidu` command. Each command imports what it needs, so that all of them start quickly."""

import gc
import io
import os
import sys
import uuid
from typing import Annotated, NoReturn

import typer

from sidu_core.errors import PasswordError, SiduError
from sidu_workbench.cli.accounts import account
from sidu_workbench.cli.backups import backup, copy, restore
from sidu_workbench.cli.exchange import export, import_, text
from sidu_workbench.cli.explain import explain
from sidu_workbench.cli.flags import Device, Workspace
from sidu_workbench.cli.report import report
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
    public_url: Annotated[
        str | None,
        typer.Option(envvar="SIDU_PUBLIC_URL", help="Where people reach it through a proxy."),
    ] = None,
    no_worker: Annotated[
        bool, typer.Option("--no-worker", help="Leave all jobs to `sidu worker`.")
    ] = False,
    workspace: Workspace = None,
) -> None:
    """Start the app and its worker."""
    # Imports make no garbage, and looking for some in them would slow the start and every pause.
    gc.disable()
    from sidu_workbench.commands.serve import serve_app

    gc.freeze()
    gc.enable()
    serve_app(workspace, host, port, public_url, with_worker=not no_worker)


@app.command()
def worker(
    workspace: Workspace = None,
    supervised_as: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    """Run one more worker for the app's jobs; with PostgreSQL, on any host."""
    if hasattr(os, "nice"):
        os.nice(15)  # pages and saves come first, even while this process is still importing
    from sidu_workbench.jobs.worker import run_worker
    from sidu_workbench.workspace import open_store

    store = open_store(workspace)
    run_worker(store, supervised_as or uuid.uuid4().hex, supervised=bool(supervised_as))


for command in (text, explain, report, train, study):
    app.command()(command)


@app.command()
def doctor(
    model: Annotated[
        str | None, typer.Option(help="Also load this model, time it and check half precision.")
    ] = None,
    download: Annotated[
        bool,
        typer.Option(
            "--download", help="Fetch the models that the app offers, for working offline."
        ),
    ] = False,
    device: Device = "auto",
    workspace: Workspace = None,
) -> None:
    """Say which device models run on, and why."""
    from sidu_workbench.commands.doctor import download_models, examine

    if download:
        download_models()
    examine(workspace, device, model)


app.command("import")(import_)
for upkeep in (export, backup, restore, copy):
    app.command()(upkeep)
app.add_typer(account, name="account")


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Offsets count code points of exactly this text, whatever the locale and the platform.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        status = app(sys.argv[1:] or ["--help"], prog_name="sidu", standalone_mode=False)
        sys.stdout.flush()
    except PasswordError as error:
        _fail(f"{error}; give it with --password")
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
