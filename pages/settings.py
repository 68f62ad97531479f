"""A project's labels, and the device that models run on."""

import streamlit as st

from annotations.job_rows import live_devices
from sidu_workbench.widgets import notices, shell, view, worker_status
from sidu_workbench.widgets.project_forms import evidence_form, label_editor
from sidu_workbench.workspace import app_store

store = app_store()
project = shell.choose_project()
with st.sidebar:
    worker_status.show_worker()

notices.heading("Settings", f"Workspace: {store.folder}")
notices.show_announcement()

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

if project:
    st.subheader("Labels of this project")
    st.caption("Renaming a label keeps its spans.")
    label_editor(project)
    st.subheader("Evidence in this project")
    evidence_form(project)
view.mirror_in_url("project")
