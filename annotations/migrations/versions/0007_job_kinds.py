"""Jobs name their kind, and a paused job has a state of its own. Keys stay as they are."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

# Until now, a request was told by the one field that no other kind had.
_KIND_BY_FIELD = {
    "explanation": "faithfulness",
    "prediction": "brief",
    "edits": "what-if",
    "masks": "mask-trace",
    "making": "training",
    "stamp": "evaluation",
    "study": "study-step",
    "gold": "survey",
}
_ROWS_AT_ONCE = 1000

_jobs = sa.table(
    "jobs",
    sa.column("key", sa.Text()),
    sa.column("kind", sa.Text()),
    sa.column("request", sa.JSON()),
    sa.column("state", sa.Text()),
    sa.column("message", sa.Text()),
)


def upgrade() -> None:
    op.add_column("jobs", sa.Column("kind", sa.Text(), nullable=False, server_default="unknown"))
    connection = op.get_bind()
    batch = sa.select(_jobs.c.key, _jobs.c.request).order_by(_jobs.c.key).limit(_ROWS_AT_ONCE)
    change = _jobs.update().where(_jobs.c.key == sa.bindparam("job"))
    last_key = ""
    while rows := connection.execute(batch.where(_jobs.c.key > last_key)).all():
        connection.execute(change, [_upgraded(row.key, row.request) for row in rows])
        last_key = rows[-1].key
    is_paused = (_jobs.c.state == "running") & (_jobs.c.message == "Paused for a quicker job")
    connection.execute(_jobs.update().where(is_paused).values(state="paused"))


def _upgraded(key: str, request: dict[str, Any]) -> dict[str, Any]:
    kind = _kind_of(request)
    if kind == "training":
        request = {"order": request["making"]}
    return {"job": key, "kind": kind, "request": request}


def _kind_of(request: dict[str, Any]) -> str:
    for field, kind in _KIND_BY_FIELD.items():
        if field in request:
            return kind
    if request.keys() - {"order"} != {"model"}:
        return "unknown"
    return "explanation" if request.get("order") else "prediction"
