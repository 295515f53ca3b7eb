"""Alembic's entry point; `libner.index.database` hands it an open transaction."""

from alembic import context

from libner.index.database import VERSION_TABLE

context.configure(version_table=VERSION_TABLE, render_as_batch=True, **context.config.attributes)
context.run_migrations()
