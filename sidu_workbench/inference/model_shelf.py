"""Load models for a worker or a command, and keep them for the next job."""

from __future__ import annotations

import gc
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from annotations.store import Store
from sidu_core.models import sources
from sidu_core.models.transfers import Transfer
from sidu_workbench.inference.model_choice import ModelChoice
from sidu_workbench.jobs.kinds import RunningJob
from sidu_workbench.jobs.monitor import JobMonitor
from sidu_workbench.workspace.model_folders import ModelFolders

if TYPE_CHECKING:
    from sidu_core.models.model import Model

_LOOK_UP_SECONDS = 0.1


class ModelShelf:
    """Keeps the latest model, and any other for as long as a paused job holds it."""

    def __init__(self, store: Store) -> None:
        self._folders = ModelFolders(store.folder)
        self._loaded: WeakValueDictionary[tuple[str, str, str], Model] = WeakValueDictionary()
        self._latest: Model | None = None

    def load(self, choice: ModelChoice, monitor: JobMonitor | None = None) -> Model:
        """Without a job's monitor, a download draws its own progress bars."""
        from sidu_core.models.loading import load

        source = self.fetch(choice.name, monitor)
        key = (choice.name, choice.device, sources.stamp(source))
        self._latest = self._loaded.get(key)
        if self._latest is None:
            if monitor:
                monitor.say("Loading the model")
            gc.collect()
            self._latest = self._loaded[key] = load(source, choice.device, choice.name)
        return self._latest

    def fetch(self, name: str, monitor: JobMonitor | None = None) -> str:
        """Download a model's files if they are missing, and say what to load for its name."""
        with self._folders.finding(name) as source:
            if monitor:
                download(source, sources.locate, monitor)
            elif not sources.is_at_hand(source):
                sources.locate(source)
        return source


def load_for_job(job: RunningJob, choice: ModelChoice) -> Model:
    """From the worker's shelf. The time that this takes does not count as the job's pace."""
    model = job.kept(ModelShelf).load(choice, job.monitor)
    job.monitor.start_clock()
    return model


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
