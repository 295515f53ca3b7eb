"""Which links are inferred, and which of a file's URIs a curator has overruled."""

from alembic import op
from sqlalchemy import Boolean, Column, Text

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("spellings", Column("is_inferred", Boolean))
    op.add_column("mentions", Column("overruled_authority", Text))
