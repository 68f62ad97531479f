"""A label has cues for teaching, a verdict knows its model, and a model's hints are kept."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    for name in ("examples", "counter_examples", "keywords", "sections"):
        op.add_column("labels", _text(name))
    op.add_column("judgements", _text("model"))
    op.add_column("judgements", sa.Column("guess", sa.Double(), nullable=True))
    op.create_table(
        "hints",
        sa.Column("statement", sa.Text(), nullable=False),
        sa.Column("text_hash", sa.Text(), nullable=False),
        sa.Column("start_offset", sa.Integer(), nullable=False),
        sa.Column("end_offset", sa.Integer(), nullable=False),
        sa.Column("probability", sa.Double(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["text_hash"], ["texts.hash"], name="fk_hints_text_hash"),
        sa.PrimaryKeyConstraint(
            "statement", "text_hash", "start_offset", "end_offset", name="pk_hints"
        ),
    )


def _text(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.Text(), nullable=False, server_default="")
