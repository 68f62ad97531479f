"""Where the workspace is."""

import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path

from sidu_workbench.models.library import Library

if TYPE_CHECKING:
    from annotations.store import Store

WORKSPACE_VARIABLE = "SIDU_WORKSPACE"


def workspace_folder(given: Path | None = None) -> Path:
    folder = given or os.environ.get(WORKSPACE_VARIABLE) or user_data_path("sidu-workbench", False)
    return Path(folder).expanduser().resolve()


@cache
def app_store() -> "Store":
    """The web process's one store."""
    from annotations.store import Store  # `sidu explain` finds the folder without a database

    return Store(workspace_folder())


def app_library() -> Library:
    return Library(app_store().folder)
