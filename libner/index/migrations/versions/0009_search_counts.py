"""Counts that searches look up. `libner.index.database` fills them."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    sorted_text = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    op.create_table(
        "catalogue_totals",
        sa.Column("digest", sorted_text, primary_key=True),
        sa.Column("facet", sorted_text, nullable=False),
        sa.Column("value", sorted_text, nullable=False),
        sa.Column("documents", sa.Integer, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("catalogue_totals_by_count", "catalogue_totals", ["facet", "documents"])
