"""Imports that run at the same time as each other, or as someone's edits."""

import io
import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from annotations.exchange.formats.common.options import Options
from annotations.exchange.importing.importer import check_import, finish_import
from annotations.exchange.importing.record_sources import files_source
from annotations.projects import projects
from annotations.store import Store
from tests.stored import exported

pytestmark = pytest.mark.both_databases


def checked(store, *lines):
    content = io.BytesIO("\n".join(map(json.dumps, lines)).encode())
    return check_import(store, "P", [files_source([("in.jsonl", content)], Options())])


@pytest.mark.parametrize("is_there", [False, True])
def test_they_may_bring_the_same_project_label_annotator_and_document(store, url, is_there):
    if is_there:
        projects.create_project(store, "P")
    marked = {"annotator": "Ana", "spans": [{"start": 0, "end": 4, "label": "New"}]}
    together = Barrier(4)

    def run(number):
        own = Store(store.folder, url)
        ready = checked(own, {"text": "Same text.", **marked}, {"text": f"Text {number}", **marked})
        together.wait()
        report = finish_import(own, "P", "in.jsonl", ready)
        own.engine.dispose()
        return report

    with ThreadPoolExecutor(4) as pool:
        reports = list(pool.map(run, range(4)))
    assert sum("New free labels: New" in report.remarks for report in reports) == 1
    assert [len(line["spans"]) for line in exported(store)] == [1] * 5


def test_guidelines_saved_while_it_runs_stay(store):
    project = projects.create_project(store, "P")
    ready = checked(store, {"text": "A text.", "spans": [], "guidelines": "The file's."})
    report = finish_import(
        store,
        "P",
        "in.jsonl",
        ready,
        lambda _: projects.set_guidelines(store, project.id, "Typed."),
    )
    assert projects.get_project(store, project.id).guidelines == "Typed."
    assert "guidelines are not the project's" in report.remarks[-1]
