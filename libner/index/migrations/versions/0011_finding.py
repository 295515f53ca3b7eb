"""Names' words, filing titles and the undated total. `libner.index.database` fills them."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    sorted_text = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    large_integer = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "entity_words",
        sa.Column("word", sorted_text, primary_key=True),
        sa.Column("entity_id", large_integer, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.add_column("documents", sa.Column("filing_title", sorted_text))
    op.execute("UPDATE entities SET words = ''")
    op.execute("DELETE FROM catalogue_totals")
