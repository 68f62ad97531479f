import pytest

from annotations.projects.documents import set_removed
from annotations.projects.kept_pdfs import kept_pdf
from annotations.projects.projects import find_project
from annotations.schema import StoredBoxes
from annotations.store import Store
from annotations.upkeep import backups
from annotations.upkeep.purging import purge
from tests.made_files import at, pdf, zipped
from tests.stored import exported, import_bytes, import_lines, store_as_released

pytestmark = pytest.mark.both_databases

PDF = pdf([at(100, 200, "1000 2000")])
# Helvetica's digits are 0.556 of its size wide, and its space half of that.
LEFTS = pytest.approx([100, 125.02], abs=0.1)


def lefts(store, document):
    return kept_pdf(store, document).stored_boxes().boxes[:, 0].tolist()


def stored_count(store):
    with store.reading() as session:
        return session.query(StoredBoxes).count()


@pytest.mark.parametrize(("name", "content"), [("a.pdf", PDF), ("a.zip", zipped({"a.pdf": PDF}))])
def test_an_import_keeps_the_boxes(store, name, content):
    assert lefts(store, import_bytes(store, name, content).counts.first_document) == LEFTS


def test_a_document_from_an_export_gets_them_with_its_pdf(store):
    import_bytes(store, "a.pdf", pdf([at(300, 200, "1000 2000")]), "Other")
    document = import_lines(store, *exported(store, "Other")).counts.first_document
    import_bytes(store, "a.pdf", PDF)
    assert lefts(store, document) == LEFTS


def test_another_pdf_with_the_same_text_does_not_move_them(store):
    document = import_bytes(store, "a.pdf", PDF).counts.first_document
    import_bytes(store, "a.pdf", pdf([at(300, 200, "1000 2000")]))
    assert lefts(store, document) == LEFTS
    assert stored_count(store) == 1


def test_a_backup_has_them(store, tmp_path):
    document = import_bytes(store, "a.pdf", PDF).counts.first_document
    backups.back_up(store, tmp_path / "backup.zip")
    restored = backups.restore(tmp_path / "backup.zip", tmp_path / "new", None).store
    assert lefts(restored, document) == LEFTS


def test_a_copy_into_postgresql_has_them(tmp_path, postgres_url):
    store = Store(tmp_path / "workspace")
    document = import_bytes(store, "a.pdf", PDF).counts.first_document
    copy, _ = backups.move_to_postgres(store.folder, postgres_url)
    assert lefts(copy, document) == LEFTS
    copy.engine.dispose()


def test_they_are_purged_with_the_last_document_that_has_them(store):
    documents = {x: import_bytes(store, "a.pdf", PDF, x).counts.first_document for x in "PQ"}
    for (name, document), left in zip(documents.items(), (1, 0), strict=True):
        set_removed(store, [document], removed=True)
        assert lefts(store, document) == LEFTS
        purge(store, find_project(store, name).id, document)
        assert stored_count(store) == left


def test_they_are_found_once_for_a_text_that_was_read_differently(store):
    document = store_as_released(store, "a.pdf", PDF, "10002000")
    assert kept_pdf(store, document).stored_boxes() is None
    assert kept_pdf(store, document).boxes().ranges.tolist() == [[0, 4], [4, 8]]
    assert lefts(store, document) == LEFTS
