import json
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.harness import (
    choose,
    drag,
    expect_panes,
    expect_saved,
    in_popover,
    marked,
    metric,
    point_at,
)
from tests.stored import add_document, quotes, stored_view
from tests.tiny_models import REVIEW


@pytest.fixture
def compare(page, shared_server, store, project, tiny):
    def opened(text, view=None, **fields):
        document = add_document(store, text, project, **fields)
        query = {"doc": document, "model": tiny(), "label": "NEGATIVE", "methods": "ig"}
        page.goto(f"{shared_server.url}/compare?{urlencode(query | (view or {}))}")
        return document

    return opened


def explain(page, panes=1):
    page.get_by_role("button", name="Explain (about").click(timeout=90_000)
    expect_panes(page, panes)


def test_metrics_hover_and_views_show_the_stored_scores(page, compare, store):
    text = f"Größe 😀 {REVIEW}"
    start = text.index("plot falls apart")
    compare(text, spans=[{"start": start, "end": start + 16, "label": "NEG", "annotator": "Ben"}])
    explain(page)
    for unit in ("word", "token", "sentence"):
        with in_popover(page, "Metrics"):
            page.get_by_role("radio", name=unit.capitalize()).click()
        ranges, scores = stored_view(store, text, unit)
        expect(page.locator(".sidu-cell span")).to_have_text([text[a:b] for a, b in ranges])
        inside = (ranges[:, 0] < start + 16) & (ranges[:, 1] > start)
        scaled = np.maximum(scores, 0) / scores.max()
        expect(metric(page, "ig", "ata_rel")).to_have_text(f"{scaled[inside].mean():.2f}")
        expect(metric(page, "ig", "ata_irr")).to_have_text(f"{scaled[~inside].mean():.2f}")
        page.mouse.move(*point_at(page, "plot"))
        shown = page.locator(".sidu-tooltip tr").nth(1).locator("td").first.inner_text()
        assert float(shown) == pytest.approx(scores[inside][0], rel=0.01)

    with in_popover(page, "Metrics"):
        page.get_by_role("spinbutton", name="Top k").fill("2")
        page.get_by_role("spinbutton", name="Within w").fill("9000")
        page.keyboard.press("Enter")
    expect(page.locator('[data-metric="proximity"]')).to_have_text("Top 2 ±9000hit100%")
    expect(page.locator(".sidu-hits button")).to_have_count(2)
    page.mouse.click(*point_at(page, "falls"))
    expect(page.locator(".sidu-editor")).to_contain_text("Ben")
    expect(page.get_by_role("button", name="Delete")).to_have_count(0)


def test_the_plot_follows_new_spans(page, compare):
    compare(
        f"Plotted. {REVIEW}", {"scaling": "min-max"}, spans=[{"start": 0, "end": 7, "label": "NEG"}]
    )
    explain(page)
    plot = page.locator(".js-plotly-plot")
    expect(plot).to_contain_text("Inside rationales")
    before = metric(page, "ig", "ata_rel").inner_text()
    drag(page, "the plot falls apart")
    expect(metric(page, "ig", "ata_rel")).not_to_have_text(before)
    plot.scroll_into_view_if_needed()
    page.wait_for_function(
        "ata => document.querySelector('.js-plotly-plot')?.data?.[0].mean[0].toFixed(2) === ata",
        arg=metric(page, "ig", "ata_rel").inner_text(),
    )


def test_top_hits_search_and_the_minimap_move_through_a_long_text(page, compare, store):
    text = "\n".join(f"Part {number}. {REVIEW}" for number in range(60))
    compare(text, {"options": json.dumps({"ig": {"steps": 2}})})
    explain(page)
    ranges, scores = stored_view(store, text)
    start, end = ranges[scores.argmax()]

    def pointed_at_is_in_view():
        return page.evaluate(
            """() => {
              const [part] = CSS.highlights.get("sidu-pointed");
              const own = part.startContainer.parentElement.getBoundingClientRect();
              const box = document.querySelector(".sidu-scroller").getBoundingClientRect();
              return own.bottom > box.top && own.top < box.bottom;
            }"""
        )

    page.get_by_label("Search the text").fill("part 57.")
    expect(page.locator(".sidu-found")).to_have_text("1 of 1")
    assert (marked(page, "pointed"), pointed_at_is_in_view()) == (["Part 57."], True)
    page.locator(".sidu-hits button").first.click()
    assert (marked(page, "pointed"), pointed_at_is_in_view()) == ([text[start:end]], True)
    page.locator(".sidu-minimap").click()
    expect(page.locator(".sidu-cell", has_text="Part 30.")).to_be_in_viewport()
    expect(page.locator(".sidu-cell", has_text="Part 0.")).to_have_count(0)


def test_labels_that_do_not_obviously_match_are_asked_about(page, compare, tiny):
    model = tiny(labels=("LABEL_0", "LABEL_1"))
    marked_span = [
        {"start": 0, "end": 8, "label": "POS", "annotator": "Bot", "model_labelled": True}
    ]
    compare(REVIEW, {"model": model, "label": "LABEL_1"}, spans=marked_span)
    explain(page)
    expect(page.locator(".sidu-foot")).to_contain_text("not matched")
    expect(page.get_by_text("does the model's LABEL_1 stand for")).to_be_visible()
    expect(page.locator(".sidu-viewer")).to_be_in_viewport(ratio=1)
    choose(page, "Matching project label", "POS")
    expect(metric(page, "ig", "ata_rel")).to_be_visible()
    page.reload()
    expect(page.locator(".sidu-legend")).to_contain_text("POS rationale by Bot (model-labelled)")


def test_an_option_changed_in_the_form_is_used_and_survives_a_refresh(page, compare):
    compare(f"Options. {REVIEW}", {"methods": "sidu-csmc"})
    page.get_by_role("button", name="Options").click()
    expect(page.get_by_role("spinbutton", name="σ")).to_have_value("0.25")
    masks = page.get_by_role("textbox", name="Masks", exact=True)
    expect(masks).to_have_value("8")
    masks.fill("1")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The preset's value is used")).to_be_visible()
    masks.fill("all")
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: "all" in url.partition("options=")[2])
    page.keyboard.press("Escape")
    explain(page)
    page.reload()
    page.get_by_role("button", name="About SIDU-CSMC").click()
    expect(page.locator(".sidu-popover:popover-open")).to_contain_text("masks = all")


def test_a_model_that_cannot_load_harms_nothing(page, compare, store, tmp_path):
    document = compare(REVIEW, {"model": tmp_path})
    expect(page.locator(".sidu-head")).to_contain_text("not a folder with a config", timeout=90_000)
    drag(page, "starts well")
    expect_saved(page)
    assert quotes(store, document) == ["starts well"]
