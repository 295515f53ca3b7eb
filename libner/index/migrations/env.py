"""Alembic's entry point; `libner.index.database` hands it an open transaction."""

from alembic import context

from libner.index.database import VERSION_TABLE

context.configure(
    connection=context.config.attributes["connection"],
    version_table=VERSION_TABLE,
    render_as_batch=True,
)
context.run_migrations()
