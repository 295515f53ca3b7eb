"""Commands that read an index."""

import sys

import click

from libner.exports.tables import TABLE_FORMATS, format_rows

from . import options


@click.command()
@options.db_option
@click.option("--type", "kind", metavar="TYPE", help="Only PER, LOC, ORG or MISC.")
@click.option("--limit", type=options.COUNT, metavar="N", help="Only the N most mentioned.")
@click.option("--format", "form", type=click.Choice(TABLE_FORMATS), default="table")
def entities(db: str, kind: str | None, limit: int | None, form: str) -> None:
    """List the names in an index, most mentioned first.

    Example: libner entities --db index.sqlite --type PER --limit 20
    """
    from libner.index.database import open_index
    from libner.index.queries import ENTITY_COLUMNS, top_entities

    with open_index(db) as connection:
        sys.stdout.write(format_rows(top_entities(connection, kind, limit), ENTITY_COLUMNS, form))


COMMANDS = [entities]
