"""Where a page's image is, and the components of finding aids."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("pages", sa.Column("image_kind", sa.Text))
    op.add_column("pages", sa.Column("image", sa.Text))
    op.add_column("pages", sa.Column("image_frame", sa.Integer))
    op.create_table(
        "sections",
        sa.Column(
            "document_id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True
        ),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("start_offset", sa.Integer, nullable=False),
        *(sa.Column(name, sa.Text) for name in ("series", "title", "location", "date", "date_end")),
        sqlite_with_rowid=False,
    )
