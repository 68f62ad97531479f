import threading
import zipfile

import pytest
from sqlalchemy import text

from annotations.database.migrating import known_revisions, upgrade
from annotations.database.postgres import Postgres
from annotations.database.sqlite import Sqlite
from annotations.runs import job_rows
from annotations.store import Store, StoreUnavailableError
from annotations.team.sign_ins import sign_in, signed_in_user
from annotations.upkeep import backups
from sidu_core import SiduError
from tests.made_files import zipped
from tests.stored import add_document, exported, names, quotes, spans
from tests.team import PASSWORD, Team

pytestmark = pytest.mark.both_databases


@pytest.fixture
def backup(team, tmp_path):
    team.finish("Ana", team.documents[0], "dull plot", labels=["NEG"])
    (model := team.store.folder / "models" / "mine").mkdir(parents=True)
    (model / "weights").write_bytes(b"123")
    backups.back_up(team.store, path := tmp_path / "backup.zip")
    return path


def test_a_backup_opens_whole_in_a_new_workspace(team, backup, tmp_path):
    restored = backups.restore(backup, tmp_path / "new", None)
    assert (exported(restored.store), restored.earlier) == (exported(team.store), None)
    assert (tmp_path / "new/models/mine/weights").read_bytes() == b"123"
    assert signed_in_user(
        restored.store, sign_in(restored.store, "Ana", PASSWORD, "")
    ) == team.user("Ana")
    assert backup.stat().st_mode & 0o077 == 0


def test_restoring_under_a_running_app_keeps_what_it_replaces(team, backup, url, tmp_path):
    store, before = team.store, exported(team.store)
    team.finish("Ben", team.documents[0], "weak")
    newest, token = add_document(store, "Later."), sign_in(store, "Ana", PASSWORD, "")
    after = exported(store)
    earlier = backups.restore(backup, store.folder, url).earlier
    assert (exported(store), signed_in_user(store, token)) == (before, None)
    assert add_document(store, "Later still.") > newest
    assert exported(backups.restore(earlier, tmp_path / "other", None).store) == after


def test_a_backup_beside_a_writer_is_one_moment_of_it(team, tmp_path):
    first, is_done = team.documents[0], threading.Event()

    def write():
        while not is_done.is_set():
            team.send("Rae", team.span(first, "dull"), team.span(first, "weak"))

    (writer := threading.Thread(target=write)).start()
    try:
        while not (acknowledged := len(spans(team.store, first))):
            pass
        backups.back_up(team.store, tmp_path / "backup.zip")
    finally:
        is_done.set()
        writer.join()
    found = quotes(backups.restore(tmp_path / "backup.zip", tmp_path / "new", None).store, first)
    assert found.count("dull") == found.count("weak") >= acknowledged / 2


def test_what_is_no_sound_backup_changes_nothing(team, backup, url):
    whole, before = backup.read_bytes(), exported(team.store)
    with zipfile.ZipFile(backup) as archive:
        database = archive.read("workspace.db")
    about = {"sidu-backup.json": '{"format": 1}'}
    from_the_future = database.replace(known_revisions()[0].encode(), b"9999")
    for content, cause in (
        (whole[: len(whole) // 2], "damaged"),
        (whole[:500] + bytes(50) + whole[550:], "damaged"),
        (b"", "damaged"),
        (zipped({"a.txt": "A"}), "no backup"),
        (zipped(about | {"workspace.db": ""}), "no backup"),
        (zipped(about | {"workspace.db": "words " * 200}), "not a database"),
        (zipped({"sidu-backup.json": '{"format": 2}'}), "newer release"),
        (zipped(about | {"workspace.db": from_the_future}), "newer release"),
    ):
        backup.write_bytes(content)
        with pytest.raises(SiduError, match=cause):
            backups.restore(backup, team.store.folder, url)
    assert (exported(team.store), backups.list_backups(team.store)) == (before, [])


@pytest.mark.parametrize("page", [0, 20])
def test_a_damaged_workspace_is_set_aside_and_a_running_app_follows(tmp_path, page):
    team = Team(Store(folder := tmp_path / "workspace"))
    backups.back_up(team.store, tmp_path / "backup.zip")
    before = exported(team.store)
    assert team.store.database.scrub()
    with (folder / "workspace.db").open("r+b") as file:
        file.seek(4096 * page)
        file.write(b"not a database " * 250)
    restored = backups.restore(tmp_path / "backup.zip", folder, None)
    assert exported(restored.store) == before
    assert b"not a database" in (restored.earlier / "workspace.db").read_bytes()
    assert team.send("Rae", team.span(team.documents[0], "dull"))[0].status == "saved"
    assert quotes(Store(folder), team.documents[0]) == ["dull"]


def test_an_upgrade_is_preceded_by_a_backup_that_restores(tmp_path, url):
    database = Postgres(url) if url else Sqlite(tmp_path)
    upgrade(database, "0005")
    with database.migrating() as connection:
        for row in (
            "projects VALUES (1, 'P', '2026-01-01 00:00:00', NULL)",
            "labels (id, project_id, name, description) VALUES (1, 1, 'NEG', '')",
            "people VALUES (1, 'Ana', false)",
            "texts VALUES ('h', 2, 'Dull film')",
            "documents (id, project_id, text_hash, name, extra, created_at) "
            "VALUES (1, 1, 'h', 'old', '{}', '2026-01-01 00:00:00')",
            "layers VALUES (1, 1, 1)",
            "span_revisions (id, operation, layer_id, number, created_at, span, label_id, "
            "start_offset, end_offset, note, deleted) "
            "VALUES (1, 'o', 1, 1, '2026-01-01 00:00:00', 's', 1, 0, 4, '', false)",
        ):
            connection.execute(text(f"INSERT INTO {row}"))
    store = Store(tmp_path, url)
    [kept] = backups.list_backups(store)
    assert "before-upgrade" in kept.name
    for each in (store, backups.restore(kept, tmp_path / "new", None).store):
        assert (names(each), quotes(each, 1)) == (["old"], ["Dull"])


def test_a_workspace_moves_to_postgresql_and_the_old_one_takes_no_more(tmp_path, postgres_url):
    team = Team(old := Store(tmp_path))
    team.finish("Ana", team.documents[0], "dull plot", labels=["NEG"])
    job_rows.add(old, "job", None, {}, 1.0)
    job_rows.claim(old, "job", "worker")
    before = exported(old)
    new, _ = backups.move_to_postgres(tmp_path, postgres_url)
    assert (exported(new), new.identity, list(job_rows.waiting(new))) == (
        before,
        old.identity,
        ["job"],
    )
    late = team.span(team.documents[1], "dull")
    for use in (lambda: team.send("Rae", late), lambda: Store(tmp_path)):
        with pytest.raises(StoreUnavailableError, match="SIDU_DATABASE_URL"):
            use()
    team.store = Store(tmp_path, postgres_url)
    assert team.send("Rae", late)[0].status == "saved"
    Store(tmp_path / "second")
    with pytest.raises(SiduError, match="name an empty database"):
        backups.move_to_postgres(tmp_path / "second", postgres_url)
    Store(tmp_path / "second").save_setting("still", "in use")
