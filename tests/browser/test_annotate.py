import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from annotations.projects.people import Author
from annotations.projects.projects import find_project
from annotations.spans.layers import read_layers
from tests.browser.harness import drag, expect_saved, marked, point_at, wait_until
from tests.stored import add_document, quotes, spans
from tests.tiny_models import REVIEW


def label_ids(store, project):
    return {label.name: label.id for label in find_project(store, project).labels}


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    expect_saved(page)


def test_offsets_are_code_points_whatever_is_already_marked(page, annotate, store):
    document = annotate("Fine 😀 but dull, and 👩‍⚖️ far too long")
    drag(page, "dull")
    drag(page, "ar too lo")
    drag(page, "dull, and")
    page.get_by_label("Snap to words").uncheck()
    drag(page, "ine")
    expect_saved(page)
    assert quotes(store, document) == ["ine", "dull", "dull, and", "far too long"]
    assert [(span.start, span.end) for span in spans(store, document)][1] == (11, 15)
    assert {span.saw_heatmap for span in spans(store, document)} == {False}
    assert marked(page, "overlap") == ["dull"]


def test_relabel_resize_note_delete_and_undo(page, annotate, store, project):
    document = annotate(REVIEW)
    drag(page, "the plot falls")
    page.get_by_role("button", name="Label of this span").click()
    page.get_by_role("option", name="POS").click()
    page.get_by_role("button", name="Move the end right").click()
    page.get_by_role("button", name="Move the start right").click()
    page.get_by_label("Note", exact=True).fill("because")
    press(page, "Enter")
    [span] = spans(store, document)
    assert (span.label_id, span.note) == (label_ids(store, project)["POS"], "because")
    assert quotes(store, document) == ["plot falls apart"]

    page.get_by_role("button", name="Reselect").click()
    drag(page, "is dull", to="I liked")  # across rows and paragraphs
    expect_saved(page)
    assert quotes(store, document) == ["is dull.\n\nI liked"]
    page.get_by_role("button", name="Delete").click()
    expect_saved(page)
    assert quotes(store, document) == []
    press(page, "Control+z", "Control+z")
    assert quotes(store, document) == ["plot falls apart"]
    page.get_by_role("button", name="Redo").click()
    expect_saved(page)
    assert [(span.id, span.note) for span in spans(store, document)] == [(span.id, "because")]
    assert quotes(store, document) == ["is dull.\n\nI liked"]


def test_double_click_marks_a_word_and_triple_click_its_sentence(page, annotate, store):
    document = annotate(REVIEW)
    page.mouse.dblclick(*point_at(page, "usic"))
    page.mouse.click(*point_at(page, "lot falls"), click_count=3)
    expect_saved(page)
    assert quotes(store, document) == ["music", "Then the plot falls apart."]
    press(page, "Control+z")
    assert quotes(store, document) == ["music"]


def test_by_keyboard_alone(page, annotate, store, project):
    document = annotate(REVIEW)
    add_document(store, "The next one.", project, name="second")
    page.reload()
    page.locator(".sidu-cell").first.wait_for()
    press(page, "2", "ArrowRight", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "Enter")
    press(page, "l", "1", "l", "ArrowDown", "s", "Enter", "Shift+3", "e")
    ids = label_ids(store, project)
    assert quotes(store, document) == ["film starts well", "Then the plot falls apart"]
    assert [span.label_id for span in spans(store, document)] == [ids["POS"], ids["Quote"]]
    assert read_layers(store, document)[0].label_ids == [ids["NEG"]]
    press(page, "k", "Delete")
    assert quotes(store, document) == ["Then the plot falls apart"]
    page.keyboard.press("n")
    expect(page.locator(".sidu-cell")).to_have_text("The next one.")
    expect(page.get_by_text("You have annotated 1 of 2")).to_be_visible()


def test_the_cursor_works_after_a_click_on_a_control_and_by_character(page, annotate, store):
    document = annotate("Fine 😀 but dull")
    page.get_by_label("Snap to words").uncheck()
    press(page, "ArrowRight", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "Enter")
    assert quotes(store, document) == ["😀 bu"]


def test_the_cursor_starts_again_where_the_minimap_leads(page, annotate, store):
    document = annotate("\n".join(f"Line {number} of a standard." for number in range(2000)))
    press(page, "ArrowRight")
    page.locator(".sidu-minimap").click()
    press(page, "s", "Enter")
    assert 900 < int(quotes(store, document)[0].split()[1]) < 1100


def test_back_returns_to_the_previous_page(page, shared_server, store, project):
    first = add_document(store, "One.", project, name="one")
    add_document(store, "Two.", project, name="two")
    page.goto(f"{shared_server.url}/?project={find_project(store, project).id}")
    page.get_by_role("link", name="Annotate one").click()
    page.wait_for_url(f"**/annotate?doc={first}")
    page.get_by_role("button", name="Next", exact=True).click()
    expect(page.locator(".sidu-cell")).to_have_text("Two.")
    page.go_back()
    expect(page.locator(".sidu-documents")).to_be_visible()
    page.go_forward()
    expect(page.locator(".sidu-cell")).to_have_text("Two.")


def test_next_while_the_viewer_is_still_loading(page, shared_server, store, project):
    texts = [f"Text {number}." for number in range(6)]
    first, *others = (add_document(store, text, project, name=text) for text in texts)
    held, asked = [], []
    page.on("request", lambda x: x.url.endswith("/document") and asked.append(x.post_data_json))
    page.route("**/viewer.js", lambda route: held.append(route))
    page.goto(f"{shared_server.url}/annotate?doc={first}")
    for document in others:
        page.get_by_role("button", name="Next", exact=True).click()
        page.wait_for_url(f"**/annotate?doc={document}")
    held[0].continue_()
    expect(page.locator(".sidu-cell")).to_have_text(texts[-1])
    opened = [call["document"] for call in asked]
    assert opened == sorted(opened)


def test_nobody_elses_work_is_sent_to_an_annotator(page, annotate):
    theirs = [{"start": 0, "end": 3, "label": "NEG", "annotator": "Ben", "note": "secret"}]
    with page.expect_response("**/_sidu/layers") as layers:
        annotate(REVIEW, spans=theirs)
    assert layers.value.json() == []

    page.get_by_role("textbox", name="Your name").fill("Ben")
    page.keyboard.press("Enter")
    expect(page.locator(".sidu-spans")).to_contain_text("secret")
    page.reload()
    expect(page.locator(".sidu-spans")).to_contain_text("secret")


def test_a_stale_tab_is_refused_and_keeps_its_draft(page, annotate, store, project):
    document = annotate(REVIEW, spans=[{"start": 4, "end": 8, "label": "NEG", "annotator": "Ana"}])
    other = page.context.new_page()
    other.goto(page.url)
    for tab in (page, other):
        tab.locator(".sidu-spans button").click()
    for tab, note in ((page, "first"), (other, "second")):
        tab.get_by_label("Note", exact=True).fill(note)
        tab.keyboard.press("Enter")
        expect_saved(page)
    expect(other.get_by_role("alert")).to_contain_text("changed in another tab")
    expect(other.get_by_role("button", name="Undo")).to_be_disabled()  # it would undo "first"
    other.goto(page.url.replace(f"doc={document}", f"doc={add_document(store, 'Next.', project)}"))
    other.get_by_role("link", name="Open its document").click()
    expect(other.get_by_role("alert")).to_contain_text("“second”")
    assert spans(store, document)[0].note == "first"
    other.get_by_role("button", name="Save mine anyway").click()
    expect_saved(other)
    assert spans(store, document)[0].note == "second"


def test_a_document_is_not_shown_without_its_spans(page, annotate):
    page.route("**/_sidu/layers", lambda route: route.abort(), times=1)
    annotate(REVIEW, spans=[{"start": 4, "end": 8, "label": "NEG", "annotator": "Ana"}])
    expect(page.locator(".sidu-spans li")).to_have_count(1)


def test_a_draft_saved_while_the_document_opens_hides_no_span(page, annotate):
    annotate(REVIEW, spans=[{"start": 4, "end": 8, "label": "NEG", "annotator": "Ana"}])
    page.route("**/_sidu/save", lambda route: route.abort())
    drag(page, "falls apart")
    held = []
    page.route("**/_sidu/layers", lambda route: held.append(route), times=1)
    page.on("dialog", lambda dialog: dialog.accept())
    with page.expect_request("**/_sidu/layers"):
        page.reload()
    page.unroute("**/_sidu/save")
    page.wait_for_function("!Object.keys(localStorage).some(key => key.startsWith('sidu-draft'))")
    held[0].continue_()
    expect(page.locator(".sidu-spans li")).to_have_count(2, timeout=8000)


def test_an_answer_lost_on_the_way_back_doubles_nothing(page, annotate, store):
    document = annotate(REVIEW)
    page.route("**/_sidu/save", lambda route: (route.fetch(), route.abort()), times=1)
    drag(page, "starts well")
    expect(page.locator(".sidu-status")).to_have_text("Not saved")
    expect_saved(page)
    assert [(layer.author, len(layer.spans)) for layer in read_layers(store, document)] == [
        (Author("Ana"), 1)
    ]


def test_a_drag_past_the_edge_scrolls_on(page, annotate, store):
    document = annotate("\n".join(f"Line {number} of a long standard." for number in range(2000)))
    page.mouse.move(*point_at(page, "Line 2 "))
    page.mouse.down()
    page.mouse.move(800, 999)
    page.wait_for_function("document.querySelector('.sidu-scroller').scrollTop > 3000")
    page.mouse.up()
    [quote] = wait_until(lambda: (page.wait_for_timeout(20), quotes(store, document))[1])
    assert quote.startswith("Line 2 of")
    assert "Line 100 " in quote


def test_reading_writes_nothing(page, shared_server, store, project):
    def everything_but_heartbeats():
        with closing(sqlite3.connect(store.folder / "workspace.db")) as database:
            return [row for row in database.iterdump() if 'INTO "workers"' not in row]

    document = add_document(store, REVIEW, project, spans=[{"start": 4, "end": 8, "label": "NEG"}])
    before = everything_but_heartbeats()
    page.goto(f"{shared_server.url}/annotate?doc={document}")
    page.mouse.click(*point_at(page, "film"))
    page.get_by_role("link", name="Documents").click()
    expect(page.locator(".sidu-documents")).to_be_visible()
    assert everything_but_heartbeats() == before


def test_a_rerun_that_crosses_the_move_to_the_next_document_does_not_undo_it(
    page, annotate, store, project
):
    held, sent, sockets = None, [], []

    def relay(socket):
        server = socket.connect_to_server()
        sockets.append((socket, server))
        socket.on_message(lambda x: (sent.append(x), server.send(x)))
        server.on_message(lambda x: socket.send(x) if held is None else held.append(x))

    page.route_web_socket("**/_stcore/stream", relay)
    add_document(store, "The second one.", project, name="second")
    annotate("The first one.")
    asked = len(sent)
    drag(page, "first")  # which has the page rerun, with the widgets as they are before the move
    wait_until(lambda: page.evaluate("1") and len(sent) > asked)
    page.wait_for_timeout(1000)
    (browser, server), rerun, held = sockets[-1], sent[-1], []
    page.get_by_role("button", name="Previous").click()
    wait_until(lambda: page.evaluate("1") and any(b"1 of 2" in x for x in held))
    answered = len(held)
    server.send(rerun)
    page.wait_for_timeout(1000)
    assert len(held) > answered
    for message in held:
        browser.send(message)
    held = None
    page.wait_for_timeout(500)
    expect(page.locator(".sidu-cell")).to_have_text("The second one.")


def test_new_spans_follow_the_documents_class_but_a_free_label_stays_chosen(page, annotate, store):
    document, side = annotate("A fine cast, a dull plot."), page.locator(".sidu-side")
    side.get_by_role("button", name="POS", exact=True).click()
    drag(page, "fine")
    page.keyboard.press("3")
    side.get_by_role("button", name="NEG", exact=True).click()
    drag(page, "dull")
    expect_saved(page)
    expect(page.locator(".sidu-spans b")).to_have_text(["POS", "Quote"])
    assert quotes(store, document) == ["fine", "dull"]


def test_the_place_in_a_long_document_outlasts_a_reload(page, annotate):
    annotate("\n\n".join(f"Paragraph {number} is here." for number in range(400)))
    page.get_by_label("Search the text").fill("Paragraph 300 ")
    page.wait_for_function("Object.values(sessionStorage).some((x) => x > 6000)")
    page.reload()
    expect(page.get_by_text("Paragraph 300 is")).to_be_in_viewport()
