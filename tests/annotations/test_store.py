import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from sqlalchemy import create_engine, text

from annotations import job_rows
from annotations.store import Store
from annotations.tables import Base, Job, Result, Setting
from sidu_core import SiduError


def test_the_migrations_build_the_declared_schema(store):
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_it_runs_in_wal_mode_with_full_sync_and_foreign_keys(store):
    with store.reading() as session:
        pragmas = ("journal_mode", "synchronous", "foreign_keys")
        assert [session.scalar(text(f"PRAGMA {name}")) for name in pragmas] == ["wal", 2, 1]


def test_opening_again_keeps_everything(store):
    store.save_setting("device", "cpu")
    again = Store(store.folder)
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


def test_a_workspace_of_a_newer_release_is_refused(store):
    with store.writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SiduError, match="newer release"):
        Store(store.folder)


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
