"""Counts that searches look up. `libner.index.database` fills them."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_PARTIAL_INDEXES = {
    "entities_on_map": ("entities", ["type", "mentions"], "latitude IS NOT NULL"),
    "entities_on_map_by_about": ("entities", ["type", "about"], "latitude IS NOT NULL"),
    "occurrences_in_passing": (
        "occurrences",
        ["entity_id", "document_id", "subjects"],
        "subjects = 0",
    ),
}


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
    for name, (table, columns, condition) in _PARTIAL_INDEXES.items():
        where = sa.text(condition)
        op.create_index(name, table, columns, sqlite_where=where, postgresql_where=where)
