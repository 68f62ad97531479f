"""Bring a database's schema up to date."""

from functools import cache

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from annotations.database.interface import Database
from sidu_core.errors import SiduError


@cache
def known_revisions() -> list[str]:
    """The newest first."""
    return [script.revision for script in ScriptDirectory.from_config(_config()).walk_revisions()]


def revision_of(database: Database, subject: str) -> str | None:
    """None for an empty database."""
    with database.engine.connect() as connection:
        current = MigrationContext.configure(connection).get_current_revision()
    if current not in (None, *known_revisions()):
        raise SiduError(f"{subject} was made by a newer release; upgrade first")
    return current


def upgrade(database: Database, revision: str = "head") -> None:
    config = _config()
    with database.migrating() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, revision)


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", "annotations:migrations")
    return config
