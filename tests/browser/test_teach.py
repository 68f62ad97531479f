import re

import pytest
from playwright.sync_api import expect

from annotations.spans.verdicts import Verdicts, verdicts_on
from sidu_core.models.card import read_card
from tests.browser.harness import wait_until
from tests.browser.test_accessibility import violations
from tests.browser.test_models import SLOW, type_into
from tests.stored import import_lines
from tests.teaching_bench import TRUTH, School, bare_lines

ASKED = ".sidu-teach-question[aria-busy=false] mark"


@pytest.fixture
def school(store, tiny, project):
    return School(store, tiny(), project=project, model=re.sub(r"\W", "", project)[-50:])


@pytest.fixture
def teach(shared_server, school):
    def opened(page):
        page.goto(f"{shared_server.url}/teach?project={school.project.id}")
        expect(page.get_by_text("has learnt from every answer")).to_be_visible(timeout=SLOW)
        page.locator(ASKED).wait_for()
        return page

    return opened


def asked(page):
    page.locator(ASKED).wait_for()
    name = page.locator(".sidu-teach-question figcaption a").inner_text()
    return name, page.locator(ASKED).inner_text().strip()


def answers(school):
    return len(Verdicts(school.store, school.project.id))


def test_from_described_labels_to_a_brief_that_may_be_confident(
    page, shared_server, store, project, tiny
):
    added = import_lines(store, *bare_lines(60, scheme=[]), project=project).project
    page.goto(f"{shared_server.url}/teach?project={added.id}")
    new = page.locator(".st-key-new-taught-label")
    new.get_by_label("A new label").fill("ISO 9001:2015 <b>")
    new.get_by_label("Description").fill("The music is good.\nA second line: fine")
    new.get_by_role("button", name="Add").click()
    page.get_by_text("The model's name, labels and encoder").click()
    type_into(page, "Sentence encoder", str(tiny()))
    page.get_by_text("Let an entailment model give first hints").click()
    page.get_by_label("Name of the model").fill("Own labels")
    page.get_by_role("button", name="Start teaching").click()
    expect(page.get_by_role("heading", name="evidence for ISO 9001:2015 <b>?")).to_be_visible(
        timeout=SLOW
    )
    page.get_by_role("link", name="Read a brief with it").wait_for(timeout=SLOW)

    with page.expect_popup() as popup:
        page.locator(".sidu-teach-question figcaption a").click()
    brief, card = popup.value, popup.value.locator("article").first
    expect(card).to_contain_text("Possible match, not yet checked", timeout=SLOW)
    expect(card).to_contain_text("A second line: fine")
    expect(brief.locator(".sidu-brief")).not_to_contain_text("%")
    expect(brief.get_by_role("link", name="Teach it")).to_be_visible()

    for _ in range(22):
        page.keyboard.press("y" if asked(page)[1] == TRUTH["First"] else "n")
    expect(page.get_by_role("navigation", name="Labels")).to_contain_text("22 answers")
    expect(page.locator(".sidu-teach-progress")).to_contain_text("of the last 20 answers")
    brief.reload()
    expect(card).to_contain_text(re.compile(r"onfident \([>\d.]+%\)"), timeout=SLOW)
    expect(card).to_contain_text("Confirmed by Ana")
    assert read_card(store.folder / "models" / "Own labels").labels[0].answers == 22


def test_skip_undo_and_a_changed_extent_survive_a_reload(page, teach, school):
    first = asked(teach(page))
    page.keyboard.press("s")
    second = asked(page)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Shift+ArrowLeft")
    widened = asked(page)[1]
    page.keyboard.press("y")
    expect(page.locator(".sidu-teach-saving")).to_have_text("Saved")
    [stored] = [
        text[start:end]
        for document, text in school.texts.items()
        for _, start, end in verdicts_on(school.store, document)
    ]
    assert stored == widened
    assert len(widened) > len(second[1])
    page.reload()
    asked(page)
    page.keyboard.press("u")
    assert asked(page) == second
    wait_until(lambda: answers(school) == 0)
    page.keyboard.press("u")
    assert asked(page) == first


def test_an_answer_waits_in_the_browser_while_the_server_is_away(
    page, teach, school, shared_server
):
    teach(page).route("**/_sidu/save", lambda route: route.abort())
    page.keyboard.press("n")
    page.keyboard.press("n")  # there is no question to answer yet
    expect(page.locator(".sidu-teach-saving")).to_contain_text("waits in this browser")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{shared_server.url}/?project={school.project.id}")
    assert answers(school) == 0
    page.unroute("**/_sidu/save")
    wait_until(lambda: page.wait_for_timeout(50) or answers(school))
    assert answers(school) == 1


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_search_gives_a_label_its_first_example(page, teach, school, scheme):
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    teach(page).get_by_role("button", name="Second").click()
    expect(page).to_have_url(re.compile(f"taught={school.label('Second').id}"))
    page.keyboard.press("/")
    page.keyboard.type("my asleep\n")  # its letters are keys too
    hits = page.locator(".sidu-teach-search li")
    for number in range(3):
        hits.nth(number).get_by_role("button", name="Yes").click()
    expect(hits.first).to_contain_text("confirmed by Ana")
    expect(page.locator(ASKED)).to_have_text(TRUTH["Second"])
    assert violations(page, ".sidu-teach") == []
    hits.first.get_by_role("button", name="Yes").click()
    wait_until(lambda: answers(school) == 2)
    hits.first.get_by_role("button", name="More like this").click()
    expect(page.get_by_text("The most alike come first.")).to_be_visible()
    expect(hits.first.locator("mark")).to_have_text(TRUTH["Second"])
    page.keyboard.press("u")
    wait_until(lambda: answers(school) == 1)


def test_the_brief_adds_a_missed_passage_and_the_model_learns_from_it(page, shared_server, school):
    school.update()
    document = next(x for x, text in school.texts.items() if TRUTH["Second"] in text)
    page.goto(f"{shared_server.url}/brief?doc={document}&model={school.model}")
    page.get_by_text("Add a passage that the model missed").click(timeout=SLOW)
    page.get_by_label("The label that it is evidence for").select_option("Second")
    page.get_by_label("Type a few of its words").fill("fell asl")
    page.locator(".sidu-missed").get_by_role("button", name="Add").click()
    card = page.locator("article[data-label=Second]")
    expect(card.locator("header")).to_contain_text("Confirmed by Ana")
    expect(card).to_contain_text(TRUTH["Second"])
    page.get_by_role("button", name="Let it learn now").click()
    wait_until(lambda: read_card(school.folder).labels[1].answers == 1)
    page.get_by_role("link", name="Teach it").click(timeout=SLOW)
    page.locator(ASKED).wait_for()
