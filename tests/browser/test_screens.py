"""Compare on a laptop, marking on a tablet, and both in Firefox."""

from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

from annotations.projects.people import GOLD
from annotations.runs import job_rows
from annotations.spans.layers import read_layers
from tests.browser.firefox import find_firefox, firefox_tab
from tests.browser.harness import (
    CHARACTER_BOX,
    MARKED,
    expect_panes,
    expect_saved,
    marked,
    point_at,
)
from tests.conftest import unavailable
from tests.stored import add_document, quotes, stored_view
from tests.tiny_models import REVIEW, SHORT

LAPTOP = {"width": 1366, "height": 768}
# For each pane, the first word of each of its lines.
LINES = """() => [...document.querySelector(".sidu-row").children].map((cell) => {
  const words = [...cell.children];
  const top = (word) => word && Math.round(word.getBoundingClientRect().top);
  return words.flatMap((word, index) => top(word) === top(words[index - 1]) ? [] : [index]);
})"""
CLIPPED = """(selector) => [...document.querySelectorAll(selector)]
  .filter((x) => x.scrollWidth > x.clientWidth + 1 || x.scrollHeight > x.clientHeight + 4)
  .map((x) => x.textContent)"""


@pytest.fixture
def compare(shared_server, store, project, tiny):
    def opened(page, text, view=None, **fields):
        document = add_document(store, text, project, **fields)
        query = {"doc": document, "model": tiny(), "label": "NEGATIVE", "methods": "ig"}
        page.goto(f"{shared_server.url}/compare?{urlencode(query | (view or {}))}")
        return document

    return opened


def test_six_panes_fit_a_laptop_with_the_same_lines_and_half_of_its_height(page, compare):
    page.set_viewport_size(LAPTOP)
    methods = "passage,sidu-csmc,sidu-phmc,lime,ig,kernel-shap"
    marks = [{"start": 0, "end": 6, "label": "NEG"}]
    compare(page, f"Laptop. {REVIEW}", {"methods": methods}, spans=marks)
    explain = page.get_by_role("button", name="Explain (about")
    expect(explain).to_be_in_viewport(ratio=1, timeout=90_000)
    explain.click()
    expect_panes(page, 6)
    expect(page.locator(".sidu-verdict")).to_have_count(6)
    assert page.locator('.sidu-cell [class^="sidu-heat-"]').count() > 0
    first, *others = page.evaluate(LINES)
    assert others == [first] * 5
    assert page.locator(".sidu-scroller").bounding_box()["height"] >= LAPTOP["height"] / 2
    expect(page.locator(".sidu-viewer")).to_be_in_viewport(ratio=1)
    assert page.evaluate(CLIPPED, ".sidu-title, .sidu-title h2, .sidu-foot th, h1") == []

    search = page.get_by_label("Search the text")
    search.fill("Laptop. ")
    box = search.bounding_box()
    assert page.locator(".sidu-found").bounding_box()["x"] >= box["x"] + box["width"]


def test_a_long_prediction_waits_to_be_asked_for(page, compare, store):
    compare(page, "\n\n".join(f"Part {number}. {SHORT}" for number in range(1000)))
    predict = page.get_by_role("button", name="Predict (about")
    expect(predict).to_be_enabled()
    expect(page.locator(".sidu-head")).to_have_attribute("data-state", "new")
    assert job_rows.waiting(store) == {}
    predict.click()
    expect(page.locator(".sidu-prediction")).to_be_visible(timeout=90_000)


def test_each_of_two_models_greys_what_it_leaves_out_before_any_heatmap(page, compare, tiny):
    view = {"beside": tiny("roberta"), "reading": "truncate", "max_tokens": 12}
    compare(page, f"Two models. {REVIEW}", view)
    expect(page.locator(".sidu-prediction")).to_have_count(2, timeout=90_000)
    expect(page.locator('.sidu-head[data-state="new"]')).to_have_count(2)
    expect(page.locator(".sidu-left-out")).to_be_visible()
    first, second = marked(page, "unread")
    assert first != second
    assert REVIEW.endswith(first[-30:])
    assert REVIEW.endswith(second[-30:])


def test_spans_are_marked_and_accepted_by_touch_on_a_tablet(browser, shared_server, store, project):
    marks = [{"start": 2, "end": 11, "label": "POS", "annotator": "Ben"}]
    document = add_document(store, "A fine cast, a dull plot.", project, spans=marks)
    tablet = {"width": 768, "height": 1024}
    with browser.new_context(viewport=tablet, has_touch=True, is_mobile=True) as context:
        page = context.new_page()
        page.goto(f"{shared_server.url}/review?part=adjudicate&doc={document}")
        page.locator('.sidu-cell[data-column="1"]').wait_for()
        expect(page.get_by_test_id("stSidebar")).not_to_be_in_viewport()
        screen = context.new_cdp_session(page)

        def touch(kind, *places):
            points = [{"x": x, "y": y} for x, y in places]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

        touch("touchStart", point_at(page, "ull", 1))
        page.wait_for_function("CSS.highlights.get('sidu-preview')?.size")
        touch("touchMove", point_at(page, "lot", 1))
        touch("touchEnd")
        page.touchscreen.tap(*point_at(page, "ine", 0))
        page.get_by_role("button", name="Accept", exact=True).tap()
        expect_saved(page)
        [gold] = read_layers(store, document, GOLD)
        assert [(span.start, span.end) for span in gold.spans] == [(2, 11), (15, 24)]
        assert page.evaluate("document.documentElement.scrollWidth") == tablet["width"]
        for name in ("Finish the gold", "Delete"):
            expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)


def test_a_span_is_marked_and_measured_in_firefox(compare, store, tmp_path):
    if not find_firefox():
        unavailable("Firefox is not installed")
    text, phrase = f"Füchse 🦊 {REVIEW}", "plot falls apart"
    with firefox_tab(tmp_path / "profile") as tab:
        document = compare(tab, text, {"scaling": "min-max"})
        tab.text_of(".sidu-prediction")
        tab.text_of(".sidu-head[data-method=ig]")
        tab.click(".st-key-explain button:enabled")
        tab.text_of(".sidu-foot .sidu-hits")
        first, last = (tab.wait_for(CHARACTER_BOX, [phrase, 0, x]) for x in (False, True))
        tab.drag((first["left"] + 1, first["top"] + 5), (last["right"] - 1, last["top"] + 5))
        shown = tab.text_of('[data-metric="ata_rel"] td')
        assert tab.wait_for(MARKED, "sidu-gold") == [phrase]
    assert quotes(store, document) == [phrase]
    ranges, scores = stored_view(store, text)
    start = text.index(phrase)
    inside = (ranges[:, 0] >= start) & (ranges[:, 1] <= start + len(phrase))
    assert shown == f"{((scores - scores.min()) / np.ptp(scores))[inside].mean():.2f}"
