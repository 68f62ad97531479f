import pytest
from playwright.sync_api import expect, sync_playwright

from annotations.store import Store
from tests.browser.chromium import launch
from tests.browser.harness import Server, sign_in
from tests.stored import add_document
from tests.team import Team

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def browser(playwright):
    return launch(playwright)


@pytest.fixture
def new_page(browser, request):
    """Each with its own cookies. A test fails if a script throws, or asks another host."""
    if "own_server" in request.fixturenames:
        request.getfixturevalue("own_server")  # so it stops last, and waits for no open page
    contexts, faults = [], []

    def opened():
        contexts.append(context := browser.new_context(viewport={"width": 1500, "height": 1000}))
        context.add_cookies([{"name": "sidu_annotator", "value": "Ana", "url": "http://127.0.0.1"}])
        context.on("weberror", lambda fault: faults.append(fault.error.stack))
        context.on("request", lambda r: "//127.0.0.1:" in r.url or faults.append(r.url))
        return context.new_page()

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="session")
def team_server(tmp_path_factory):
    """It has accounts, and no worker."""
    with Server(tmp_path_factory.mktemp("team") / "workspace", flags=["--no-worker"]) as server:
        yield server
    log = server.log.read_text()  # Streamlit logs a refusal with its traceback
    assert ("a page failed" in log, "Exception in ASGI" in log) == (False, False)


@pytest.fixture
def team(team_server, project):
    return Team(Store(team_server.workspace), name=project)


@pytest.fixture
def visit_as(new_page, team_server):
    def visit(name, path=""):
        (page := new_page()).goto(f"{team_server.url}/{path}")
        sign_in(page, name)
        return page

    return visit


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


@pytest.fixture
def annotate(page, shared_server, store, project):
    def opened(text, **fields):
        document = add_document(store, text, project, **fields)
        page.goto(f"{shared_server.url}/annotate?doc={document}")
        page.locator(".sidu-cell").first.wait_for()
        return document

    return opened
