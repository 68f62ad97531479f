"""Make, download and restore backups."""

import shutil
from functools import partial
from pathlib import Path
from typing import IO

import streamlit as st

from annotations.projects.rights import Right
from annotations.store import Store
from annotations.upkeep import backups
from sidu_workbench.ui import user
from sidu_workbench.ui.download_link import download_link
from sidu_workbench.ui.notices import announce, entry, notice, showing_errors
from sidu_workbench.workspace.commands import command_for
from sidu_workbench.workspace.restoring import restore_workspace

_BACKUPS_LISTED = 10


def show_backups(store: Store) -> None:
    st.subheader("Backups")
    st.caption(
        "A backup holds every project, account and model. These lie in the workspace's folder "
        "`backups`, so keep a copy elsewhere. To restore such a copy, put it into that folder."
    )
    if st.button("Back up now"):
        with showing_errors("Nothing was written"), st.spinner("Writing it"):
            announce(f"Wrote {backups.back_up_in_workspace(store, 'backup').name}.")
            st.rerun()
    found = backups.list_backups(store)
    for path in found[:_BACKUPS_LISTED]:
        _backup_row(path)
    if (older := found[_BACKUPS_LISTED:]) and st.toggle("Show the older ones"):
        for path in older:
            _backup_row(path)


def _backup_row(path: Path) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        entry("", f"{path.name} · {path.stat().st_size / 1e6:,.1f} MB", "")
        download_link("Download", path.name, partial(_copy, path), Right.ADMINISTER, None)
        if st.button("Restore…", f"restore-{path.name}"):
            _restore_dialog(path)


@st.dialog("Restore this backup?", width="medium")
def _restore_dialog(path: Path) -> None:
    store = user.store_for(Right.ADMINISTER)
    notice(
        "warning",
        f"Every project and account goes back to how it is in {path.name}.",
        "The present state is backed up first, so you can return to it. Everyone is signed out, "
        "and the backup's accounts and passwords apply.",
    )
    with st.expander("The same from a terminal"):
        st.code(command_for(store, "restore", str(path)), "bash", wrap_lines=True)
    if st.button("Restore it", type="primary"):
        with showing_errors("Restoring failed"), st.spinner("Restoring"):
            store.check_right()
            restored = restore_workspace(path, store.folder)
            restored.store.engine.dispose()
            st.cache_resource.clear()
            kept = [f"The earlier state is in {restored.earlier.name}."] if restored.earlier else []
            announce(f"Restored {path.name}.", *kept)
            st.rerun()


def _copy(path: Path, out: IO[bytes]) -> None:
    with path.open("rb") as stream:
        shutil.copyfileobj(stream, out)
