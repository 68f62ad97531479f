"""`sidu import` and `sidu export`."""

import sys
from pathlib import Path

from annotations.exchange.formats import path_source
from annotations.exchange.importing import import_sources
from annotations.exchange.native import write_native
from annotations.projects import ProjectInfo, find_project, list_projects
from annotations.store import Store
from sidu_core.errors import SiduError
from sidu_workbench.commands.progress import progress_bar
from sidu_workbench.workspace import workspace_folder


def import_path(workspace: Path | None, path: Path, project: str, file_format: str | None) -> None:
    source = path_source(path, file_format)
    store = Store(workspace_folder(workspace))
    with progress_bar(f"Importing {path.name}") as progress:
        report = import_sources(store, project, path.name, [source], progress)
    for remark in report.remarks:
        print(remark, file=sys.stderr)
    print(report.summary())


def export_project(workspace: Path | None, name: str, file_format: str) -> None:
    if file_format != "jsonl":
        raise SiduError(f"there is no export format {file_format}; choose jsonl")
    for line in write_native(*open_project(workspace, name)):
        print(line)


def open_project(workspace: Path | None, name: str) -> tuple[Store, ProjectInfo]:
    folder = workspace_folder(workspace)
    if not folder.is_dir():
        raise SiduError(f"there is no workspace at {folder}")
    store = Store(folder)
    project = find_project(store, name)
    if project is None:
        known = ", ".join(other.name for other in list_projects(store)) or "none"
        raise SiduError(f"there is no project {name}; the workspace has: {known}")
    return store, project
