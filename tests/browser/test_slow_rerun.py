import sys
import time

from playwright.sync_api import expect

from annotations.store import Store
from tests.browser.harness import (
    Server,
    drag_between,
    expect_panes,
    expect_saved,
    in_popover,
    marked,
    metric,
    point_at,
    wait_until,
)
from tests.stored import add_document, quotes
from tests.tiny_models import REVIEW

# The real server, but that a rerun does not get past the sidebar while a file exists.
STALLING_SERVER = """
import pathlib, sys, time
from sidu_workbench import cli
from sidu_workbench.ui import shell

gate, choose_project = pathlib.Path(sys.argv.pop(1)), shell.choose_project

def stalling(right):
    while gate.exists():
        gate.with_suffix(".reached").touch()
        time.sleep(0.05)
    return choose_project(right)

shell.choose_project = stalling
cli.main()
"""
WORDS = ["film", "starts", "music", "plot", "acting", "liked", "scene", "ending", "jokes", "friend"]


def test_ten_spans_150_ms_apart_during_a_slow_rerun_are_all_saved(page, tmp_path, tiny):
    gate, store = tmp_path / "gate", Store(tmp_path / "workspace")
    document = add_document(store, REVIEW)
    with Server(store.folder, (sys.executable, "-c", STALLING_SERVER, gate)) as server:
        page.goto(f"{server.url}/compare?doc={document}&model={tiny()}&label=NEGATIVE&methods=ig")
        page.get_by_role("button", name="Explain (about").click(timeout=90_000)
        expect_panes(page, 1)
        places = [(point_at(page, word), point_at(page, word, last=True)) for word in WORDS]
        gate.touch()
        try:
            with in_popover(page, "Metrics"):
                page.get_by_role("radio", name="Token").click()
            wait_until(gate.with_suffix(".reached").exists)
            for start, end in places:
                began = time.monotonic()
                drag_between(page, start, end)
                time.sleep(max(0, began + 0.15 - time.monotonic()))
            expect_saved(page)
            assert quotes(store, document) == WORDS
            expect(metric(page, "ig", "ata_rel")).to_be_visible()
        finally:
            gate.unlink()
        expect(page.locator(".js-plotly-plot")).to_contain_text("per token")
        assert marked(page, "gold") == WORDS
