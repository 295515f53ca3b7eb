"""The sentences whose names a curator has checked."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    sorted_text = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    op.create_table(
        "checked_sentences",
        sa.Column("id", sorted_text, primary_key=True),
        sa.Column("checked", sorted_text, nullable=False),
        sa.Column("collection", sorted_text, nullable=False),
        sa.Column("document", sorted_text, nullable=False),
        sa.Column("text_digest", sa.Text),
        sa.Column("model", sa.Text),
        sa.Column("content", sa.Text, nullable=False),
        sa.Column("found", sa.Text, nullable=False),
        sa.Column("names", sa.Text),
    )
