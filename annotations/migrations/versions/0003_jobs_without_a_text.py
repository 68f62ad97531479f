"""Jobs that make or evaluate a model belong to no single text."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    with op.batch_alter_table("jobs") as jobs:
        jobs.alter_column("text_hash", existing_type=sa.Text(), nullable=True)
