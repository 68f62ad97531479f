import json
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from playwright.sync_api import expect

from annotations.projects.projects import find_project
from tests.browser.harness import choose, drag, expect_saved
from tests.stored import add_document, exported, import_lines

HOSTILE = "<!-- x <script>alert(1)</script> ![a](b) $x$ =1+1 **b** :smile:"


@pytest.fixture
def visit(page, shared_server, store, project):
    return lambda path="": page.goto(
        f"{shared_server.url}/{path}?project={find_project(store, project).id}"
    )


def test_search_paging_removing_and_export(page, visit, store, project):
    import_lines(
        store,
        *({"name": f"doc {i}", "text": f"Text no. {i}!"} for i in range(120)),
        project=project,
    )
    visit()
    rows = page.locator(".sidu-documents tbody th")
    expect(rows).to_have_count(50)
    page.get_by_role("button", name="Next").click()
    expect(rows.first).to_have_text("doc 50")
    page.get_by_label("Search names and texts").fill("NO. 77!")
    page.keyboard.press("Enter")
    expect(rows).to_have_text(["doc 77"])
    page.get_by_role("button", name="Remove doc 77").click()
    expect(page.get_by_text("No document matches")).to_be_visible()
    choose(page, "Status", "Removed")
    page.get_by_role("button", name="Restore doc 77").click()
    expect(rows).to_have_count(0)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    lines = Path(download.value.path()).read_text().splitlines()
    assert [json.loads(line) for line in lines] == exported(store, project)
    assert len(lines) == 120


def test_bad_files_and_empty_text_get_a_message_and_store_nothing(page, visit, store, project):
    add_document(store, "Here already.", project)
    visit()
    page.get_by_role("button", name="Add documents").click()
    files = {"good.txt": b"Fine.", "photo.txt": b"\x89PNG\0\0"}
    page.locator("input[type=file][multiple]").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    )
    expect(page.get_by_text("photo.txt: this is a picture")).to_be_visible()
    page.get_by_role("tab", name="Paste").click()
    page.get_by_role("button", name="Add text").click()
    expect(page.get_by_text("the text is empty")).to_be_visible()
    page.get_by_label("Text", exact=True).fill("Pasted words.")
    page.get_by_role("button", name="Add text").click()
    expect(page.locator(".sidu-documents tbody th")).to_have_text(["doc", "Pasted words."])


def test_users_text_stays_text_on_every_page(page, visit, store, project, tiny, shared_server):
    document = add_document(
        store, f"Start {HOSTILE}", project, name=HOSTILE, scheme=[], labels=[HOSTILE]
    )
    visit()
    expect(page.locator(".sidu-documents tbody th")).to_have_text(HOSTILE)
    expect(page.locator(".sidu-tag")).to_have_text(HOSTILE)
    visit("annotate")
    expect(page.locator(".sidu-cell")).to_have_text(f"Start {HOSTILE}")
    expect(page.locator("h1")).to_have_text(HOSTILE)
    drag(page, "Start")
    page.get_by_label("Note", exact=True).fill(HOSTILE)
    page.keyboard.press("Enter")
    expect_saved(page)
    expect(page.locator(".sidu-spans li")).to_have_text(f"{HOSTILE}Start{HOSTILE}")
    page.goto(f"{shared_server.url}/compare?doc={document}&model={tiny(labels=(HOSTILE, 'b'))}")
    expect(page.locator(".sidu-prediction")).to_contain_text(HOSTILE, timeout=90_000)
    visit("settings")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator(".sidu-notice")).to_have_text(f"Saved the label {HOSTILE}.")
    assert exported(store, project)[0]["spans"][0]["note"] == HOSTILE


def test_the_readiness_template_makes_its_project(page, visit, store, project):
    add_document(store, "Here already.", project)
    visit()
    page.get_by_role("button", name="New project").click()
    page.get_by_label("Project name").fill("Standards")
    choose(page, "Start from", "AI readiness of standards")
    expect(page.get_by_role("textbox", name="Free labels")).to_contain_text("Mentions AI")
    page.get_by_role("button", name="Create project").click()
    expect(page.locator("h1")).to_have_text("Standards")
    described = {label.name: label.description for label in find_project(store, "Standards").labels}
    assert described["Mentions AI"].startswith("Artificial intelligence")


@pytest.mark.parametrize("token", ["", "IkFuYSI.forged"])
def test_the_viewers_routes_answer_only_the_apps_own_pages(shared_server, token):
    request = urllib.request.Request(
        f"{shared_server.url}/_sidu/document", b'{"document": 1}', {"x-sidu-token": token}
    )
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(request)


def test_an_import_names_its_new_labels_and_no_search_or_page_hides_it(page, visit, store, project):
    lines = ({"name": f"doc {i}", "text": f"Text no. {i}!"} for i in range(60))
    import_lines(store, *lines, project=project)
    visit()
    for name in ("Sport", "Politics"):
        page.get_by_label("Search names and texts").fill("no. 7!")
        page.keyboard.press("Enter")
        expect(page.locator(".sidu-documents tbody th")).to_have_text(["doc 7"])
        choose(page, "Status", "With rationales")
        expect(page.get_by_text("No document matches")).to_be_visible()
        page.get_by_role("button", name="Add documents").click()
        table = f"name,text,category\nOn {name},News of {name}.,{name}\n".encode()
        page.locator("input[type=file][multiple]").set_input_files(
            {"name": "news.csv", "mimeType": "text/csv", "buffer": table}
        )
        expect(page.get_by_role("dialog")).to_contain_text(f"New free labels: {name}")
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.locator(".sidu-documents tbody th").last).to_have_text(f"On {name}")
        expect(page.get_by_label("Search names and texts")).to_have_value("")


def test_names_are_whole_on_a_small_laptop(page, shared_server, store):
    project = "Standards for artificial intelligence in medical devices, second round of review"
    files = ["README.md", "minutes_of_the_second_working_group_meeting_2026_final.md"]
    labels = [f"A label with a long name, no. {number}" for number in range(8)]
    lines = ({"name": x, "text": x, "spans": [], "labels": labels} for x in files)
    import_lines(store, *lines, project=project)
    import_lines(store, {"text": "A text."}, project=(usual := "Sample: court decisions"))
    page.set_viewport_size({"width": 1366, "height": 768})
    is_clipped = "(node) => node.scrollWidth > node.clientWidth"
    page.goto(f"{shared_server.url}/?project={find_project(store, usual).id}")
    assert not page.get_by_role("combobox", name="Project").evaluate(is_clipped)
    page.goto(f"{shared_server.url}/?project={find_project(store, project).id}")
    expect(page.locator(".sidu-project-name")).to_have_text(project)
    expect(page.locator(".sidu-documents tbody th")).to_have_text(files)
    assert not page.locator("h1").evaluate(is_clipped)
    assert not page.get_by_test_id("stMain").evaluate(is_clipped)
    endings = page.locator(".sidu-documents tbody th span")
    assert endings.evaluate_all("(all) => all.map((x) => x.getClientRects().length)") == [1, 1]
