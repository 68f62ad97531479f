"""The Brief on a tablet and a phone, where what-if has no room beside it."""

import re

import pytest
from playwright.sync_api import expect

from annotations.spans.verdicts import verdicts_on
from tests.stored import add_document
from tests.tiny_models import REVIEW, SHORT

SLOW = 120_000
SCREENS = {"tablet": (768, 1024), "phone": (390, 844)}
STICKING_OUT = """() => [
  ...[document.documentElement, ...document.querySelectorAll(".stMain, .sidu-what-if")]
    .filter((node) => node.scrollWidth > node.clientWidth),
  ...[...document.querySelectorAll(".sidu-briefing *")]
    .filter((node) => node.getBoundingClientRect().right > innerWidth),
].map((node) => node.outerHTML.slice(0, 80))"""
TOO_SMALL_TO_TAP = """() => [...document.querySelectorAll(".sidu-briefing button")]
  .filter((node) => node.checkVisibility() && node.getBoundingClientRect().height < 40)
  .map((node) => node.textContent)"""


@pytest.fixture(params=SCREENS)
def screen(request, browser):
    width, height = SCREENS[request.param]
    size = {"width": width, "height": height}
    with browser.new_context(viewport=size, has_touch=True, is_mobile=True) as context:
        context.add_cookies([{"name": "sidu_annotator", "value": "Ana", "url": "http://127.0.0.1"}])
        yield context.new_page()


def expect_a_fit(page):
    assert page.evaluate(STICKING_OUT) == []
    assert page.evaluate(TOO_SMALL_TO_TAP) == []


def test_verdicts_and_what_if_work_by_touch(screen, shared_server, store, project, tiny):
    name = "A_review_whose_file_name_is_far_too_long_for_a_narrow_screen.txt"
    document = add_document(store, f"{REVIEW} {SHORT}", project, name=name)
    screen.goto(f"{shared_server.url}/brief?doc={document}&model={tiny(labels=('POS', 'NEG'))}")
    best, answer = screen.locator("figure").first, screen.locator(".sidu-outcome")
    expect(best).to_be_visible(timeout=SLOW)
    expect_a_fit(screen)
    assert screen.locator("article").bounding_box()["width"] > 330
    expect(screen.get_by_role("link", name="Report")).to_be_in_viewport(ratio=1)

    best.get_by_role("button", name="Accept this passage").tap()
    expect(best).to_contain_text("Confirmed by Ana")
    screen.get_by_role("button", name="Reject the label").tap()
    expect(screen.get_by_text("Rejected by Ana")).to_be_visible()
    assert (False, "Ana") in verdicts_on(store, document).values()

    best.get_by_role("button", name="Strike out").tap()
    expect(answer).to_contain_text("The decision", timeout=SLOW)
    expect(answer).to_be_in_viewport(ratio=1)
    expect_a_fit(screen)
    screen.get_by_role("button", name="Put back").tap()

    best.get_by_role("button", name="Rewrite").tap()
    expect(screen.get_by_label("The passage, rewritten")).to_be_in_viewport()
    screen.get_by_label("The passage, rewritten").fill("dull" * 40)
    expect_a_fit(screen)
    screen.get_by_role("button", name="Try it").tap()
    expect(answer).to_contain_text("The decision", timeout=SLOW)
    expect(answer).to_be_in_viewport(ratio=1)
    expect_a_fit(screen)

    screen.get_by_role("button", name="What would change its mind?").tap()
    expect(answer).to_contain_text(re.compile("no longer says|still says"), timeout=SLOW)
    expect(answer).to_be_in_viewport()
    expect_a_fit(screen)
