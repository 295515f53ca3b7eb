"""Commands for the library's authority files."""

import sys
from pathlib import Path

import click

from libner.printing import format_rows, printable

from . import options


def _say(message: str) -> None:
    options.say(printable(message))


def _say_outcome(verb: str, records: int, documents: int) -> None:
    _say(
        f"{verb} {records:,} record{'s' * (records != 1)}; "
        f"{documents:,} document{'s' * (documents != 1)} changed."
    )


@click.group()
def authority() -> None:
    """Link names to the records of authority files."""


@authority.command()
@click.argument("files", nargs=-1, required=True, type=options.PATH)
@options.db_option
def add(files: tuple[Path, ...], db: str) -> None:
    """Load authority files, or folders of them, and link the names in the index.

    It reads CSV, MARC authority records, LC's JSON-LD, Wikidata and GeoNames dumps, EAC-CPF and
    TEI lists, plain or compressed. Adding a file again replaces its records.

    Example: libner authority add examples/authority.csv --db index.sqlite
    """
    from libner.index.authorities_loading import add_files

    change = add_files(db, files, _say)
    _say_outcome("Loaded", change.records, change.documents)
    if not change.loaded:
        sys.exit(options.ExitCode.COULD_NOT_RUN)
    if change.faulty:
        sys.exit(options.ExitCode.SOME_FILES_FAILED)


@authority.command("list")
@options.db_option
@options.format_option
def list_(db: str, form: str) -> None:
    """List the files and services whose records the index has.

    Example: libner authority list --db index.sqlite
    """
    from libner.index.authorities_loading import list_sources
    from libner.index.database import open_index

    with open_index(db) as index:
        rows = list_sources(index)
    sys.stdout.write(format_rows(rows, ("source", "kind", "records", "added"), form))


@authority.command()
@click.argument("sources", nargs=-1, required=True)
@options.db_option
def remove(sources: tuple[str, ...], db: str) -> None:
    """Take out the records of these files or services, and the links made to them.

    Example: libner authority remove authority.csv --db index.sqlite
    """
    from libner.index.authorities_loading import remove_sources

    change = remove_sources(db, sources)
    _say_outcome("Removed", change.records, change.documents)


COMMANDS: list[click.Command] = [authority]
