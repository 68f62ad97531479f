"""A label can be retired, and a study can have a name."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column(
        "labels", sa.Column("is_retired", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("studies", sa.Column("name", sa.Text(), nullable=False, server_default=""))
