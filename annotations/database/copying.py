"""Copy every row between two databases of one revision, whichever that is."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import JSON, Connection, MetaData, Table, delete, func, insert, select

# About running processes, or a copy of what the models' folders hold.
_STAYING = ("alembic_version", "workers", "shared_models", "model_parts")
_EMPTIED = ("sign_ins", "sign_in_attempts", "previews")
_BATCH_ROWS = 1000
_BATCH_BYTES = 8 * 1024**2


def replace_rows(source: Connection, target: Connection) -> int:
    """Within the target's transaction. Returns how many rows there are."""
    theirs, ours = _tables(source), _tables(target)
    names = [name for name in ours if name in theirs]
    for name in reversed(names):
        target.execute(delete(ours[name]))
    copied = 0
    for name in (name for name in names if name not in _EMPTIED):
        for rows in _batches(source, theirs[name]):
            target.execute(insert(ours[name]), rows)
            copied += len(rows)
        if target.dialect.name == "postgresql":
            _advance_ids(target, ours[name])
    return copied


def _tables(connection: Connection) -> dict[str, Table]:
    """Those that others refer to come first."""
    metadata = MetaData()
    metadata.reflect(connection, only=lambda name, _: not name.startswith(("huey_", *_STAYING)))
    for column in (column for table in metadata.tables.values() for column in table.columns):
        if isinstance(column.type, JSON):
            column.type = JSON(none_as_null=True)
    return {table.name: table for table in metadata.sorted_tables}


def _batches(source: Connection, table: Table) -> Iterator[list[dict[str, Any]]]:
    rows: list[dict[str, Any]] = []
    size = 0
    for row in source.execute(select(table).execution_options(yield_per=50)).mappings():
        rows.append(dict(row))
        size += sum(len(value) for value in row.values() if isinstance(value, str | bytes))
        if len(rows) == _BATCH_ROWS or size > _BATCH_BYTES:
            yield rows
            rows, size = [], 0
    if rows:
        yield rows


def _advance_ids(target: Connection, table: Table) -> None:
    """PostgreSQL does not notice ids that it did not hand out."""
    if "id" in table.columns:
        sequence = func.pg_get_serial_sequence(table.name, "id")
        highest = select(func.max(table.columns.id)).scalar_subquery()
        target.execute(
            select(func.setval(sequence, func.greatest(highest, func.nextval(sequence))))
        )
