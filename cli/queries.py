"""Commands that read an index."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from libner.exports.listings import format_entity, format_facets, format_hits
from libner.exports.tables import TABLE_FORMATS, format_rows

from . import options
from .search_options import search_options

if TYPE_CHECKING:
    from libner.index.search import SearchQuery

_SCREENFUL = 20
_SORTS = ("relevance", "oldest", "newest", "title")

format_option = click.option("--format", "form", type=click.Choice(TABLE_FORMATS), default="table")
offset_option = click.option(
    "--offset", type=click.IntRange(min=0), default=0, metavar="N", help="Skip the first N."
)
output_option = click.option(
    "--output",
    type=options.PATH,
    metavar="FILE",
    help="Instead of standard output; CSV is then marked as UTF-8 for Excel.",
)


def deliver(listing: str, form: str, output: Path | None, db: str) -> None:
    """To standard output, or to a file that is neither the index nor in a collection."""
    if output is None or str(output) == "-":
        sys.stdout.write(listing)
        return
    from libner.exports.sources import OutputGuard
    from libner.index.database import index_files, open_index

    output = output.expanduser()
    with open_index(db) as connection:
        OutputGuard(connection, index_files(db)).check(output)
    output.write_text(listing, encoding="utf-8-sig" if form == "csv" else "utf-8")


@click.command()
@options.db_option
@click.option(
    "--type", "kind", metavar="TYPE", help="Only PER, LOC, ORG, MISC or a type of your own."
)
@click.option("--prefix", metavar="TEXT", help="Only names with a word that begins so.")
@click.option("--document", metavar="ID|PATH", help="Only those in this document or file.")
@click.option("--limit", type=options.COUNT, metavar="N", help="Only the N most mentioned.")
@offset_option
@format_option
@output_option
def entities(
    db: str,
    kind: str | None,
    prefix: str | None,
    document: str | None,
    limit: int | None,
    offset: int,
    form: str,
    output: Path | None,
) -> None:
    """List the names in an index, most mentioned first.

    Example: libner entities --db index.sqlite --type PER --limit 20
    """
    from libner.index.database import open_index
    from libner.index.queries import ENTITY_COLUMNS, top_entities

    with open_index(db) as connection:
        found = top_entities(connection, kind, limit, prefix, document, offset)
    deliver(format_rows(found, ENTITY_COLUMNS, form), form, output, db)


@click.command()
@options.db_option
@search_options
@click.option("--sort", type=click.Choice(_SORTS), default="relevance")
@click.option("--facets", is_flag=True, help="List the result's names, years and so on instead.")
@click.option(
    "--limit",
    type=options.COUNT,
    metavar="N",
    help=f"At most N.  [default: {_SCREENFUL}, but all hits in JSON and CSV]",
)
@offset_option
@format_option
@output_option
def search(
    db: str,
    query: "SearchQuery",
    sort: str,
    facets: bool,
    limit: int | None,
    offset: int,
    form: str,
    output: Path | None,
) -> None:
    """Find documents by their words, "phrases", names and catalogue data.

    Example: libner search treaty --db index.sqlite --entity LOC:Paris --from 1860 --to 1869
    """
    from libner.index import search as index
    from libner.index.database import open_index
    from libner.index.lookup import why_unknown

    limit = limit or (_SCREENFUL if facets or form == "table" else None)
    hits, facet_size = (0, limit or 0) if facets else (limit, 0)
    with open_index(db) as connection:
        found = index.search(connection, query, offset, hits, sort, facet_size)
        notes = [why_unknown(connection, name) for name in found.unknown]
    listing = format_facets(found.facets, form) if facets else format_hits(found.hits, form)
    deliver(listing, form, output, db)
    for note in notes:
        options.say(note)
    if form == "table":
        shown = offset + len(found.hits)
        more = f" For more, add --offset {shown}." if found.hits and shown < found.total else ""
        options.say(f"{found.total:,} document{'s' * (found.total != 1)} found.{more}")


@click.command()
@click.argument("name", metavar="TYPE:NAME", nargs=-1, required=True)
@options.db_option
@click.option("--limit", type=options.COUNT, default=10, metavar="N", help="Quote N mentions.")
@offset_option
@click.option("--format", "form", type=click.Choice(["table", "json"]), default="table")
def entity(name: tuple[str, ...], db: str, limit: int, offset: int, form: str) -> None:
    """Show one name: its spellings, years, mentions in context and the names found with it.

    Example: libner entity "PER:Charles Darwin" --db index.sqlite
    """
    from libner.index.database import open_index
    from libner.index.search import entity_details

    with open_index(db) as connection:
        found = entity_details(connection, " ".join(name), offset, limit)
    if form == "json":
        click.echo(json.dumps(found, ensure_ascii=False, indent=2))
    else:
        sys.stdout.write(format_entity(found))


COMMANDS = [entities, entity, search]
