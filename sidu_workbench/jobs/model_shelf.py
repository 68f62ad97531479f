"""The models that a worker has loaded."""

from __future__ import annotations

import gc
import threading
from concurrent.futures import Future, wait
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from sidu_core.models import sources
from sidu_workbench.jobs.monitor import JobMonitor

if TYPE_CHECKING:
    from sidu_core.models.model import Model

_LOOK_UP_SECONDS = 0.1


class ModelShelf:
    """Keeps the latest model, and any other for as long as a paused job holds it."""

    def __init__(self) -> None:
        self._loaded: WeakValueDictionary[tuple[str, str, str], Model] = WeakValueDictionary()
        self._latest: Model | None = None

    def take(self, name: str, device: str, monitor: JobMonitor) -> Model:
        from sidu_core.models.loading import load

        if not sources.is_at_hand(name):
            _download(name, monitor)
        key = (name, device, sources.stamp(name))
        self._latest = self._loaded.get(key)
        if self._latest is None:
            monitor.say("Loading the model")
            gc.collect()
            self._latest = self._loaded[key] = load(name, device)
        return self._latest


def _download(name: str, monitor: JobMonitor) -> None:
    """In the background, so that other jobs can run meanwhile and this one can be cancelled."""
    outcome: Future[object] = Future()

    def fetch() -> None:
        try:
            outcome.set_result(sources.locate(name))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=fetch, daemon=True).start()
    while not wait([outcome], _LOOK_UP_SECONDS).done:
        monitor.downloading()
    outcome.result()
