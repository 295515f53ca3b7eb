"""What `undo` took back, so that it can be redone."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    sorted_text = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    large_integer = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "undone_corrections",
        sa.Column("undone", sorted_text, primary_key=True),
        sa.Column("correction_id", large_integer, primary_key=True),
        sa.Column("is_restored", sa.Boolean, primary_key=True),
        sa.Column("content", sa.JSON, nullable=False),
    )
