"""Where the workspace is."""

import os
from functools import cache
from pathlib import Path

from platformdirs import user_data_path

from annotations.store import Store

WORKSPACE_VARIABLE = "SIDU_WORKSPACE"


def workspace_folder(given: Path | None = None) -> Path:
    folder = given or os.environ.get(WORKSPACE_VARIABLE) or user_data_path("sidu-workbench", False)
    return Path(folder).expanduser().resolve()


@cache
def app_store() -> Store:
    """The web process's one store."""
    return Store(workspace_folder())
