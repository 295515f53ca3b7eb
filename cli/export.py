"""The command that writes an index out."""

from pathlib import Path

import click

from libner.errors import LibnerError
from libner.exports.jsonl import json_line

from . import options


@click.command()
@options.db_option
@click.option("--format", type=click.Choice(["jsonl"]), default="jsonl", expose_value=False)
@click.option("--output", type=options.PATH, metavar="FILE", help="Instead of standard output.")
def export(db: str, output: Path | None) -> None:
    """Write every document with its mentions.

    Example: libner export --db index.sqlite --format jsonl --output index.jsonl
    """
    from libner.exports.output import output_file
    from libner.index.database import index_files, open_index
    from libner.index.exported import exported_documents

    if output and output.resolve() in index_files(db):
        raise LibnerError(f"{output} is the index itself: give --output another file.")
    with open_index(db) as connection, output_file(output) as file:
        file.writelines(map(json_line, exported_documents(connection)))


COMMANDS = [export]
