"""The library's authority files."""

from alembic import op
from sqlalchemy import BigInteger, Column, Integer, Text

revision = "0007"
down_revision = "0006"

_LARGE = BigInteger().with_variant(Integer, "sqlite")
_SORTED = Text().with_variant(Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "authority_sources",
        Column("id", _LARGE, primary_key=True, autoincrement=False),
        Column("name", _SORTED, nullable=False),
        Column("kind", Text, nullable=False),
        Column("records", _LARGE, nullable=False),
        Column("digest", Text, nullable=False),
        Column("added", Text, nullable=False),
    )
    op.create_table(
        "authority_records",
        Column("source_id", _LARGE, primary_key=True),
        Column("position", Integer, primary_key=True),
        Column("content", Text, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "authority_keys",
        Column("hash", _LARGE, primary_key=True),
        Column("source_id", _LARGE, primary_key=True),
        Column("position", Integer, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "service_answers",
        Column("service", _SORTED, primary_key=True),
        Column("type", _SORTED, primary_key=True),
        Column("name", _SORTED, primary_key=True),
        Column("records", Text, nullable=False),
        sqlite_with_rowid=False,
    )
