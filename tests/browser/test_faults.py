import resource
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect

from annotations.projects.people import Author
from annotations.store import Store
from annotations.team import work
from tests import postgres
from tests.browser.harness import Server, drag, expect_saved, sign_in
from tests.durability import write_and_kill
from tests.stored import quotes
from tests.team import Team

pytestmark = pytest.mark.both_databases


@contextmanager
def no_room(server):
    """The system refuses the server every write to a file, as a full disk would."""
    process = psutil.Process(server.process.pid)
    if not hasattr(process, "rlimit"):
        pytest.skip("only Linux can limit another process's files")
    before = process.rlimit(resource.RLIMIT_FSIZE)
    process.rlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        process.rlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_or_a_dropped_connection_keeps_the_draft_until_it_is_saved(page, tmp_path, url):
    team = Team(Store(tmp_path / "workspace", url))
    work.set_state(team.store, first := team.documents[0], Author("Ana"), "open")
    with Server(team.store.folder, database=url, flags=["--no-worker"]) as server:
        page.goto(f"{server.url}/annotate")
        sign_in(page, "Ana")
        drag(page, "fine cast")
        expect_saved(page)
        expect(page.get_by_text("Your spans (1)")).to_be_visible()
        page.wait_for_timeout(1000)  # the rerun that follows a save
        with postgres.cut_off(url) if url else no_room(server):
            drag(page, "dull plot")
            expect(page.locator(".sidu-status")).to_have_text("Not saved")
            drag(page, "weak end")
            expect(page.locator(".sidu-unsaved")).to_contain_text("2 changes are not saved yet")
            expect(page.locator(".sidu-unsaved")).to_contain_text("cannot be")
        expect_saved(page)
    assert quotes(team.store, first) == ["fine cast", "dull plot", "weak end"]


def test_killing_the_server_loses_and_doubles_no_acknowledged_operation(tmp_path, url):
    found = write_and_kill(tmp_path / "workspace", url, writers=4, operations=300, kills=2)
    assert (found.acknowledged, found.kills) == (300, 2)
    assert (found.lost, found.doubled, found.wrong_layers) == (0, 0, 0)
