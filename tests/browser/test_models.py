import re
from contextlib import suppress

from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

from annotations.exchange.importing.importer import import_sources
from annotations.exchange.importing.record_sources import path_source
from annotations.projects.projects import get_project
from annotations.spans.training_data import Selection, project_dataset
from sidu_core.training.dataset import prepare
from tests.browser.harness import expect_panes, marked, wait_until
from tests.planted import CUES, records, write_jsonl
from tests.sidu_core.training.test_passage_classifier import describe_into
from tests.stored import document_names

SLOW = 120_000


def add_planted(store, project, folder):
    path = write_jsonl(folder / "in.jsonl", records(40, tuple(CUES), multi_label=True))
    return import_sources(store, project, "in", [path_source(path)]).project


def type_into(page, label, text):
    """A list closes when a rerun moves its box, so this tries until it has stayed open."""
    box = page.get_by_role("combobox", name=label)

    def chosen():
        box.click()
        box.fill(text)
        with suppress(PlaywrightTimeoutError):
            page.get_by_role("option", name=text).last.click(timeout=3000)
            return True

    wait_until(chosen)


def add_choice(page, label, text):
    """A click on a multiselect's list does not always take, so this looks for the chosen tag."""
    tag = page.get_by_test_id("stMultiSelect").filter(has_text=label).get_by_text(text, exact=True)

    def added():
        type_into(page, label, text)
        page.keyboard.press("Escape")
        with suppress(PlaywrightTimeoutError):
            tag.wait_for(timeout=3000)
            return True

    wait_until(added)


def fill(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Tab")


def test_training_with_a_topic_and_being_told_what_the_model_has_seen(
    page, shared_server, store, project, tiny, tmp_path
):
    added = add_planted(store, project, tmp_path)
    page.goto(f"{shared_server.url}/models?project={added.id}&task=train")
    type_into(page, "Sentence encoder", str(tiny()))
    page.get_by_text("Learn from the marked spans too").click()
    page.get_by_text("Labels, topics and examples").click()
    for label in ("rain", "sleep"):
        add_choice(page, "Labels to merge into topic 1", label)
    fill(page, "Name of topic 1", "<b>Mood")
    fill(page, "Name of the model", "Planted")
    expect(page.locator(".sidu-notice")).to_contain_text("32 documents to train on")
    expect(page.locator(".sidu-notice")).to_contain_text("2 labels")
    page.get_by_role("button", name="Train (about").click()
    expect(page.get_by_text("Making Planted: done.")).to_be_visible(timeout=SLOW)
    expect(page.get_by_role("row", name="TF-IDF baseline")).to_be_visible()
    expect(page.locator(".sidu-facts")).to_contain_text("<b>Mood: rain, sleep")
    page.get_by_role("button", name="Evaluate on this project").click()
    expect(page.get_by_role("row", name="TF-IDF baseline")).to_have_count(2, timeout=SLOW)

    selection = Selection(topics=dict.fromkeys(("rain", "sleep"), "<b>Mood"))
    raw = project_dataset(store, added, selection)
    learnt = {example.text_hash for example in prepare(raw, 0).part("train")}
    number = next(
        n for n, e in enumerate(raw.examples) if len(e.spans) == 3 and e.text_hash in learnt
    )
    page.get_by_role("button", name="Open in Compare").click()
    expect(page).to_have_url(re.compile(r"/compare.*model=Planted"))
    document = list(document_names(store, added.id))[number]
    page.goto(f"{shared_server.url}/compare?doc={document}&model=Planted&label=<b>Mood")
    expect(page.get_by_text("from 2 rationales of this label")).to_be_visible()
    expect_panes(page, 1)
    assert set(marked(page, "gold")) == {CUES["rain"], CUES["sleep"]}


def test_a_model_that_was_described_elsewhere_says_so_and_leads_to_teach(
    page, shared_server, store, project, tiny, tmp_path
):
    added = add_planted(store, project, tmp_path)
    labels = {"Joy": "It is good.", "Gloom": "dull"}
    describe_into(store.folder / "models" / "Told", tiny(), labels)
    page.goto(f"{shared_server.url}/models?project={added.id}&model=Told")
    expect(page.get_by_role("row", name="Gloom dull")).to_be_visible()
    expect(page.get_by_text("not calibrated")).to_be_visible()
    page.get_by_role("button", name="Change the descriptions").click()
    page.get_by_role("button", name="Add them to the project").click()
    wait_until(lambda: len(get_project(store, added.id).labels) == 5)
    assert {x.name: x.description for x in get_project(store, added.id).labels[3:]} == labels
