"""Items, and kinds of file that are held back."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("files", sa.Column("item", sa.Text))
    for name, kind in (("stands_in", sa.Text), ("text_digest", sa.Text), ("closed", sa.Boolean)):
        op.add_column("files", sa.Column(name, kind))
        given = sa.text(f"{name} IS NOT NULL")
        op.create_index(
            f"files_by_{name}", "files", [name], sqlite_where=given, postgresql_where=given
        )
    large = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "holding_collections",
        sa.Column("collection_id", large, primary_key=True, autoincrement=False),
    )
    op.execute("INSERT INTO holding_collections SELECT id FROM collections")
    op.create_table(
        "held_documents",
        sa.Column("document_id", large, primary_key=True, autoincrement=False),
        sa.Column("content", sa.Text, nullable=False),
    )
    op.create_table("metadata_sheets", sa.Column("path", sa.Text, primary_key=True))
