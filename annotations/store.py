"""Open a workspace's database and run transactions on it."""

import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, Executable, Row, create_engine, event
from sqlalchemy.exc import DatabaseError, OperationalError
from sqlalchemy.orm import Session

from annotations.tables import Setting
from sidu_core.errors import SiduError, first_line

_LOCK_WAIT_SECONDS = 30
_LOCK_POLL_SECONDS = 0.002


class StoreUnavailableError(SiduError):
    """Nothing was written, and the same write may succeed later."""


class Store:
    def __init__(self, folder: Path) -> None:
        """Create the workspace or bring it up to date."""
        self.folder = folder
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.engine = _sqlite_engine(folder / "workspace.db")
            with FileLock(folder / "migration.lock"):
                self._migrate()
                self.secret = self.setting("secret") or self._create_secret()
        except (OSError, DatabaseError, sqlite3.DatabaseError) as error:
            cause = getattr(error, "strerror", None) or first_line(getattr(error, "orig", error))
            raise SiduError(f"workspace {folder} cannot be opened: {cause}") from error

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """One consistent snapshot, which never waits for a writer."""
        with Session(self.engine) as session:
            yield session

    def one_row(self, query: Executable, **values: object) -> Row[Any] | None:
        """Several times quicker than a session, if the query is built once."""
        with self.engine.connect() as connection:
            return connection.execute(query, values).first()

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """Committed and on disk when the block ends. Keep it short: there is one writer."""
        engine = self.engine.execution_options(writing=True)
        try:
            with Session(engine, expire_on_commit=False) as session, session.begin():
                yield session
        except (OperationalError, sqlite3.OperationalError) as error:
            cause = first_line(getattr(error, "orig", error))
            raise StoreUnavailableError(f"the workspace cannot be written: {cause}") from error

    def setting(self, name: str) -> str | None:
        with self.reading() as session:
            row = session.get(Setting, name)
            return row.value if row else None

    def save_setting(self, name: str, value: str) -> None:
        with self.writing() as session:
            session.merge(Setting(name=name, value=value))

    def _create_secret(self) -> str:
        secret = secrets.token_hex(32)
        self.save_setting("secret", secret)
        return secret

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", "annotations:migrations")
        scripts = ScriptDirectory.from_config(config)
        with self.engine.connect() as connection:
            current = MigrationContext.configure(connection).get_current_revision()
        if current == scripts.get_current_head():
            return
        if current not in {None, *(script.revision for script in scripts.walk_revisions())}:
            raise SiduError(f"workspace {self.folder} was made by a newer release; upgrade first")
        with self.engine.connect().execution_options(writing=True) as connection:
            # SQLite changes a column by copying its table, and rows point to that meanwhile.
            connection.connection.execute("PRAGMA foreign_keys=OFF")
            connection.detach()  # so that no other work gets this connection
            with connection.begin():
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
                if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                    raise SiduError(f"workspace {self.folder} is damaged, and was not upgraded")


def _sqlite_engine(path: Path) -> Engine:
    engine = create_engine(URL.create("sqlite", database=str(path)), max_overflow=-1)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: Any) -> None:
        connection.isolation_level = None  # transactions are begun below
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")
        connection.create_function("lower", 1, str.lower, deterministic=True)  # beyond ASCII

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        driver = connection.connection.dbapi_connection
        assert isinstance(driver, sqlite3.Connection)
        if connection.get_execution_options().get("writing"):
            _take_write_lock(driver)
        else:
            driver.execute("BEGIN")

    return engine


def _take_write_lock(connection: sqlite3.Connection) -> None:
    """Lock before reading: SQLite fails at once when a read transaction turns into a write.

    Its own wait backs off to 100 ms, and would miss the gaps between an import's transactions.
    """
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    connection.execute("PRAGMA busy_timeout=0")
    try:
        while True:
            try:
                connection.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                is_busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                if not is_busy or time.monotonic() > deadline:
                    raise
                time.sleep(_LOCK_POLL_SECONDS)
    finally:
        connection.execute(f"PRAGMA busy_timeout={_LOCK_WAIT_SECONDS * 1000}")
