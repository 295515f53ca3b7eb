"""Write the SQL that the migrations run to sqlite.sql and postgresql.sql.

Usage: python schemas/publish.py
"""

import io
import re
from pathlib import Path

from alembic import command
from alembic.config import Config


def published_sql(dialect: str) -> str:
    sql = io.StringIO()
    config = Config(output_buffer=sql, attributes={"dialect_name": dialect})
    config.set_main_option("script_location", "libner.index:migrations")
    command.upgrade(config, "head", sql=True)
    return re.sub(r" +\n", "\n", sql.getvalue()).rstrip() + "\n"


if __name__ == "__main__":
    for name in ("sqlite", "postgresql"):
        Path(__file__).with_name(f"{name}.sql").write_text(published_sql(name))
