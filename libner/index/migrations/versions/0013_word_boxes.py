"""Where the words stand on pages that have images."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0011"


def upgrade() -> None:
    large = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "word_boxes",
        sa.Column("document_id", large, primary_key=True),
        sa.Column("page", sa.Integer, primary_key=True),
        sa.Column("words", sa.Text, nullable=False),
    )
