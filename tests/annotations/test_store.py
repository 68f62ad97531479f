from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from sqlalchemy import create_engine, select, text

from annotations.runs import job_rows
from annotations.schema import Base, Job, Result, Setting
from annotations.store import Store, StoreUnavailableError
from sidu_core import SiduError
from tests import postgres

pytestmark = pytest.mark.both_databases


def test_the_migrations_build_the_declared_schema(store):
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_it_runs_in_wal_mode_with_full_sync_and_foreign_keys(tmp_path):
    with Store(tmp_path).reading() as session:
        pragmas = ("journal_mode", "synchronous", "foreign_keys")
        assert [session.scalar(text(f"PRAGMA {name}")) for name in pragmas] == ["wal", 2, 1]


def test_opening_again_keeps_everything(store, url):
    store.save_setting("device", "cpu")
    again = Store(store.folder, url)
    assert (again.setting("device"), again.secret) == ("cpu", store.secret)


def test_a_failed_transaction_writes_nothing(store):
    def fail_halfway():
        with store.writing() as session:
            session.add(Setting(name="a", value="b"))
            session.flush()
            raise KeyError

    with pytest.raises(KeyError):
        fail_halfway()
    assert store.setting("a") is None


def test_a_workspace_of_a_newer_release_is_refused_untouched(store, url):
    with store.writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    store.engine.dispose()
    files = {path: path.read_bytes() for path in store.folder.glob("*.db")}
    with pytest.raises(SiduError, match="newer release"):
        Store(store.folder, url)
    assert {path: path.read_bytes() for path in files} == files
    assert not (store.folder / "backups").exists()
    assert store.one_row(text("SELECT version_num FROM alembic_version")) == ("9999",)


def test_a_reader_keeps_its_snapshot_and_writers_take_turns(store):
    def count_up():
        for _ in range(20):
            with store.writing() as session:
                row = session.get(Setting, "count")
                row.value = str(int(row.value) + 1)

    store.save_setting("count", "0")
    value = select(Setting.value).filter_by(name="count")
    with store.reading() as session, ThreadPoolExecutor() as pool:
        assert session.scalar(value) == "0"
        for running in [pool.submit(count_up) for _ in range(5)]:
            running.result()
        assert session.scalar(value) == "0"
    assert store.setting("count") == "100"


def test_a_task_is_one_processes_at_a_time(store, url):
    other = Store(store.folder, url).database
    with store.database.exclusively("import"), other.exclusively("import", wait=False) as is_mine:
        assert not is_mine
    with other.exclusively("import") as is_mine:
        assert is_mine


def test_a_dropped_connection_is_a_passing_fault(tmp_path, postgres_url):
    store = Store(tmp_path, postgres_url)
    with postgres.cut_off(postgres_url):
        for use in (lambda: store.setting("a"), lambda: store.save_setting("a", "lost")):
            with pytest.raises(StoreUnavailableError):
                use()
    store.save_setting("a", "kept")
    assert store.setting("a") == "kept"


@pytest.mark.parametrize(
    "given", ["mysql://ana:secret@127.0.0.1/x", "secret", "postgresql://a:secret@h:x/"]
)
def test_a_url_of_another_kind_is_refused_without_its_password(tmp_path, given):
    with pytest.raises(SiduError, match="must look like") as refusal:
        Store(tmp_path, given)
    assert "secret" not in str(refusal.value)


@pytest.mark.usefixtures("postgres_url")
def test_a_database_that_cannot_hold_every_text_is_refused(tmp_path):
    with (
        postgres.new_database("ENCODING LATIN1 LOCALE 'C' TEMPLATE template0") as url,
        pytest.raises(SiduError, match="LATIN1"),
    ):
        Store(tmp_path, url)


def test_what_is_no_workspace_is_refused_untouched(tmp_path):
    (tmp_path / "workspace.db").write_text("not a database " * 100)
    with pytest.raises(SiduError, match="not a database"):
        Store(tmp_path)
    assert (tmp_path / "workspace.db").read_text() == "not a database " * 100
    with pytest.raises(SiduError, match="cannot be opened"):
        Store(tmp_path / "workspace.db")


def test_an_earlier_workspace_keeps_its_jobs_and_results(tmp_path):
    config = Config()
    config.set_main_option("script_location", "annotations:migrations")
    with create_engine(f"sqlite:///{tmp_path / 'workspace.db'}").begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0002")
        for row in (
            "texts VALUES ('h', 1, 'Text')",
            "jobs VALUES ('k', 'h', '{}', 'done', 0, 1, '', 0, NULL, '2026-01-01', NULL)",
            "results VALUES ('k', '2026-01-01', '{}', NULL)",
        ):
            connection.exec_driver_sql(f"INSERT INTO {row}")
    store = Store(tmp_path)
    assert job_rows.add(store, "new", None, {}, 1.0)
    with store.reading() as session:
        assert (session.get(Job, "k").text_hash, session.get(Result, "k").record) == ("h", {})
        assert session.connection().exec_driver_sql("PRAGMA foreign_keys").scalar() == 1
