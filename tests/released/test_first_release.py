"""What the first release stored. The files beside this one are never made again.

Its backup has a team's project with a study, and a sample with its model.
All of it is model-labelled.
"""

import json
from pathlib import Path

import pytest

from annotations.projects.originals import layout_of, load_original
from annotations.projects.projects import find_project
from annotations.spans import history
from annotations.spans.verdicts import verdicts_on
from annotations.team.sign_ins import sign_in, signed_in_user
from annotations.upkeep import backups
from sidu_core import load_classifier
from sidu_workbench.studies.design import list_studies
from sidu_workbench.studies.json_output import method_lines
from sidu_workbench.studies.summary_tables import tables_of
from tests.conftest import downloaded
from tests.stored import document_names, exported, import_bytes
from tests.team import PASSWORD

FOLDER = Path(__file__).parent / "0.1.0"
THEN = json.loads((FOLDER / "figures.json").read_text("utf-8"))
EXPORT = (FOLDER / "export.jsonl").read_bytes()


def assert_holds(now, then):
    """A later release may add fields, and must keep these."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_holds(now[name], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then)


@pytest.fixture
def restored(tmp_path, url):
    return backups.restore(FOLDER / "backup.zip", tmp_path / "workspace", url).store


@pytest.mark.both_databases
def test_its_workspace_opens_whole(restored):
    project = find_project(restored, "P")
    first, *_, paged = document_names(restored, project.id)
    assert_holds(exported(restored), list(map(json.loads, EXPORT.splitlines())))
    assert signed_in_user(restored, sign_in(restored, "Ana", PASSWORD, "")).author.name == "Ana"
    assert len(history.changes(restored, history.Search(project.id), 0, 1000)) == THEN["changes"]
    assert list(verdicts_on(restored, first).values()) == [(True, "Rae")]
    assert load_original(restored, layout_of(restored, paged).original).startswith(b"%PDF")
    [study] = list_studies(restored, project.id)
    assert_holds(list(method_lines(tables_of(restored, study))), THEN["study"])


def test_its_export_imports_whole(store):
    import_bytes(store, "export.jsonl", EXPORT)
    assert_holds(exported(store), list(map(json.loads, EXPORT.splitlines())))


def test_its_model_decides_as_it_did(restored):
    with downloaded():
        model = load_classifier(restored.folder / "models" / "Sample decisions")
    found = model.predict(THEN["text"]).probabilities
    assert found == pytest.approx(THEN["probabilities"], abs=1e-4)
