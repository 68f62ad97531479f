"""Restore a backup, and bring the shared models and the cached embeddings into line with it."""

from pathlib import Path

from annotations.upkeep import backups
from annotations.upkeep.backups import Restored
from sidu_workbench.workspace.location import database_url, open_model_folders
from sidu_workbench.workspace.model_sharing import share_model
from sidu_workbench.workspace.purging import drop_stray_embeddings


def restore_workspace(file: Path, folder: Path) -> Restored:
    open_model_folders(folder)  # so that other hosts' models are in the backup of what is replaced
    restored = backups.restore(file, folder, database_url())
    for name in restored.models:
        share_model(restored.store, name)
    drop_stray_embeddings(restored.store)
    return restored
