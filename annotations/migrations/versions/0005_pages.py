"""Documents' pages and headings, and the PDFs that they came from."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("documents", sa.Column("structure", sa.JSON(), nullable=True))
    op.add_column("documents", sa.Column("original", sa.Text(), nullable=True))
    op.create_table(
        "original_parts",
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("hash", "number", name="pk_original_parts"),
    )
