import subprocess
import sys

import psutil
import pytest

from sidu_core import SiduError
from sidu_core.readers import isolation
from sidu_core.readers.isolation import begin_isolated, run_isolated

FAULTY = "tests.faulty_parsers"


@pytest.mark.parametrize(
    ("parser", "cause"),
    [("crash", "crashed"), ("hang", "no progress"), ("swell", "memory"), ("fail", "damaged.*oops")],
)
def test_a_faulty_parser_costs_only_its_file(monkeypatch, parser, cause):
    before = run_isolated(f"{FAULTY}:process_id")
    monkeypatch.setattr(isolation, "MAX_PARSER_SILENCE", 1 if parser == "hang" else 60)
    monkeypatch.setattr(isolation, "MAX_PARSER_BYTES", 250 * 1000**2)
    with pytest.raises(SiduError, match=cause):
        run_isolated(f"{FAULTY}:{parser}")
    monkeypatch.undo()
    is_reused = run_isolated(f"{FAULTY}:process_id") == before
    assert (is_reused, psutil.pid_exists(before)) == (parser == "fail",) * 2


def test_a_parser_that_makes_progress_may_take_its_time(monkeypatch):
    run_isolated(f"{FAULTY}:process_id")
    monkeypatch.setattr(isolation, "MAX_PARSER_SILENCE", 1)
    run_isolated(f"{FAULTY}:plod", tick=(shares := []).append)
    assert shares == list(range(15))


def test_a_request_that_was_begun_early_runs_once():
    before = run_isolated(f"{FAULTY}:count")
    begin_isolated(f"{FAULTY}:count")
    assert run_isolated(f"{FAULTY}:count") == before + 1
    assert run_isolated(f"{FAULTY}:count") == before + 2


def test_another_request_does_not_get_the_answer_to_one_that_was_begun():
    begin_isolated(f"{FAULTY}:echo", "first")
    assert run_isolated(f"{FAULTY}:echo", "second") == "second"


def test_a_hanging_parser_ends_with_the_process_that_started_it():
    script = (
        "from sidu_core.readers.isolation import run_isolated\n"
        f"run_isolated('{FAULTY}:hang', tick=lambda _: print(flush=True))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as starter:
        starter.stdout.readline()
        [parser] = psutil.Process(starter.pid).children()
        starter.kill()
    _, alive = psutil.wait_procs([parser], timeout=10)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
