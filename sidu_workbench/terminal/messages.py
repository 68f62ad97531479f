"""Progress and warnings, which go to standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.markup import escape
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from sidu_core.training.status import Status
from sidu_workbench.phrases import duration

_SECONDS_BETWEEN_LINES = 60.0
_bars: list[Progress] = []


def say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def warning_about(subject: object) -> Callable[[str], None]:
    return lambda message: say(f"{subject}: {message}")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(escape(title), total=1.0)
        _bars.append(bar)
        try:
            yield lambda share: bar.update(task, completed=share)
        finally:
            _bars.pop()


@contextmanager
def progress_paused() -> Iterator[None]:
    """Or a bar would draw over a question."""
    for bar in _bars:
        bar.stop()
    try:
        yield
    finally:
        for bar in _bars:
            bar.start()


@contextmanager
def watching_stages() -> Iterator[Callable[[Status], None]]:
    """A bar on a terminal, and otherwise a line now and then."""
    console, next_line = Console(stderr=True), time.monotonic() + _SECONDS_BETWEEN_LINES
    columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=1.0)

        def watch(status: Status) -> None:
            nonlocal next_line
            losses = [point.loss for point in status.curve if point.split == "train"]
            words = status.stage + (f", loss {losses[-1]:.3f}" if losses else "")
            if status.seconds_left is not None:
                words += f", about {duration(status.seconds_left)} left"
            bar.update(task, completed=status.share, description=words)
            if not console.is_terminal and time.monotonic() > next_line:
                say(f"{words} ({status.share:.0%})")
                next_line = time.monotonic() + _SECONDS_BETWEEN_LINES

        yield watch
