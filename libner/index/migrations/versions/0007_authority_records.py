"""The library's authority files."""

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    pass
