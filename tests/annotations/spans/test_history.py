import pytest

from annotations.projects import documents, projects
from annotations.projects.originals import layout_of, load_original
from annotations.projects.people import Author, record_heatmap_view
from annotations.projects.projects import LabelSpec
from annotations.runs import job_rows
from annotations.runs.results import load_record
from annotations.spans import history, label_changes
from annotations.spans.history import Search
from annotations.spans.layers import read_layers
from annotations.spans.verdicts import Passage, judge
from annotations.upkeep.purging import purge
from sidu_core import SiduError
from sidu_core.text.freezing import text_hash
from tests.made_files import at, pdf
from tests.stored import add_document, import_bytes, names, quotes, revised
from tests.team import TEXT

pytestmark = pytest.mark.both_databases


def changes(team, **search):
    return history.changes(team.store, Search(team.id, **search), 0, 50)


def told(found):
    return [f"{change.who} {change.what}" for change in found]


def test_it_says_who_changed_what_and_restoring_adds_to_it(team):
    first = team.documents[0]
    made, negative = team.span(first, "dull", note="Why"), team.labelling(first, "NEG")
    moved = revised(made, start=20, end=24, quote="plot")
    positive = team.labelling(first, "POS", base=negative["id"])
    team.send("Pia", made, moved, revised(moved, deleted=True), negative, positive)
    found = changes(team, document_id=first)
    assert list(zip(told(found), (x.remedy for x in found), strict=True)) == [
        ("Pia labelled the document POS", None),
        ("Pia labelled the document NEG", "Restore"),
        ("Pia deleted “plot” as NEG, with the note “Why”", "Bring back"),
        ("Pia changed a span to “plot” as NEG, with the note “Why”", "Bring back"),
        ("Pia marked “dull” as NEG, with the note “Why”", "Bring back"),
    ]
    for change in (found[4], found[1]):
        history.restore(team.acting("Rae"), team.id, change)
    assert quotes(team.store, first) == ["dull"]
    assert read_layers(team.store, first)[0].label_ids == [team.labels["NEG"]]
    assert (
        told(changes(team, person="Rae"))[0] == "Rae labelled the document NEG in the layer of Pia"
    )
    assert len(changes(team, document_id=first)) == 7
    assert history.changes(team.store, Search(team.id), 3, 4) == changes(team)[3:7]
    with pytest.raises(SiduError):
        history.restore(team.acting("Rae"), team.id + 1, found[4])


def test_a_removal_a_label_and_the_guidelines_can_be_undone(team):
    store, before = team.acting("Pia"), team.project
    documents.set_removed(store, team.documents[:1], removed=True)
    label_changes.change_label(store, team.labels["Quote"], LabelSpec("Citation"))
    projects.set_guidelines(store, team.id, "Mark all.")
    found = changes(team, person="Pia")
    assert told(found) == [
        "Pia changed the guidelines: added “Mark all.”",
        "Pia renamed the label Quote to Citation",
        "Pia removed this document",
    ]
    for change in found:
        history.restore(store, team.id, change)
    assert (team.project, len(names(store))) == (before, 3)


def test_a_purge_leaves_nothing_of_the_text_and_spares_the_rest(team):
    store, (first, second, _) = team.acting("Pia"), team.documents
    team.finish("Ana", first, "weak end", labels=["NEG"])
    team.finish("Ana", second, "dull")
    judge(store, Passage(first, 41, 60, (team.labels["NEG"],)), True)
    record_heatmap_view(store, Author("Rae"), text_hash(TEXT))
    job_rows.add_done(store, "key", text_hash(TEXT), {}, {"top": "The music was loud"}, b"")
    with pytest.raises(SiduError, match="only a removed document"):
        purge(store, team.id, first)
    documents.set_removed(store, [first], removed=True)
    assert purge(store, team.id, first) == 0
    assert (load_record(store, "key"), quotes(store, second)) == (None, ["dull"])
    with pytest.raises(SiduError, match="purged"):
        documents.get_text(store, text_hash(TEXT))
    assert told(changes(team))[0] == f"Pia purged document no. {first}"
    assert not any("music" in line or "weak" in line for line in told(changes(team)))
    assert not any(b"music was" in file.read_bytes() for file in store.folder.iterdir())
    assert team.send("Ana", team.span(first, "dull"))[0].status == "refused"


def test_a_text_and_its_pdf_stay_until_their_last_document_is_purged(store):
    content = pdf([at(72, 100, "A page of a confidential standard.")])
    one, other = (import_bytes(store, "a.pdf", content, name) for name in ("P", "Q"))
    original = layout_of(store, one.counts.first_document).original
    for report, twins, left in ((one, 1, content), (other, 0, b"")):
        documents.set_removed(store, [report.counts.first_document], removed=True)
        assert purge(store, report.project.id, report.counts.first_document) == twins
        assert load_original(store, original) == left
    assert "a.pdf" not in str(history.changes(store, Search(one.project.id), 0, 9))
    assert add_document(store, TEXT) > other.counts.first_document
