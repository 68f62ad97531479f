"""Purge a document from the store, and from each host's cache of embeddings."""

from annotations.store import Store
from annotations.upkeep import purging
from sidu_workbench.workspace.model_folders import ModelFolders


def purge_document(store: Store, project_id: int, document_id: int) -> int:
    """Returns how many other documents have the same text, which then stays for them."""
    twins = purging.purge(store, project_id, document_id)
    drop_stray_embeddings(store)
    return twins


def drop_stray_embeddings(store: Store) -> None:
    files = list(ModelFolders(store.folder).embeddings.glob("*/*.safetensors"))
    gone = purging.missing_texts(store, {file.stem for file in files})
    for file in (file for file in files if file.stem in gone):
        file.unlink(missing_ok=True)
