"""What a feature declares so that a worker can run its jobs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

from pydantic import BaseModel, ValidationError

from annotations.runs.job_rows import ClaimedJob
from annotations.store import Store
from sidu_core.errors import SiduError, describe_invalid
from sidu_workbench.jobs.monitor import JobMonitor

RequestT = TypeVar("RequestT", bound=BaseModel)
KeptT = TypeVar("KeptT")
JobResult: TypeAlias = tuple[dict[str, Any], bytes | None]  # a JSON record, and any arrays


@dataclass(frozen=True)
class RunningJob:
    """What a job's function is given beside its request."""

    store: Store
    row: ClaimedJob
    monitor: JobMonitor
    _kept: dict[object, Any]

    def kept(self, make: Callable[[Store], KeptT]) -> KeptT:
        """Something that the worker makes once and keeps from job to job, such as its models."""
        if make not in self._kept:
            self._kept[make] = make(self.store)
        return self._kept[make]  # type: ignore[no-any-return]


@dataclass(frozen=True, kw_only=True)
class JobKind(Generic[RequestT]):
    """One kind of job. `sidu_workbench/job_kinds.py` lists them all."""

    name: str  # stored with each job, so a change needs a migration
    request: type[RequestT]
    run: Callable[[RunningJob, RequestT], JobResult]
    title: Callable[[RequestT], str]  # for the sidebar
    # A slow job pauses for a quick one, unless that one would first have to download its model.
    model_name: Callable[[RequestT], str | None] = lambda _request: None
    can_run_in_a_pause: Callable[[RequestT], bool] = lambda _request: True

    def parse(self, stored: dict[str, Any]) -> RequestT:
        try:
            return self.request.model_validate(stored)
        except ValidationError as error:
            cause = describe_invalid(error)
            raise SiduError(f"this {self.name} job's request cannot be read: {cause}") from error


class JobKinds:
    """Finds a stored job's kind by its name."""

    def __init__(self, *kinds: JobKind[Any]) -> None:
        self.by_name = {kind.name: kind for kind in kinds}
        if len(self.by_name) != len(kinds):
            raise ValueError("two kinds of job have the same name")

    def find(self, name: str) -> JobKind[Any]:
        if name not in self.by_name:
            raise SiduError(
                f"this worker cannot run a job of the kind {name}; "
                "check that the app and all its workers are of the same release"
            )
        return self.by_name[name]

    def title(self, name: str, stored: dict[str, Any]) -> str:
        """A job that only another release can read is shown under its kind's name."""
        try:
            kind = self.find(name)
            return kind.title(kind.parse(stored))
        except SiduError:
            return name
