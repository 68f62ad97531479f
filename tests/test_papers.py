"""The script that reproduces the papers, and the page that shows its results."""

import subprocess
import sys
from pathlib import Path

from annotations.store import Store
from benchmarks.papers.ledger import Ledger
from benchmarks.papers.running import StageRun
from benchmarks.papers.stages import Stage
from sidu_workbench.studies.json_output import method_lines
from tests.planted import records, write_jsonl

ROOT = Path(__file__).parent.parent


def test_a_stage_goes_on_in_a_new_workspace_but_not_with_other_weights(tiny, tmp_path, batches):
    corpus = write_jsonl(tmp_path / "in.jsonl", [line | {"split": "test"} for line in records(6)])
    path = tmp_path / "results.jsonl"

    def run(workspace, seed=0):
        model = str(tiny(labels=("music", "sleep"), seed=seed))
        stage = Stage(project="P", model=model, methods=("passage", "ig"), preset="quick")
        batches.clear()
        StageRun(stage, Store(tmp_path / workspace), corpus, "cpu", "float32").explain(Ledger(path))
        assert Ledger(path).is_complete
        return [line["ata_rel"] for line in method_lines(Ledger(path).tables())], len(batches)

    whole, all_work = run("first")
    path.write_bytes(path.read_bytes()[:-40])
    resumed, work = run("second")
    assert (resumed, work < all_work / 2) == (whole, True)
    assert "asleep" not in path.read_text()
    path.write_bytes(path.read_bytes()[:-40])
    assert run("third", seed=1)[1] == all_work


def test_the_results_page_shows_the_committed_results():
    command = [sys.executable, "-m", "benchmarks.papers"]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=True)
    rows = [line for line in printed.stdout.splitlines() if line.startswith("|")]
    page = (ROOT / "docs" / "results.md").read_text("utf-8").splitlines()
    assert rows
    assert [row for row in rows if row not in page] == []
