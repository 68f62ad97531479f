"""Studies, and what kind of evidence a project holds."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("projects", sa.Column("evidence", sa.Text(), nullable=True))
    op.create_table(
        "studies",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("design", sa.JSON(), nullable=False),
        sa.Column("sample", sa.JSON(), nullable=False),
        sa.Column("step_count", sa.Integer(), nullable=False),
        sa.Column("next_step", sa.Integer(), nullable=False),
        sa.Column("failure", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name="fk_studies_project_id"),
        sa.PrimaryKeyConstraint("id", name="pk_studies"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "study_documents",
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("document_id", sa.Integer(), nullable=False),
        sa.Column("gold", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["study_id"], ["studies.id"], name="fk_study_documents_study_id"),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name="fk_study_documents_document_id"
        ),
        sa.PrimaryKeyConstraint("study_id", "position", name="pk_study_documents"),
    )
    op.create_table(
        "study_steps",
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("is_complete", sa.Boolean(), nullable=False),
        sa.Column("failure", sa.Text(), nullable=True),
        sa.Column("record", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["study_id"], ["studies.id"], name="fk_study_steps_study_id"),
        sa.PrimaryKeyConstraint("study_id", "number", name="pk_study_steps"),
    )
    op.create_index(
        "ix_study_steps_study_id_is_complete", "study_steps", ["study_id", "is_complete"]
    )
    with op.batch_alter_table("jobs") as jobs:
        jobs.add_column(sa.Column("study_id", sa.Integer(), nullable=True))
        jobs.create_foreign_key("fk_jobs_study_id", "studies", ["study_id"], ["id"])
        jobs.create_index("ix_jobs_study_id", ["study_id"])
