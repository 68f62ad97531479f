"""The device that models run on, how long a sign-in lasts, and backups."""

from datetime import timedelta

import streamlit as st

from annotations.projects.projects import ProjectInfo
from annotations.projects.rights import Right
from annotations.runs.worker_rows import live_devices, live_workers
from annotations.store import Store
from annotations.team import sign_ins
from sidu_workbench.inference.ui import worker_status
from sidu_workbench.settings.ui.backup_panel import show_backups
from sidu_workbench.ui import user, view
from sidu_workbench.ui.notices import facts_list

_MOST_HOURS = 90 * 24


def show_server_settings(project: ProjectInfo | None) -> None:
    store = user.store_for(Right.ADMINISTER)
    workers = [next(iter(devices.values())) for devices in live_workers(store)]
    facts = {"Workspace": str(store.folder), "Database": store.database.title}
    facts_list(facts | {"Workers": "\n".join(workers) or "none is running"})
    _device(store)
    if not user.current().is_alone:
        st.subheader("Sign-in")
        st.number_input(
            "Hours that a new sign-in lasts",
            1,
            _MOST_HOURS,
            width=400,
            **view.bound(
                "hours",
                sign_ins.lifetime(store) // timedelta(hours=1),
                lambda hours: store.save_setting(sign_ins.HOURS_SETTING, str(hours)),
            ),
        )
    show_backups(store)


def _device(store: Store) -> None:
    st.subheader("Device")
    wanted = worker_status.wanted_device()
    devices = {"auto": "Automatic: CUDA, else MPS, else CPU"} | live_devices(store)
    devices.setdefault(wanted, f"{wanted} (not available now)")
    st.selectbox(
        "Run models on",
        format_func=devices.__getitem__,
        width=400,
        **view.bound_select(
            "device", list(devices), wanted, lambda device: store.save_setting("device", device)
        ),
    )
    st.checkbox(
        "Half precision for explanations",
        help="Meant for a GPU; on a CPU it is slower. Scores change a little, so each document is "
        "first checked against full precision, and each pane records what was used.",
        **view.bound(
            "precision",
            worker_status.wanted_precision() == "float16",
            lambda half: store.save_setting("precision", "float16" if half else "float32"),
        ),
    )
