"""Editing labels and guidelines at the same time as someone else, and undoing it."""

import pytest

from annotations.projects import projects
from annotations.projects.conflicts import ConflictError
from annotations.projects.events import record_event
from annotations.projects.projects import LabelSpec
from annotations.schema import Label
from annotations.spans import history
from annotations.spans.label_changes import change_label
from sidu_core import SiduError

pytestmark = pytest.mark.both_databases
QUOTE = LabelSpec("Quote")


def latest(team, count):
    return history.changes(team.store, history.Search(team.id), 0, count)


def third(team):
    label = team.project.labels[2]
    return LabelSpec(label.name, label.group, label.description)


def test_edits_of_different_fields_both_hold_and_edits_of_one_conflict(team):
    change_label(team.store, 3, LabelSpec("Quote", None, "Theirs."), seen=QUOTE)
    change_label(team.store, 3, LabelSpec("Citation"), seen=QUOTE)
    change_label(team.store, 3, LabelSpec("Citation"), seen=QUOTE)
    with pytest.raises(ConflictError) as conflict:
        change_label(team.store, 3, LabelSpec("Quote", "Kind", "Mine."), seen=QUOTE)
    assert conflict.value.stored == {"description": "Theirs."}
    assert third(team) == LabelSpec("Citation", None, "Theirs.")


def test_each_setting_of_the_queue_can_be_saved_alone(team):
    projects.set_queue(team.store, team.id, 5)
    projects.set_queue(team.store, team.id, self_service=False)
    assert (team.project.annotators_per_document, team.project.self_service) == (5, False)


def test_undoing_a_rename_keeps_the_later_description(team):
    store = team.acting("Pia")
    change_label(store, 3, LabelSpec("Citation"))
    change_label(store, 3, LabelSpec("Citation", None, "Their words."))
    described, renamed = latest(team, 2)
    assert renamed.what == "renamed the label Quote to Citation"
    assert (
        described.what == "changed the label Citation: its description from none to “Their words.”"
    )
    history.restore(store, team.id, renamed)
    assert third(team) == LabelSpec("Quote", None, "Their words.")
    assert [change.remedy for change in latest(team, 3)] == ["Undo", "Undo", None]


def test_the_first_releases_events_say_what_changed_and_undo_only_that(team):
    with team.store.writing() as session:
        for name, what in (("Quote", "Quote to Citation"), ("Citation", "Citation")):
            before = {"id": 3, "label": {"name": name, "group": None, "description": ""}}
            record_event(session, "label", f"changed the label {what}", team.id, before=before)
        label = session.get_one(Label, 3)
        label.name, label.description = "Citation", "Later."
    described, renamed = latest(team, 2)
    assert described.what.endswith("its description from none to “Later.”")
    history.restore(team.acting("Pia"), team.id, renamed)
    assert third(team) == LabelSpec("Quote", None, "Later.")


def test_an_undo_from_a_stale_page_takes_no_later_text_with_it(team):
    store = team.acting("Pia")
    projects.set_guidelines(store, team.id, "Mark short phrases.")
    (first,) = latest(team, 1)
    projects.set_guidelines(store, team.id, "Mark long phrases. Be quick.")
    with pytest.raises(SiduError, match="changed again since"):
        history.restore(store, team.id, first)
    second, first = latest(team, 2)
    assert second.what == "changed the guidelines: replaced “short” with “long”; added “Be quick.”"
    assert first.remedy == "Restore the earlier text"
    history.restore(store, team.id, first)
    assert team.project.guidelines == ""
