"""Progress and warnings, which go to standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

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
