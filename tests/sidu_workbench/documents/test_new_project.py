from annotations.projects.projects import LabelSpec
from sidu_workbench.documents.ui.new_project import parse_labels


def test_labels_typed_into_the_form():
    assert parse_labels("Outcome: granted, rejected,\n\nyes, no", " Risk, legal \n", ()) == [
        LabelSpec("granted", "Outcome"),
        LabelSpec("rejected", "Outcome"),
        LabelSpec("yes", "Group 2"),
        LabelSpec("no", "Group 2"),
        LabelSpec("Risk, legal"),
    ]
