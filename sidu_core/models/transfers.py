"""Follow a model's download. Without a watcher, the hub client draws its own bars."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

_WORTH_TELLING = 20_000_000  # bytes; smaller files pass in a moment


@dataclass
class Transfer:
    """The bytes of the large file that is under way. Another thread may read them."""

    done: int = 0
    total: int = 0

    @contextmanager
    def following(self) -> Iterator[None]:
        """The downloads that this thread starts."""
        token = _watcher.set(self)
        try:
            yield
        finally:
            _watcher.reset(token)


_watcher: ContextVar[Transfer | None] = ContextVar("watcher", default=None)


def progress_class() -> Any:
    """For the hub client's `tqdm_class`."""
    if (transfer := _watcher.get()) is None:
        return None
    from tqdm import tqdm

    def display(bar: Any, *_args: object, **_options: object) -> bool:
        if (total := bar.total or 0) >= _WORTH_TELLING:
            # One file may have two bars: for what is received, and for what is written.
            earlier = transfer.done if total == transfer.total else 0
            transfer.done, transfer.total = min(total, max(earlier, bar.n)), total
        return False

    def close(bar: Any) -> None:
        display(bar)
        bar.leave = False
        tqdm.close(bar)

    return type("Silent", (tqdm,), {"display": display, "close": close})
