"""A label can be retired, merged or deleted, and a study can have a name."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    with op.batch_alter_table("labels") as labels:
        labels.add_column(_flag("is_retired"))
        labels.add_column(_flag("is_deleted"))
        labels.drop_constraint("uq_labels_project_id_name", type_="unique")
    live = sa.text("NOT is_deleted")
    op.create_index(
        "ix_labels_project_id_name",
        "labels",
        ["project_id", "name"],
        unique=True,
        sqlite_where=live,
        postgresql_where=live,
    )
    for table in ("span_revisions", "label_revisions"):
        op.add_column(table, _flag("by_merge"))
    op.add_column("studies", sa.Column("name", sa.Text(), nullable=False, server_default=""))


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
