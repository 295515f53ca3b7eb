"""Commands that read an index."""

import sys
from pathlib import Path

import click

from libner.errors import LibnerError
from libner.exports.jsonl import json_line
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
    from libner.index.database import open_for_reading
    from libner.index.queries import ENTITY_COLUMNS, top_entities

    with open_for_reading(db) as connection:
        sys.stdout.write(format_rows(top_entities(connection, kind, limit), ENTITY_COLUMNS, form))


@click.command()
@options.db_option
@click.option("--format", type=click.Choice(["jsonl"]), default="jsonl", expose_value=False)
@click.option("--output", type=options.PATH, metavar="FILE", help="Instead of standard output.")
def export(db: str, output: Path | None) -> None:
    """Write every document with its mentions.

    Example: libner export --db index.sqlite --format jsonl --output index.jsonl
    """
    from libner.exports.output import output_file
    from libner.index.database import index_files, open_for_reading
    from libner.index.queries import exported_documents

    if output and output.resolve() in index_files(db):
        raise LibnerError(f"{output} is the index itself: give --output another file.")
    with open_for_reading(db) as connection, output_file(output) as file:
        file.writelines(map(json_line, exported_documents(connection)))


COMMANDS = [entities, export]
