"""Settings, as two administrators use it at once on a small laptop."""

import shutil

import pytest
from playwright.sync_api import expect

from annotations.projects import projects
from annotations.projects.projects import LabelSpec
from annotations.spans.label_removal import delete_label
from annotations.store import Store
from annotations.team import accounts
from annotations.upkeep import backups
from tests.browser.harness import Server, choose, press, sign_in
from tests.stored import add_document, names, spans
from tests.team import PASSWORD, Team

LAPTOP = {"width": 1366, "height": 768}


@pytest.fixture
def settings(visit_as, team):
    def visit(name, task="project"):
        page = visit_as(name, f"settings?project={team.id}&setting={task}")
        page.set_viewport_size(LAPTOP)
        expect(page.locator("h1")).to_have_text("Settings")
        return page

    return visit


def guidelines(page):
    return page.get_by_role("textbox", name="They stand beside")


def row(page, label_id):
    return page.locator(f".st-key-label-{label_id}-row")


def fill(place, title, text):
    place.get_by_role("textbox", name=title, exact=True).fill(text)


def test_the_second_to_save_the_guidelines_keeps_their_text_and_may_insist(settings, team):
    ada, pia = settings("Ada"), settings("Pia")
    for turn in ("first", "second"):
        guidelines(ada).fill(f"Ada's {turn}.")
        guidelines(pia).fill(f"Pia's {turn}.")
        press(ada, "Save the guidelines")
        if turn == "second":  # Pia's text of the first turn is news to Ada
            press(ada, "Save mine anyway")
        expect(ada.get_by_text("Saved the guidelines.")).to_be_visible()
        press(pia, "Save the guidelines")
        expect(pia.get_by_role("alert")).to_contain_text(f"The saved text: Ada's {turn}.")
        expect(guidelines(pia)).to_have_value(f"Pia's {turn}.")
        assert team.project.guidelines == f"Ada's {turn}."
        press(pia, "Save mine anyway")
        expect(pia.get_by_text("Saved the guidelines.")).to_be_visible()
        assert team.project.guidelines == f"Pia's {turn}."
    ada.reload()
    expect(guidelines(ada)).to_have_value("Pia's second.")


def test_typed_text_outlasts_other_saves_and_writes_no_other_field(settings, team):
    ada, pia, quote = settings("Ada"), settings("Pia"), team.labels["Quote"]
    guidelines(pia).fill("Not sent yet.")
    fill(row(pia, quote), "Description", "Pia's.")
    pia.get_by_placeholder("A new label").fill("Late")
    fill(row(ada, quote), "Label", "Citation")
    press(row(ada, quote), "Save")
    expect(ada.get_by_text("Saved the label Citation.")).to_be_visible()
    projects.add_labels(team.store, team.id, [LabelSpec("Early")])
    projects.set_guidelines(team.store, team.id, "Theirs.")
    press(pia, "Add")
    expect(pia.get_by_text("Added the label Late.")).to_be_visible()
    press(row(pia, quote), "Save")
    expect(row(pia, quote).get_by_role("textbox").first).to_have_value("Citation")
    assert team.project.labels[2].description == "Pia's."
    expect(guidelines(pia)).to_have_value("Not sent yet.")
    press(pia, "Save the guidelines")
    expect(pia.get_by_role("alert")).to_contain_text("The saved text: Theirs.")
    press(pia, "Use the saved version")
    expect(guidelines(pia)).to_have_value("Theirs.")
    fill(row(pia, quote), "Description", "Too late.")
    delete_label(team.store, quote)
    press(row(pia, quote), "Save")
    expect(pia.get_by_role("alert")).to_contain_text("Your description: Too late.")


def test_labels_are_deleted_retired_brought_back_and_merged(settings, team):
    team.finish("Ana", team.documents[0], "dull", label="Quote")
    page, quote = settings("Pia"), team.labels["Quote"]
    dialog = page.get_by_role("dialog")
    press(row(page, team.labels["POS"]), "Remove…")
    expect(dialog).to_contain_text("Nothing uses the label POS.")
    press(page, "Delete the label")
    expect(dialog).to_have_count(0)
    press(row(page, quote), "Remove…")
    expect(dialog).to_contain_text("It has 1 span.")
    press(page, "Retire the label")
    expect(dialog).to_have_count(0)
    press(page, "Bring back")
    expect(page.get_by_text("Retired labels")).to_have_count(0)
    press(row(page, quote), "Remove…")
    page.get_by_text("Merge it into another label").click()
    choose(page, "Merge it into", "NEG")
    expect(dialog).to_contain_text("Every annotation with Quote gets NEG instead.")
    press(page, "Merge the labels")
    expect(dialog).to_have_count(0)
    assert [label.name for label in team.project.labels] == ["NEG"]
    assert spans(team.store, team.documents[0])[0].label_id == team.labels["NEG"]


def test_an_administrator_is_asked_before_demoting_themselves(settings, team):
    page = settings("Pia", "people")
    own = page.locator(".st-key-person-Pia").get_by_role("combobox")
    for is_meant in (False, True):
        own.click()
        page.get_by_role("option", name="guest").click()
        expect(page.get_by_role("dialog")).to_contain_text(f"the role guest in {team.name}")
        assert team.user("Pia").roles[team.id] == "administrator"
        if not is_meant:
            press(page, "Close")
            expect(own).to_have_value("administrator")
    press(page, "Change my role")
    expect(page.get_by_text("Your role does not let you")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_the_account_forms_keep_to_what_was_typed(settings, team):
    page = settings("Ada", "people")
    fill(page, "Name", "Typed")
    fill(page, "First password", PASSWORD)
    accounts.create_account(team.store, "Meanwhile", PASSWORD, is_admin=True)
    press(page, "Create")
    expect(page.get_by_text("Created the account Typed.", exact=True)).to_be_visible()
    press(page.locator(".st-key-person-Meanwhile"), "Account")
    page.get_by_role("dialog").get_by_text("Disabled").click()
    accounts.set_standing(team.store, "Meanwhile", is_admin=False)
    press(page, "Save")
    expect(page.get_by_text("Saved the account Meanwhile.")).to_be_visible()
    assert not team.user("Meanwhile").is_admin
    press(page.locator(".st-key-person-Ada"), "Account")
    page.get_by_text("Administers the server and every project").click()
    expect(page.get_by_role("dialog")).to_contain_text("You, Ada, will no longer administer")


def test_back_after_signing_out_shows_the_sign_in(settings):
    page = settings("Pia")
    for _ in range(2):
        page.get_by_role("link", name="Documents").click()
        expect(page.locator(".sidu-documents")).to_be_visible()
        press(page, "Sign out")
        page.wait_for_url("**/sign-in")
        page.go_back()
        page.wait_for_url("**/sign-in?next=*")
        sign_in(page, "Pia")


def test_a_backup_is_restored_in_the_page_and_a_lost_workspace_is_not_called_safe(page, tmp_path):
    store = Team(Store(tmp_path / "workspace")).store
    backup = backups.back_up_in_workspace(store, "backup")
    add_document(store, "Later.")
    with Server(store.folder, flags=["--no-worker"]) as server:
        page.goto(f"{server.url}/settings?setting=server")
        sign_in(page, "Ada")
        press(page, "Restore…")
        expect(page.get_by_role("dialog")).to_contain_text(f"how it is in {backup.name}")
        press(page, "Restore it")
        page.wait_for_url("**/sign-in?next=*")
        assert names(store) == ["doc 1", "doc 2", "doc 3"]
        sign_in(page, "Ada")
        expect(page.get_by_text("before-restore.zip")).to_be_visible()
        shutil.move(store.folder, tmp_path / "elsewhere")
        press(page, "Back up now")
        expect(page.get_by_role("alert")).to_contain_text("The workspace is gone")
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text("must put it back")
        shutil.move(tmp_path / "elsewhere", store.folder)
        page.reload()
        expect(page.locator("h1")).to_have_text("Settings")
