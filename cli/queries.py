"""Commands that read an index: list it, search it, export it or serve it."""

import json
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from libner.exports.formats import EXPORT_FORMATS, LABELLING_FORMATS, ExportSettings
from libner.exports.listings import format_entity, format_facets, format_hits
from libner.printing import format_rows

from . import options
from .options import deliver, format_option, offset_option, output_option, search_options

if TYPE_CHECKING:
    from libner.index.search import SearchQuery

_SCREENFUL = 20
_SORTS = ("relevance", "oldest", "newest", "title")


@click.command()
@options.db_option
@click.option(
    "--type", "kind", metavar="TYPE", help="Only PER, LOC, ORG, MISC or a type of your own."
)
@click.option("--prefix", metavar="TEXT", help="Only names with a word that begins so.")
@click.option("--document", metavar="ID|PATH", help="Only those in this document or file.")
@click.option(
    "--collection", "within", metavar="NAME", multiple=True, help="Only those in this collection."
)
@click.option(
    "--sort",
    type=click.Choice(["mentions", "documents", "about"]),
    default="mentions",
    help="`about` ranks what the documents are about, without speakers and creators.",
)
@click.option("--links", is_flag=True, help="Add each one's authority URI, position and id.")
@click.option("--limit", type=options.COUNT, metavar="N", help="Only the first N.")
@offset_option
@format_option
@output_option
def entities(
    db: str,
    kind: str | None,
    prefix: str | None,
    document: str | None,
    within: tuple[str, ...],
    sort: str,
    links: bool,
    limit: int | None,
    offset: int,
    form: str,
    output: Path | None,
) -> None:
    """List the names in an index, most mentioned first.

    Example: libner entities --db index.sqlite --type PER --limit 20
    """
    from libner.index.database import open_index
    from libner.index.lookup import ENTITY_COLUMNS, LINK_COLUMNS, top_entities

    with open_index(db) as connection:
        found = top_entities(connection, kind, limit, prefix, document, offset, sort, within, links)
    deliver(format_rows(found, ENTITY_COLUMNS + LINK_COLUMNS * links, form), form, output, db)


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


@click.command()
@options.db_option
@click.option(
    "--format",
    type=click.Choice(EXPORT_FORMATS),
    help="csv has a row for each mention, and documents is CSV with a row for each document.  "
    "[default: jsonl, or csv, conll or geojson if --output ends so]",
)
@click.option(
    "--output", type=options.PATH, help="A file, or for alto a folder; instead of standard output."
)
@click.option("--public", is_flag=True, help="Leave out the text of restricted collections.")
@click.option("--manifest", metavar="PATTERN", help="annotations: the path of a IIIF manifest.")
@click.option("--canvas", metavar="PATTERN", help="annotations: the URI of a page's canvas.")
@click.option(
    "--max-subjects", type=options.COUNT, metavar="N", help="marcxml: the N chief subjects."
)
@click.option("--upgrade-alto", is_flag=True, help="alto: declare ALTO 1 and 2.0 files as 2.1.")
@search_options
def export(
    db: str,
    format: str | None,
    output: Path | None,
    public: bool,
    query: "SearchQuery",
    **chosen: Any,
) -> None:
    """Write every document, or those that a search finds, with their names.

    Example: libner export --db index.sqlite --format csv --entity LOC:Paris --output paris.csv
    """
    from libner.exports.output import export_index

    settings = ExportSettings(
        **chosen, note=options.say, fail=lambda message: options.say(f"failed: {message}")
    )
    if not format:
        ending = output.suffix[1:].lower() if output else ""
        format = ending if ending in ("csv", "conll", "geojson") else "jsonl"
    if export_index(db, format, output, replace(query, public=public), settings):
        sys.exit(options.ExitCode.SOME_FILES_FAILED)


@click.command("to-label")
@options.db_option
@click.option("--count", type=options.COUNT, default=300, metavar="N", help="How many sentences.")
@click.option(
    "--type",
    "types",
    metavar="TYPE",
    multiple=True,
    help="Label only this type.",
)
@click.option("--doubtful", is_flag=True, help="Those that the model is least sure of.")
@click.option("--checked", is_flag=True, help="All those that were checked on the site.")
@click.option(
    "--collection", "collections", metavar="NAME", multiple=True, help="From this collection."
)
@click.option(
    "--format",
    type=click.Choice(LABELLING_FORMATS),
    help="[default: label-studio, or doccano or conll if --output ends in .jsonl or .conll]",
)
@click.option("--output", type=options.PATH, help="A file, instead of standard output.")
@click.option(
    "--skip",
    metavar="LABELLED_FILE",
    multiple=True,
    help="Leave out the sentences of this training file, or those checked in this index.",
)
@click.option("--public", is_flag=True, help="Leave out restricted collections.")
def to_label(
    db: str,
    count: int,
    types: tuple[str, ...],
    doubtful: bool,
    checked: bool,
    collections: tuple[str, ...],
    format: str | None,
    output: Path | None,
    skip: tuple[str, ...],
    public: bool,
) -> None:
    """Write a random sample of sentences, labelled for you to correct.

    Example: libner to-label --db index.sqlite --type LOC --output tasks.json
    """
    from libner.exports.checked import Indexes, write_checked
    from libner.exports.labelling import write_tasks
    from libner.index.search import SearchQuery
    from libner.training.corpora import read_corpus

    if not format:
        ending = output.suffix.lower() if output else ""
        format = {".jsonl": "doccano", ".conll": "conll"}.get(ending, "label-studio")
    if checked:
        if doubtful or types or skip:
            raise click.UsageError("--checked cannot go with --doubtful, --type or --skip.")
        write_checked(db, format, output, collections, public)
        return
    indexes = Indexes()
    write_tasks(
        db,
        format,
        output,
        SearchQuery(collections=collections, public=public),
        count=count,
        doubtful=doubtful,
        types=types,
        skip=list(map(indexes.path_for, skip)),
        read_labelled=lambda path: (
            one.sentences for one in read_corpus(path, indexes.read).documents
        ),
        note=options.say,
    )


@click.command()
@options.db_option
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="0 takes a free one."
)
@click.option("--public-url", metavar="URL", help="The site's address behind a reverse proxy.")
@click.option("--title", default="libner", help="The name at the top of every page.")
@click.option(
    "--edit",
    is_flag=True,
    help="Allow corrections. Beyond loopback, set a secret in LIBNER_EDIT_SECRET.",
)
@click.option(
    "--image-host",
    "image_hosts",
    multiple=True,
    metavar="HOST",
    help="Show page images that are on this host, or on *.DOMAIN. May be repeated.",
)
def serve(
    db: str,
    host: str,
    port: int,
    public_url: str | None,
    title: str,
    edit: bool,
    image_hosts: tuple[str, ...],
) -> None:
    """Search and read an index in a browser, or through a JSON API.

    Example: libner serve --db index.sqlite
    """
    from libner.web import server
    from libner.web.site import SECRET_VARIABLE, Site

    site = Site(db, host, public_url, title, edit, os.environ.get(SECRET_VARIABLE), image_hosts)
    server.serve(site, port, options.say)


COMMANDS = [entities, entity, search, export, to_label, serve]
