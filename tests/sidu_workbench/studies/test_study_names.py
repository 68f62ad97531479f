"""Naming a study: when it starts, afterwards, and by two people at once."""

import pytest

from annotations.runs import study_rows
from sidu_core import SiduError
from sidu_workbench.studies.design import find_study, list_studies
from tests.planted import records
from tests.sidu_workbench.test_pages_by_role import click, said, scene  # noqa: F401
from tests.study_bench import Bench


@pytest.fixture
def pages(request):
    return request.getfixturevalue("scene")


@pytest.mark.both_databases
def test_a_name_is_saved_only_over_the_one_that_was_seen(store, tiny):
    study = Bench(store, tiny(labels=("music", "sleep")), records(2)).start()
    study_rows.rename(store, study.id, " Ana's ", seen="")
    study_rows.rename(store, study.id, "Ana's", seen="")  # a second click is no conflict
    for name, seen, cause in (
        ("Ben's", "", "named it “Ana's”"),
        ("x" * 81, "Ana's", "longer than 80"),
        ("a\nb", "Ana's", "line break"),
    ):
        with pytest.raises(SiduError, match=cause):
            study_rows.rename(store, study.id, name, seen=seen)
    assert find_study(store, study.id).name == "Ana's"
    study_rows.rename(store, study.id, "", seen="Ana's")
    assert find_study(store, study.id).title == f"study {study.id}"


def test_the_form_names_a_study_and_does_not_pass_the_name_on(pages, store):
    app = pages.open("studies tab=new", "reviewer")
    app.text_input("view-study_name").set_value("Pilot").run()
    click("Start the study")(app).run()
    assert [study.name for study in list_studies(store, 1)] == ["Pilot", ""]
    assert "study_name" not in app.session_state["view"]


@pytest.mark.parametrize(("rank", "name"), [("annotator", ""), ("reviewer", "Pilot")])
def test_renaming_checks_the_right_when_it_saves(pages, store, rank, name):
    app = pages.open("studies", "server")
    pages.rank = rank
    click("Save the name", Name_of_study="Pilot")(app).run()
    assert find_study(store, pages.study.id).name == name


def test_a_name_typed_for_a_study_that_is_gone_is_shown_again(pages, store):
    app = pages.open("studies", "reviewer")
    study_rows.remove(store, pages.study.id)
    click("Save the name", Name_of_study="Pilot")(app).run()
    assert "The name “Pilot” was not saved" in said(app)
