"""`sidu serve`."""

import os
import socket
import sys
from pathlib import Path

from streamlit.web import cli

from sidu_core.errors import SiduError
from sidu_workbench.web.lifespan import stop_address_lookups
from sidu_workbench.workspace import WORKSPACE_VARIABLE, app_store, workspace_folder

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def serve_app(workspace: Path | None, host: str, port: int) -> None:
    _check_can_listen(host, port)
    os.environ[WORKSPACE_VARIABLE] = str(workspace_folder(workspace))
    store = app_store()
    flags = ["--server.address", host, "--server.port", str(port)]
    flags += ["--logger.hideWelcomeMessage", "true"]
    if host not in _LOOPBACK:
        flags += ["--server.allowedHosts", "*"]
        print(
            f"Warning: there is no sign-in. Anyone who can reach {host} can read and change "
            "every document.",
            file=sys.stderr,
        )
    address = f"[{host}]" if ":" in host else host
    print(f"SIDU Workbench: http://{address}:{port}\nWorkspace: {store.folder}", file=sys.stderr)
    stop_address_lookups()
    cli.main(["run", str(_app_script()), *flags], standalone_mode=False)


def _app_script() -> Path:
    package = Path(__file__).parent.parent
    installed = package / "_app" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


def _check_can_listen(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = str(error.strerror).split(" (while")[0]
        raise SiduError(f"cannot listen on {host} port {port}: {cause}") from error
