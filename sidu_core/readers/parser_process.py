"""The process in which parsers run. It ends when the one that started it does."""

import gc
import os
import pickle
import pkgutil
import signal
import threading
from queue import SimpleQueue
from typing import IO, Any

from sidu_core.errors import SiduError, first_line


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)  # pages and saves come first
    gc.set_threshold(50_000)  # a parser makes many objects and few cycles
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get among the answers
    requests: SimpleQueue[tuple[str, tuple[Any, ...]]] = SimpleQueue()
    threading.Thread(target=_receive, args=(os.fdopen(0, "rb"), requests), daemon=True).start()

    def send(kind: str, value: object) -> None:
        pickle.dump((kind, value), answers)
        answers.flush()

    while True:
        parser, arguments = requests.get()
        try:
            outcome = pkgutil.resolve_name(parser)(*arguments, lambda share: send("tick", share))
        except SiduError as error:
            outcome = error
        except Exception as error:
            outcome = SiduError(f"it is damaged, or cannot be read ({first_line(error)})")
        send("outcome", outcome)


def _receive(stream: IO[bytes], requests: SimpleQueue[Any]) -> None:
    try:
        while True:
            requests.put(pickle.load(stream))
    finally:
        os._exit(0)  # even while a parser hangs


if __name__ == "__main__":
    main()
