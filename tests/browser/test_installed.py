"""The product as pip installs it, away from the checkout."""

import json
import site
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.harness import Server
from tests.tiny_models import SHORT

CHECKOUT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=CHECKOUT)
    return next(folder.glob("*.whl"))


def git_url(_folder):
    if not (CHECKOUT / ".git").exists():
        pytest.skip("this copy is not a git checkout")
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_serve_and_explain(page, tmp_path, tiny, contracts, source):
    # The dependencies are borrowed as a bare path, which leaves the editable install behind.
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python, sidu = tmp_path / "venv/bin/python", tmp_path / "venv/bin/sidu"
    packages = Path(run(python, "-c", "import site; print(site.getsitepackages()[0])").strip())
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    install = ["install", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    run(python, "-m", "pip", *install, source(tmp_path))
    found = run(python, "-c", "import sidu_workbench as w; print(w.__file__)", cwd=tmp_path)
    assert found.startswith(str(packages))

    (tmp_path / "a.txt").write_text(SHORT)
    line = run(
        sidu, "explain", "a.txt", "--model", tiny(), "--method", "ig", "--json", cwd=tmp_path
    )
    assert len(json.loads(line)["words"]) == 16

    with Server(tmp_path / "workspace", (sidu,), cwd=tmp_path) as server:
        page.goto(server.url)
        page.get_by_role("button", name="Open the court decision").click()
        expect(page.locator(".sidu-answer")).to_contain_text(
            "Sample (model-labelled)", timeout=90_000
        )
