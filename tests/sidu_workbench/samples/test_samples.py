import pytest

from annotations.runs import job_rows
from sidu_core import SiduError, load_classifier
from sidu_core.models.card import read_card
from sidu_workbench.job_kinds import JOB_KINDS
from sidu_workbench.jobs.queue import JobQueue
from sidu_workbench.jobs.runner import JobRunner
from sidu_workbench.samples import import_sample, samples
from sidu_workbench.teaching.plans import plan_update
from sidu_workbench.workspace.model_folders import ModelFolders
from tests.conftest import downloaded
from tests.stored import exported


@pytest.mark.parametrize("name", samples())
def test_a_sample_is_marked_as_one_and_its_model_finds_some_of_its_labels(store, name):
    sample = samples()[name]
    for _ in range(2):  # opening it again adds nothing
        _, model = import_sample(store, sample)
    lines = exported(store, sample.project)
    assert [line["name"][:6] for line in lines] == ["Sample"] * len(sample.documents)
    assert {x["model_labelled"] for line in lines for x in line["spans"] + line["layers"]} == {True}
    folders = ModelFolders(store.folder)
    if not sample.model:
        queue = JobQueue(store, JobRunner(store, "worker", JOB_KINDS).run)
        queue.huey.execute(queue.huey.dequeue())
        if failure := job_rows.status(store, plan_update(store, 1).key).message:
            with downloaded():
                raise SiduError(failure)
        card = read_card(folders.models / model)
        assert [(x.name, x.description) for x in card.labels] == [
            (x["name"], x["description"]) for x in lines[0]["scheme"]
        ]
    with downloaded():
        predicted = load_classifier(folders.source(model)).predict(lines[0]["text"]).predicted
    assert any(x.startswith(label) for x in predicted for label in sample.documents[0].rationales)
