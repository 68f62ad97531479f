import pytest

from sidu_core import load_classifier
from sidu_core.models.card import read_card
from sidu_workbench.samples import import_sample, samples
from sidu_workbench.workspace.model_folders import ModelFolders
from tests.conftest import downloaded
from tests.stored import exported


@pytest.mark.parametrize("name", samples())
def test_a_sample_is_marked_as_one_and_its_model_finds_some_of_its_labels(store, name):
    sample = samples()[name]
    for _ in range(2):  # opening it again adds nothing
        import_sample(store, sample)
    lines = exported(store, sample.project)
    assert [line["name"][:6] for line in lines] == ["Sample"] * len(sample.documents)
    assert {x["model_labelled"] for line in lines for x in line["spans"] + line["layers"]} == {True}
    folders = ModelFolders(store.folder)
    if sample.encoder:
        card = read_card(folders.models / sample.model)
        assert {label.name: label.description for label in card.labels} == sample.labels
    with downloaded():
        predicted = (
            load_classifier(folders.source(sample.model)).predict(lines[0]["text"]).predicted
        )
    assert any(x.startswith(label) for x in predicted for label in sample.documents[0].rationales)
