"""Naming and deleting studies and their models, in two tabs on a laptop's screen."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from annotations.runs.study_rows import IN_A_COMMAND
from annotations.spans.gold import Scope
from sidu_core.models.settings import Settings
from sidu_workbench.studies.design import Design, find_study, list_studies
from sidu_workbench.studies.local_runner import LocalRunner
from sidu_workbench.studies.planning import create_study
from tests.browser.harness import press
from tests.planted import records
from tests.stored import import_lines
from tests.study_bench import install_model

LAPTOP = {"width": 1366, "height": 768}
LONG = "Clauses_of_Northern_Wholesale_Agreements_Multilingual_2026"
ODD = "<b>**Pilot** $x$"
CLIPPED = """(name) => [...document.querySelectorAll(".stMain *")]
  .filter((node) => node.checkVisibility() && (node.value ?? node.textContent).includes?.(name))
  .filter((node) => node.clientWidth && node.scrollWidth > node.clientWidth + 1)
  .map((node) => node.outerHTML.slice(0, 200))"""


@pytest.fixture
def studied(shared_server, store, project, tiny):
    """Three finished studies of a model with a long name. The newest comes first."""
    own = import_lines(store, *records(12), project=project).project
    folder = install_model(store, LONG, tiny(labels=("music", "sleep")))
    runner = LocalRunner(store, own)
    arms = [runner.arm(LONG, Settings(reading=x), "auto", Scope())[0] for x in ("auto", "first")]
    design = Design(arms=arms, preset="quick", methods={"passage": {}})
    for name in ("First", "", ""):
        study = create_study(store, own, design, IN_A_COMMAND, name=name)
        list(runner.run_steps(study, lambda _share: None))
    yield list_studies(store, own.id)
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def visit(new_page, shared_server, studied):
    def opened(path):
        (page := new_page()).set_viewport_size(LAPTOP)
        page.goto(f"{shared_server.url}/{path}&project={studied[0].project_id}")
        return page

    return opened


def box(page):
    return page.get_by_role("combobox", name="Study", exact=True)


def test_the_second_of_two_renamings_is_reported_and_keeps_its_text(visit, store, studied):
    study = studied[0].id
    first, second = visit(f"studies?study={study}"), visit(f"studies?study={study}")
    for page, name in ((first, ODD), (second, "Mine")):
        press(page, "Rename")
        page.get_by_label("Name of study").fill(name)
    press(first, "Save the name")
    expect(box(first)).to_have_value(re.compile(re.escape(ODD)))
    expect(first.get_by_label("Name of study")).to_be_hidden()
    press(second, "Save the name")
    expect(second.get_by_role("alert")).to_contain_text(f"has named it “{ODD}”")
    expect(second.get_by_label("Name of study")).to_have_value("Mine")
    assert find_study(store, study).name == ODD
    press(second, "Save the name")
    expect(box(second)).to_have_value(re.compile("“Mine”"))
    press(first, "Rename")
    expect(first.get_by_label("Name of study")).to_have_value("Mine")
    first.reload()
    expect(box(first)).to_have_value(re.compile("“Mine”"))
    box(first).click()
    first.get_by_role("option", name="“First”").click()
    expect(first).to_have_url(re.compile(f"study={studied[2].id}"))


def test_a_confirmation_names_its_study_closes_and_deletes_no_other(visit, store, studied):
    newest, middle, oldest = studied
    address = f"studies?study={newest.id}&section=settings"
    page, other = visit(address), visit(address)
    for tab in (page, other):
        press(tab, "Delete this study")
        expect(tab.get_by_text(f"Delete study {newest.id}?")).to_be_visible()
    press(page, "Cancel")
    expect(page.get_by_role("button", name="Delete the study")).to_be_hidden()
    press(page, "Delete this study")
    page.get_by_role("button", name="Delete the study").dblclick(delay=150)
    expect(box(page)).to_have_value(re.compile(f"Study {middle.id}:"))
    expect(page.get_by_role("button", name="Delete the study")).to_be_hidden()
    press(other, "Delete the study")
    expect(other.get_by_text(f"Deleted study {newest.id}.")).to_be_visible()
    assert [x.id for x in list_studies(store, newest.project_id)] == [middle.id, oldest.id]
    expect(visit(address).get_by_text(f"Study {newest.id} has been deleted")).to_be_visible()


def test_a_long_name_is_shown_whole_and_deleting_its_model_warns_of_the_studies(visit, studied):
    for address, last in (
        ("studies?tab=results", "Does it beat chance?"),
        (f"studies?tab=new&model={LONG}", "Start the study"),
        (f"models?model={LONG}", "How it was made"),
    ):
        page = visit(address)
        expect(page.get_by_text(last)).to_be_visible(timeout=90_000)
        expect(page.get_by_role("combobox", name=re.compile("Study|Model")).first).to_be_visible()
        assert page.evaluate(CLIPPED, LONG) == [], address
    press(page, "Delete")
    expect(page.get_by_text(f"study {studied[2].id} “First”")).to_be_visible()
    press(page, "Delete the model")
    expect(page.get_by_text(f"Deleted the model {LONG}.")).to_be_visible()
    expect(page.get_by_role("button", name="Delete the model")).to_be_hidden()
    page = visit("studies?section=documents")
    expect(page.get_by_text(f"The model {LONG} was deleted")).to_be_visible()
    page.get_by_role("link", name="Open in Compare").first.click()
    expect(page.get_by_text(f"{LONG} was deleted from this workspace")).to_be_visible(
        timeout=90_000
    )
