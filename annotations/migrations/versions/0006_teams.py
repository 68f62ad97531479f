"""Accounts, the work queue, the gold's provenance, the history, and what hosts share."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    _extend_tables()
    _create(
        "accounts",
        ["person_id"],
        _reference("accounts", "person_id", "people.id"),
        _column("login", sa.Text()),
        _column("password_hash", sa.Text()),
        _column("is_admin", sa.Boolean()),
        _column("is_disabled", sa.Boolean()),
        _column("created_at", sa.DateTime()),
        sa.UniqueConstraint("login", name="uq_accounts_login"),
    )
    _create(
        "memberships",
        ["person_id", "project_id"],
        _reference("memberships", "person_id", "accounts.person_id"),
        _reference("memberships", "project_id", "projects.id"),
        _column("role", sa.Text()),
    )
    _create(
        "sign_ins",
        ["token_hash"],
        _column("token_hash", sa.Text()),
        _reference("sign_ins", "person_id", "accounts.person_id"),
        _column("created_at", sa.DateTime()),
        _column("expires_at", sa.DateTime()),
    )
    _create(
        "sign_in_attempts",
        ["id"],
        _column("id", sa.Integer()),
        _column("login_hash", sa.Text()),
        _column("address", sa.Text()),
        _column("created_at", sa.DateTime()),
    )
    _create(
        "events",
        ["id"],
        _column("id", sa.Integer()),
        _reference("events", "project_id", "projects.id", nullable=True),
        _reference("events", "document_id", "documents.id", nullable=True),
        _reference("events", "actor_id", "people.id", nullable=True),
        sa.Column("operation", sa.Text()),
        _column("kind", sa.Text()),
        _column("what", sa.Text()),
        sa.Column("before", sa.JSON()),
        _column("created_at", sa.DateTime()),
        sa.UniqueConstraint("operation", name="uq_events_operation"),
    )
    for column in ("project_id", "document_id"):
        op.create_index(f"ix_events_{column}", "events", [column])
    _create(
        "judgements",
        ["document_id", "label_id", "start_offset", "end_offset"],
        _reference("judgements", "document_id", "documents.id"),
        _reference("judgements", "label_id", "labels.id"),
        _column("start_offset", sa.Integer()),
        _column("end_offset", sa.Integer()),
        _column("is_valid", sa.Boolean()),
        _reference("judgements", "person_id", "people.id"),
        _column("created_at", sa.DateTime()),
    )
    _create(
        "job_inputs",
        ["job_key"],
        _column("job_key", sa.Text()),
        _column("content", sa.LargeBinary()),
        sa.ForeignKeyConstraint(["job_key"], ["jobs.key"], name="fk_job_inputs_job_key"),
    )
    _create(
        "shared_models",
        ["name"],
        _column("name", sa.Text()),
        sa.Column("version", sa.Text()),
        sa.Column("upload", sa.Text()),
        _column("changed_at", sa.DateTime()),
    )
    _create(
        "model_parts",
        ["upload", "number"],
        _column("upload", sa.Text()),
        _column("number", sa.Integer()),
        _column("content", sa.LargeBinary()),
        _column("created_at", sa.DateTime()),
    )


def _extend_tables() -> None:
    op.add_column("projects", _column("guidelines", sa.Text(), server_default=""))
    op.add_column("projects", _column("annotators_per_document", sa.Integer(), server_default="2"))
    op.add_column("projects", _column("self_service", sa.Boolean(), server_default=sa.true()))
    op.add_column("layers", sa.Column("state", sa.Text()))
    op.add_column("layers", _column("reason", sa.Text(), server_default=""))
    op.create_index("ix_layers_person_id_state", "layers", ["person_id", "state"])
    op.add_column("span_revisions", sa.Column("provenance", sa.JSON()))
    for table in ("span_revisions", "label_revisions"):
        with op.batch_alter_table(table) as revisions:
            revisions.add_column(_reference(table, "actor_id", "people.id", nullable=True))
    if op.get_bind().dialect.name == "sqlite":
        never_reused = {"sqlite_autoincrement": True}
        with op.batch_alter_table("documents", recreate="always", table_kwargs=never_reused):
            pass


def _create(table: str, key: list[str], *parts: Any) -> None:
    op.create_table(table, *parts, sa.PrimaryKeyConstraint(*key, name=f"pk_{table}"))


def _column(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _reference(table: str, name: str, target: str, *, nullable: bool = False) -> sa.Column[int]:
    key = sa.ForeignKey(target, name=f"fk_{table}_{name}")
    return sa.Column(name, sa.Integer(), key, nullable=nullable, autoincrement=False)
