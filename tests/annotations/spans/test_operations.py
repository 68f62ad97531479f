import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import event, select

from annotations.projects.documents import get_document
from annotations.projects.people import Author, record_heatmap_view
from annotations.projects.rights import User
from annotations.schema import SpanRevision
from annotations.spans.layers import read_layers
from annotations.spans.operations import apply_operations
from annotations.store import Store, StoreUnavailableError
from tests.stored import add_document, quotes, revised, span_operation, spans

pytestmark = pytest.mark.both_databases

TEXT = "Fine 😀 but dull, and far too long."
ANA, BEN = Author("Ana"), Author("Ben")


@pytest.fixture
def document(store):
    return add_document(store, TEXT)


def statuses(store, author, *operations):
    return [outcome.status for outcome in apply_operations(store, User.alone(author), operations)]


def labelling(document, labels, base=None):
    return {
        "kind": "labels",
        "id": uuid.uuid4().hex,
        "document": document,
        "labels": labels,
        "base": base,
    }


def test_a_span_is_stored_with_label_author_time_and_note(store, document):
    assert statuses(store, ANA, span_operation(document, TEXT, "dull", note="<b>")) == ["saved"]
    [layer] = read_layers(store, document)
    [span] = layer.spans
    assert (layer.author, span.start, span.end, span.label_id, span.note) == (ANA, 11, 15, 1, "<b>")
    assert abs(datetime.now(UTC) - span.saved_at) < timedelta(minutes=1)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"start": 12, "end": 16}, "not the selected text"),  # counted in UTF-16 units
        ({"start": 29, "end": 99, "quote": "long."}, "not the selected text"),
        ({"start": 4, "end": 5, "quote": " "}, "whitespace"),
        ({"start": -5}, "start"),
        ({"label": 99}, "label"),
        ({"document": 99}, "document"),
        ({"note": "x" * 10_001}, "note"),
        ({"kind": "other"}, "kind"),
    ],
)
def test_a_bad_operation_is_refused_alone(store, document, fault, cause):
    bad = span_operation(document, TEXT, "dull") | fault
    outcomes = apply_operations(
        store, User.alone(ANA), [bad, span_operation(document, TEXT, "Fine")]
    )
    assert [outcome.status for outcome in outcomes] == ["refused", "saved"]
    assert cause in outcomes[0].reason
    assert quotes(store, document) == ["Fine"]


def test_sending_again_changes_nothing(store, document):
    made = span_operation(document, TEXT, "dull")
    relabelled = revised(made, label=2)
    assert statuses(store, ANA, made, relabelled, made, relabelled) == ["saved"] * 4
    assert [span.label_id for span in spans(store, document)] == [2]


def test_every_state_of_a_span_is_kept(store, document):
    made = span_operation(document, TEXT, "dull")
    resized = revised(made, start=7, quote="but dull")
    deleted = revised(resized, deleted=True)
    statuses(store, ANA, made, resized, deleted)
    assert quotes(store, document) == []
    statuses(
        store, ANA, revised(deleted, deleted=False), span_operation(document, TEXT, "dull, and")
    )
    assert quotes(store, document) == ["but dull", "dull, and"]
    with store.reading() as session:
        history = select(SpanRevision.number, SpanRevision.start).filter_by(span=made["span"])
        assert session.execute(history).all() == [(1, 11), (2, 7), (3, 7), (4, 7)]


def test_a_change_from_a_stale_tab_is_refused(store, document):
    made = span_operation(document, TEXT, "dull")
    first_tab, second_tab = revised(made, note="first"), revised(made, note="second")
    *_, stale = apply_operations(store, User.alone(ANA), [made, first_tab, second_tab])
    assert (stale.status, stale.current) == ("stale", first_tab["id"])
    assert [span.note for span in spans(store, document)] == ["first"]


def test_layers_are_their_authors_own(store, document):
    made = span_operation(document, TEXT, "dull")
    statuses(store, ANA, made, labelling(document, [1]))
    assert statuses(store, BEN, revised(made, deleted=True)) == ["refused"]
    assert read_layers(store, document, BEN) == []
    assert quotes(store, document) == ["dull"]


def test_document_labels_respect_exclusive_groups(store, document):
    first = labelling(document, [1, 3])
    both, stale = labelling(document, [1, 2], first["id"]), labelling(document, [2])
    assert statuses(store, ANA, first, both, stale) == ["saved", "refused", "stale"]
    assert read_layers(store, document)[0].label_ids == [1, 3]


def test_a_span_records_whether_its_author_had_seen_a_heatmap(store, document):
    twin = add_document(store, TEXT, project="Another")
    blind, moved = (span_operation(document, TEXT, quote) for quote in ("Fine", "but"))
    statuses(store, ANA, blind, moved)
    record_heatmap_view(store, ANA, get_document(store, twin).text_hash)
    later = [revised(blind, note="n"), revised(moved, end=15, quote="but dull")]
    statuses(store, ANA, *later, span_operation(document, TEXT, "far"))
    statuses(store, BEN, span_operation(document, TEXT, "long"))
    assert [span.saw_heatmap for span in spans(store, document)] == [False, True, True, False]


def test_many_people_save_at_once(url, store, document):
    def annotate(name):
        own = Store(store.folder, url)
        marked = [TEXT[:end] for end in range(15, 30)]  # equal spans would be kept once
        return [statuses(own, Author(name), span_operation(document, TEXT, q)) for q in marked]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(annotate, "ABCDEF")) == [[["saved"]] * 15] * 6
    assert [len(layer.spans) for layer in read_layers(store, document)] == [15] * 6


def test_a_full_database_is_not_saved_and_can_be_tried_again(tmp_path):
    document = add_document(store := Store(tmp_path), TEXT)

    def no_room(connection, *_):
        connection.execute("VACUUM")  # migrations leave free pages
        connection.execute("PRAGMA max_page_count = 1")

    operation = span_operation(document, TEXT, "dull", note="x" * 10_000)
    event.listen(store.engine, "checkout", no_room)
    with pytest.raises(StoreUnavailableError, match="full"):
        apply_operations(store, User.alone(ANA), [operation])
    assert statuses(Store(store.folder), ANA, operation) == ["saved"]
