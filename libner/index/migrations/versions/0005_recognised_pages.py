"""What OCR made of each page image, and the collections that want it."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    large = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "ocr_settings",
        sa.Column("collection_id", large, primary_key=True, autoincrement=False),
        sa.Column("is_on", sa.Boolean, nullable=False),
        sa.Column("language", sa.Text),
        sa.Column("installed", sa.Text),
    )
    op.create_table(
        "recognised_pages",
        sa.Column("path_digest", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("collection_id", large, nullable=False),
        sa.Column("run_id", large, nullable=False),
        sa.Column("low_confidence", sa.Integer),
        sa.Column("unused_since", large),
        sa.Column("words", sa.Text, nullable=False),
    )
    op.create_index("recognised_pages_by_digest", "recognised_pages", ["digest"])
    op.create_index(
        "recognised_pages_by_use", "recognised_pages", ["unused_since", "low_confidence"]
    )
