"""Write a `sidu` command that acts on this very workspace, from any shell on this machine."""

import os
import shlex
import sys
import sysconfig
from pathlib import Path

from annotations.database.postgres import Postgres
from annotations.store import Store
from sidu_workbench.workspace.location import DATABASE_VARIABLE

_ASK_PASSWORD = 'import getpass; print(getpass.getpass("Database password: "))'


def command_for(store: Store, *arguments: str) -> str:
    """It asks for the database's password, where that is needed, and never shows it."""
    command = shlex.join([*_executable(), *arguments, "--workspace", str(store.folder)])
    if not isinstance(store.database, Postgres):
        return command
    variables = f"{DATABASE_VARIABLE}={shlex.quote(store.database.url_without_password)}"
    if store.database.has_password or os.environ.get("PGPASSWORD"):
        variables += f' PGPASSWORD="$({shlex.join([sys.executable, "-c", _ASK_PASSWORD])})"'
    return f"{variables} {command}"


def _executable() -> list[str]:
    """In full, since a virtual environment's commands are not on the path."""
    script = Path(sysconfig.get_path("scripts")) / "sidu"
    return [str(script)] if script.is_file() else [sys.executable, "-m", "sidu_workbench"]
