"""Parsers that go wrong in each way that a real one can."""

import itertools
import os
import signal
import time

_calls = itertools.count()


def process_id(_tick):
    print("noise on standard output", flush=True)
    return os.getpid()


def count(_tick):
    return next(_calls)


def echo(value, _tick):
    return value


def crash(_tick):
    os.kill(os.getpid(), signal.SIGKILL)


def hang(tick):
    tick(0)
    while True:
        pass


def swell(_tick):
    hoard = b"x" * 300 * 1000**2
    time.sleep(30)
    return len(hoard)


def fail(_tick):
    raise IndexError("oops")


def plod(tick):
    for step in range(15):
        tick(step)
        time.sleep(0.1)
