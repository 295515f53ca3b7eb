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


def _types(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str | None]:
    parts = (one.partition("=") for one in given)
    types = {kind.strip().upper(): own.strip() or None for kind, _, own in parts}
    if not types.keys() <= {"PER", "ORG", "LOC", "MISC"}:
        raise click.BadParameter("give PER, ORG, LOC or MISC, and then perhaps = and an id")
    return types


@authority.command()
@click.argument("url")
@options.db_option
@click.option(
    "--type",
    "types",
    multiple=True,
    default=("PER", "ORG", "LOC"),
    callback=_types,
    metavar="TYPE[=ID]",
    help="Ask only names of this type, and as the service's type ID; repeat for several.",
)
@click.option("--limit", type=options.COUNT, metavar="N", help="Ask at most N new names.")
@click.option(
    "--rate", type=click.FloatRange(min=0.001), default=1.0, metavar="N", help="Requests a second."
)
@click.option("--contact", metavar="ADDRESS", help="Your e-mail address, for the service's owner.")
def reconcile(
    url: str,
    db: str,
    types: dict[str, str | None],
    limit: int | None,
    rate: float,
    contact: str | None,
) -> None:
    """Ask the Reconciliation API service at URL about the names that have no link.

    Names that only restricted documents have are not sent. Answers are kept in the index, so the
    same command goes on where it stopped.

    Example: libner authority reconcile https://example.org/reconcile --db index.sqlite --type PER
    """
    from libner import reconciling
    from libner.fetching import Manners

    manners = Manners(rate=rate, contact=contact, megabytes=20)
    done = reconciling.reconcile(db, url, types, limit, manners, _say)
    _say(
        f"New names answered: {done.asked:,}; {done.matched:,} matched, {done.doubtful:,} in doubt."
    )
    _say_outcome("Loaded", done.records, done.documents)
    if done.stopped_by:
        _say(f"libner: {done.stopped_by} The same command goes on from the finished work.")
    elif done.unanswered:
        _say(f"Names without an answer: {done.unanswered:,}. The same command asks them again.")
    if done.stopped_by or done.unanswered:
        codes = options.ExitCode
        sys.exit(codes.SOME_FILES_FAILED if done.asked else codes.COULD_NOT_RUN)


COMMANDS: list[click.Command] = [authority]
