"""Report how training is going to the caller, who can also pause or stop it there."""

import time
from collections.abc import Callable, Sequence
from typing import TypeAlias

from sidu_core.models.card import CurvePoint, Record

_SECONDS_FOR_A_PACE = 3.0
_POINTS_PER_CURVE = 120


class Status(Record):
    stage: str
    share: float = 0.0  # of this stage
    seconds_left: float | None = None  # of this stage, once its pace is known
    curve: tuple[CurvePoint, ...] = ()


Watch: TypeAlias = Callable[[Status], None]  # stops the work by raising


class Reporter:
    def __init__(self, watch: Watch) -> None:
        self.curve: tuple[CurvePoint, ...] = ()
        self._watch = watch
        self._started = time.perf_counter()
        self._waited = 0.0
        self._stage = ""
        self._first = self._latest = (0.0, 0.0)  # seconds and share

    @property
    def seconds(self) -> float:
        """Since the start, less the time that the caller kept the work waiting."""
        return time.perf_counter() - self._started - self._waited

    def again(self) -> None:
        """Nothing is new, but the caller may want to pause or stop."""
        self(self._stage, self._latest[1])

    def __call__(self, stage: str, share: float = 0.0) -> None:
        """A stage's pace counts from its first share, which need not be 0 when it resumes."""
        if stage != self._stage:
            self._stage = stage
            self._first = self._latest = (self.seconds, share)
        elif share > self._latest[1]:
            self._latest = (self.seconds, share)
        seconds, gained = (now - then for now, then in zip(self._latest, self._first, strict=True))
        done, is_known = self._latest[1], gained > 0 and seconds >= _SECONDS_FOR_A_PACE
        left = seconds * (1 - done) / gained if is_known else None
        paused = time.perf_counter()
        self._watch(Status(stage=stage, share=done, seconds_left=left, curve=self.curve))
        self._waited += time.perf_counter() - paused


def thinned(points: Sequence[CurvePoint]) -> list[CurvePoint]:
    """One run's training loss as means over neighbouring steps, and its validation loss."""
    steps = [point for point in points if point.split == "train"]
    size = max(1, -(-len(steps) // _POINTS_PER_CURVE))
    groups = (steps[start : start + size] for start in range(0, len(steps), size))
    means = [g[-1].model_copy(update={"loss": sum(p.loss for p in g) / len(g)}) for g in groups]
    return means + [point for point in points if point.split != "train"]
