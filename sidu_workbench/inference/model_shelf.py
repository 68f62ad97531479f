"""The models that a worker has loaded."""

from __future__ import annotations

import gc
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from sidu_core.models import sources
from sidu_core.models.transfers import Transfer
from sidu_workbench.jobs.monitor import JobMonitor
from sidu_workbench.workspace.model_folders import ModelFolders

if TYPE_CHECKING:
    from sidu_core.models.model import Model

_LOOK_UP_SECONDS = 0.1


class ModelShelf:
    """Keeps the latest model, and any other for as long as a paused job holds it."""

    def __init__(self, folders: ModelFolders) -> None:
        self._folders = folders
        self._loaded: WeakValueDictionary[tuple[str, str, str], Model] = WeakValueDictionary()
        self._latest: Model | None = None

    def take(self, name: str, device: str, monitor: JobMonitor) -> Model:
        from sidu_core.models.loading import load

        source = self._folders.source(name)
        download(source, sources.locate, monitor)
        key = (name, device, sources.stamp(source))
        self._latest = self._loaded.get(key)
        if self._latest is None:
            monitor.say("Loading the model")
            gc.collect()
            self._latest = self._loaded[key] = load(source, device, name)
        return self._latest


def download(source: str, locate: Callable[[str], Path], monitor: JobMonitor) -> None:
    """In the background, so that other jobs can run meanwhile and this one can be cancelled."""
    if sources.is_at_hand(source):
        return
    outcome: Future[object] = Future()
    transfer = Transfer()

    def fetch() -> None:
        try:
            with transfer.following():
                outcome.set_result(locate(source))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=fetch, daemon=True).start()
    while not wait([outcome], _LOOK_UP_SECONDS).done:
        monitor.downloading(transfer.done, transfer.total)
    outcome.result()
