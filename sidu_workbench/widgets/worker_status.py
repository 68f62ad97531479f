"""The device that models run on, and what the worker is busy with."""

import streamlit as st

from annotations import job_rows
from sidu_core.explainers import EXPLAINERS
from sidu_workbench.jobs.requests import Request
from sidu_workbench.workspace import app_store


def wanted_device() -> str:
    return app_store().setting("device") or "auto"


@st.fragment(run_every=3)
def show_worker() -> None:
    """A job goes on when its pane is left, so it can be seen and cancelled from here too."""
    store = app_store()
    devices, wanted = job_rows.live_devices(store), wanted_device()
    if not devices:
        st.caption(":material/hourglass_empty: The worker is starting")
    elif wanted == "auto" or wanted in devices:
        device = devices.get(wanted, next(iter(devices.values())))
        st.caption(f":material/memory: Models run on {device}")
    else:
        st.caption(":material/warning: The chosen device is missing; see Settings")
    for key, request, progress in job_rows.running(store):
        order = Request.model_validate(request).order
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                f"{EXPLAINERS[order.method].title if order else 'Prediction'}: {progress:.0%}"
            )
            st.button(
                "Stop", f"stop-{key}", type="tertiary", on_click=job_rows.cancel, args=(store, key)
            )
