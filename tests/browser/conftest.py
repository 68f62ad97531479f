import pytest
from playwright.sync_api import expect, sync_playwright

from annotations.store import Store
from tests.browser.chromium import launch
from tests.browser.harness import Server

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser):
    """Fails its test if a script throws, or if anything is fetched from another host."""
    context = browser.new_context(viewport={"width": 1500, "height": 1000})
    context.add_cookies([{"name": "sidu_annotator", "value": "Ana", "url": "http://127.0.0.1"}])
    faults = []
    context.on("weberror", lambda fault: faults.append(fault.error.stack))
    context.on("request", lambda r: "//127.0.0.1:" in r.url or faults.append(r.url))
    yield context.new_page()
    context.close()
    assert faults == []


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    """For tests that leave the server running, each in a project of its own."""
    with Server(tmp_path_factory.mktemp("shared") / "workspace") as server:
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture
def own_server(tmp_path):
    with Server(tmp_path / "workspace") as server:
        yield server


@pytest.fixture
def store(request):
    """The store of whichever server the test uses."""
    name = "own_server" if "own_server" in request.fixturenames else "shared_server"
    return Store(request.getfixturevalue(name).workspace)


@pytest.fixture
def project(request):
    return request.node.name
