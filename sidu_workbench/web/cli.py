"""The arguments of `sidu serve`."""

import gc
from typing import Annotated

import typer

from sidu_workbench.terminal.flags import Workspace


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
    from sidu_workbench.web.serve_command import serve_app

    gc.freeze()
    gc.enable()
    serve_app(workspace, host, port, public_url, with_worker=not no_worker)
