import json

from playwright.sync_api import expect

from annotations.projects import projects
from annotations.projects.people import Author
from annotations.spans.layers import read_layers
from annotations.team import accounts, work
from tests.browser.harness import drag, expect_saved, marked, point_at, press, sign_in
from tests.stored import quotes
from tests.team import PASSWORD


def test_two_annotators_and_a_reviewer_from_assignment_to_exported_gold(team, visit_as):
    first, second, _ = team.documents
    projects.set_guidelines(team.store, team.id, "Mark <b>short</b> phrases.")
    rae = visit_as("Rae", f"review?project={team.id}")
    rae.get_by_label("At most so many documents").fill("2")
    press(rae, "Assign")
    expect(rae.get_by_text("Made 4 assignments.")).to_be_visible()

    ana = visit_as("Ana", f"annotate?project={team.id}")
    expect(ana.locator(".sidu-guidelines")).to_contain_text("Mark <b>short</b> phrases.")
    for phrase in ("dull plot", "weak end"):
        drag(ana, phrase)
    ana.locator(".sidu-side").get_by_role("button", name="NEG", exact=True).click()
    press(ana, "Submit")
    expect(ana.locator(".sidu-cell")).to_contain_text("Another text")
    press(ana, "Skip…")
    ana.get_by_label("Why you skip it").fill("Not a review")
    ana.keyboard.press("Enter")
    expect(ana.locator(".sidu-cell")).to_contain_text(
        "A third"
    )  # taken, since it lacked annotators

    ben = visit_as("Ben", f"compare?doc={first}")
    expect(ben.get_by_text("stay hidden until you have submitted")).to_be_visible()
    ben.get_by_role("link", name="Annotate").click()
    expect(ben.locator(".sidu-cell")).to_contain_text("A fine cast")
    assert marked(ben, "label-0") == []
    for phrase in ("plot and", "weak end", "loud"):
        drag(ben, phrase)
    ben.keyboard.press("Control+Enter")
    expect(ben.get_by_text("No label is chosen for Sentiment.")).to_be_visible()
    press(ben, "Submit it anyway")
    expect(ben.locator(".sidu-cell")).to_contain_text("Another text")
    press(ben, "Previous")
    expect(ben.get_by_text("✓ Submitted.")).to_be_visible()
    drag(ben, "fine cast")
    expect(ben.get_by_text("Your spans (3)")).to_be_visible()

    rae.reload()
    expect(rae.get_by_text("Not a review")).to_be_visible()
    press(rae, "Reopen")
    expect(rae.get_by_text("Not a review")).to_have_count(0)
    assert read_layers(team.store, second, Author("Ana"))[0].state == "open"
    rae.get_by_role("radio", name="Agreement").click()
    on_words = rae.locator(".sidu-results", has_text="Do they mark the same words")
    expect(on_words.locator("tbody td").last).to_have_text("0.40")  # one match among five
    rae.get_by_role("link", name="Adjudicate").click()
    expect(rae.locator(".sidu-head h2")).to_have_text(["Ana", "Ben", "Gold"])
    press(rae, "Accept what all agree on (1)")
    rae.mouse.click(*point_at(rae, "ull plot", 0))
    expect(rae.locator(".sidu-spans")).to_contain_text("accepted from Ana and Ben")  # fetched anew
    press(rae, "Merge")
    rae.mouse.click(*point_at(rae, "oud", 1))
    rae.keyboard.press("a")
    rae.keyboard.press("q")
    rae.locator(".sidu-side").get_by_role("button", name="NEG", exact=True).click()
    expect(rae.locator(".sidu-spans")).to_contain_text("edited from Ben by Rae")
    press(rae, "Finish the gold")
    expect(rae.get_by_text("No annotated document is left without gold")).to_be_visible()
    press(rae, "Export the gold")
    with rae.expect_download() as download:
        rae.get_by_role("link", name="Download").click()
    [line] = map(json.loads, download.value.path().read_text().splitlines())
    assert (line["name"], line["labels"]) == ("doc 1", ["NEG"])
    assert [(x["quote"], x["annotator"], x["provenance"]["how"]) for x in line["spans"]] == [
        ("dull plot and", "Adjudicated gold", "merged"),
        ("weak end", "Adjudicated gold", "accepted"),
        ("was loud", "Adjudicated gold", "edited"),
    ]


def test_a_draft_outlives_its_sign_in_and_waits_for_its_author(team, visit_as):
    first = team.documents[0]
    for name in ("Ana", "Ben"):
        work.set_state(team.store, first, Author(name), "open")
    page = visit_as("Ana", f"annotate?doc={first}")
    drag(page, "fine cast")
    expect_saved(page)
    page.reload()
    expect(page.get_by_text("Your spans (1)")).to_be_visible()
    assert "sidu_session" not in page.evaluate("document.cookie")
    page.route("**/_sidu/save", lambda route: route.abort())
    drag(page, "dull plot")
    accounts.set_password(team.store, "Ana", PASSWORD)
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    page.unroute_all()
    sign_in(page, "Ben")
    drag(page, "weak end")
    expect(page.get_by_text("Your spans (1)")).to_be_visible()
    expect_saved(page)
    assert quotes(team.store, first) == ["fine cast", "weak end"]
    press(page, "Sign out")
    sign_in(page, "Ana")
    page.get_by_role("link", name="Annotate", exact=True).wait_for()
    page.goto(page.url.split("?")[0] + f"annotate?doc={first}")
    expect(page.get_by_text("Your spans (2)")).to_be_visible()
    expect_saved(page)
    assert quotes(team.store, first) == ["fine cast", "dull plot", "weak end"]
