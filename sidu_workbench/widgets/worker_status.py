"""The device that models run on, and what the worker is busy with."""

import streamlit as st

from annotations import job_rows
from sidu_core.explainers import EXPLAINERS
from sidu_workbench.jobs import requests
from sidu_workbench.jobs.requests import AnyRequest, Request, parse_request
from sidu_workbench.workspace import app_store

_TITLES: dict[type[AnyRequest], str] = {
    requests.FaithfulnessRequest: "Faithfulness",
    requests.TrainingRequest: "Making a model",
    requests.EvaluationRequest: "Evaluating a model",
    requests.StudyRequest: "A study's step",
    requests.SurveyRequest: "Analysing annotations",
}


def wanted_device() -> str:
    return app_store().setting("device") or "auto"


def wanted_precision() -> str:
    return app_store().setting("precision") or "float32"


def runs_on_cpu() -> bool:
    wanted = wanted_device()
    best = next(iter(job_rows.live_devices(app_store())), "cpu")
    return (best if wanted == "auto" else wanted) == "cpu"


@st.fragment(run_every=3)
def show_worker() -> None:
    """A job goes on when its pane is left, so it can be seen and cancelled from here too."""
    store = app_store()
    devices, wanted = job_rows.live_devices(store), wanted_device()
    if not devices:
        st.caption(":material/hourglass_empty: The worker is starting")
    elif wanted == "auto" or wanted in devices:
        device = devices.get(wanted, next(iter(devices.values())))
        in_half = ", in half precision" * (wanted_precision() == "float16")
        st.caption(f":material/memory: Models run on {device}{in_half}")
    else:
        st.caption(":material/warning: The chosen device is missing; see Settings")
    for key, request, progress, message in job_rows.running(store):
        with st.container(horizontal=True, vertical_alignment="center"):
            title = _title(parse_request(request))
            st.caption(f"{title}: {progress:.0%}{', paused' * (message == job_rows.PAUSED)}")
            st.button(
                "Stop", f"stop-{key}", type="tertiary", on_click=job_rows.cancel, args=(store, key)
            )


def _title(request: AnyRequest) -> str:
    if isinstance(request, Request):
        return EXPLAINERS[request.order.method].title if request.order else "Prediction"
    return _TITLES[type(request)]
