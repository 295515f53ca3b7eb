"""The files inside an archive or a message that gave no document."""

from alembic import op
from sqlalchemy import JSON, Column

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("files", Column("unread_members", JSON(none_as_null=True)))
