"""Commands that correct names."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

import click

from libner.printing import format_rows, printable

from . import options
from .options import deliver, format_option, output_option

_MOST_SHOWN = 20
_MOST_IN_A_RANGE = 10_000_000


def _call(db: str, function: str, *arguments: Any) -> Any:
    from libner.index.corrections import curation
    from libner.index.database import open_index

    with open_index(db) as connection:
        return getattr(curation, function)(connection, *arguments)


@contextmanager
def _changing(db: str, function: str, *arguments: Any) -> Iterator[Any]:
    """The caller reports what the function gives, and what that did to the counts follows."""
    from libner.index.corrections import curation
    from libner.index.database import open_index

    with open_index(db) as connection, curation.measuring(connection) as effects_so_far:
        done, effects = getattr(curation, function)(connection, *arguments), effects_so_far()
    yield done
    shown = effects[:_MOST_SHOWN] + [one for one in effects[_MOST_SHOWN:] if one.lost_uri]
    for one in shown:
        options.say(printable(f"{one.type}:{one.name} {one.told()}"))
    if len(effects) > len(shown):
        options.say(f"Names that changed besides: {len(effects) - len(shown):,}.")
    if done and not effects:
        options.say("0 mentions changed.")


def _correct(db: str, function: str, *arguments: Any) -> None:
    with _changing(db, function, *arguments) as made:
        _report(made)


def _described(correction: dict[str, Any]) -> str:
    from libner.index.corrections.curation import describe

    return printable(describe(correction))


def _report(corrections: list[dict[str, Any]], verb: str = "Made") -> None:
    if not corrections:
        options.say("Nothing to do: that holds already, so no correction was made.")
    elif len(corrections) > _MOST_SHOWN:
        first, last = corrections[0]["id"], corrections[-1]["id"]
        options.say(f"{verb} {len(corrections):,} corrections, from {first} to {last}.")
    else:
        for one in corrections:
            options.say(f"{verb} correction {one['id']}: {_described(one)}")


def _report_both(corrections: list[dict[str, Any]], verb: str, mark: str) -> None:
    """Those with the mark went the other way."""
    for said, is_marked in ((verb, False), (mark.capitalize(), True)):
        if some := [one for one in corrections if (mark in one) == is_marked]:
            _report(some, said)


def _warn(heading: str, corrections: list[dict[str, Any]]) -> None:
    if corrections:
        options.say(f"{heading}: {len(corrections):,}.")
        for one in corrections[:_MOST_SHOWN]:
            options.say(f"  {one['id']}: {_described(one)}")
        if corrections[_MOST_SHOWN:]:
            options.say(f"  and {len(corrections) - _MOST_SHOWN:,} more")


_collection_option = click.option(
    "--collection", metavar="NAME", help="Only the mentions in this collection."
)
_yes_option = click.option("--yes", is_flag=True, help="Do not ask before two names become one.")


def _within_options(command: Callable[..., None]) -> Callable[..., None]:
    """They reach the command as one argument, `within`."""

    @_collection_option
    @click.option(
        "--document", "documents", metavar="ID|PATH", multiple=True, help="Only those in this one."
    )
    @click.option(
        "--start", type=click.IntRange(min=0), metavar="N", help="Only the one that starts here."
    )
    @click.option("--spelling", metavar="TEXT", help="Only those that are spelt so.")
    @wraps(command)
    def confined(**given: Any) -> None:
        from libner.index.corrections.curation import Within

        command(within=Within(*map(given.pop, Within._fields)), **given)

    return confined


def _after_warning(db: str, function: str, arguments: tuple[Any, ...], yes: bool) -> None:
    """A script is told of a merge, and a person is asked."""
    from libner.index.corrections.curation import WouldMergeError

    try:
        _correct(db, function, *arguments, False)
    except WouldMergeError as warning:
        options.say(printable(str(warning)))
        if not yes and sys.stdin.isatty() and sys.stderr.isatty():
            click.confirm("Merge them?", abort=True, err=True)
        _correct(db, function, *arguments)


@click.group()
def curate() -> None:
    """Correct names, at once and for every later run.

    A NAME is any spelling of it, but not a short form that has joined a full name. Put its type in
    front if it has several: PER:Washington.

    Example: libner curate merge "M. Seacole" "Mary Seacole" --db index.sqlite
    """


@curate.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@click.argument("into")
@_collection_option
@options.db_option
def merge(names: tuple[str, ...], into: str, collection: str | None, db: str) -> None:
    """Make each NAME a spelling of the last one, INTO.

    Example: libner curate merge "M. Seacole" "Mary Seacole" --db index.sqlite
    """
    _correct(db, "merge", names, into, collection)


@curate.command()
@click.argument("name")
@click.argument("new_name")
@_collection_option
@_yes_option
@options.db_option
def rename(name: str, new_name: str, collection: str | None, yes: bool, db: str) -> None:
    """Show NAME as NEW_NAME.

    Example: libner curate rename "Mary Seacole" "Seacole, Mary, 1805-1881" --db index.sqlite
    """
    _after_warning(db, "rename", (name, new_name, collection), yes)


@curate.command()
@click.argument("name")
@click.argument("new_type", metavar="TYPE")
@_collection_option
@_yes_option
@options.db_option
def retype(name: str, new_type: str, collection: str | None, yes: bool, db: str) -> None:
    """Give NAME another type, such as PER, LOC, ORG or MISC.

    Example: libner curate retype ORG:Scutari LOC --db index.sqlite
    """
    _after_warning(db, "retype", (name, new_type, collection), yes)


@curate.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@_collection_option
@options.db_option
def block(names: tuple[str, ...], collection: str | None, db: str) -> None:
    """Take a false name out of every document.

    Example: libner curate block PER:Ibid --db index.sqlite
    """
    _correct(db, "block", names, collection)


@curate.command()
@click.argument("document")
@click.argument("start", type=click.IntRange(min=0))
@options.db_option
def reject(document: str, start: int, db: str) -> None:
    """Take out one mention, by its document's id or path and the start that `libner entity` lists.

    Example: libner curate reject 5d41402abc4b2a76b9719d91 120 --db index.sqlite
    """
    _correct(db, "reject", document, start)


@curate.command()
@click.argument("name")
@click.argument("uri")
@_within_options
@options.db_option
def authority(name: str, uri: str, within: Any, db: str) -> None:
    """Link NAME to its record in VIAF, LCNAF, Wikidata, GeoNames or another authority file.

    Example: libner curate authority London https://www.wikidata.org/entity/Q84 --db index.sqlite
    """
    _correct(db, "set_authority", name, uri, within)


curate.add_command(authority, "link")


@curate.command()
@click.argument("name")
@_within_options
@options.db_option
def unlink(name: str, within: Any, db: str) -> None:
    """Take away the record and position of NAME.

    Example: libner curate unlink LOC:Scutari --db index.sqlite
    """
    _correct(db, "unlink", name, within)


@curate.command()
@click.argument("name")
@click.argument("new_name", required=False)
@_within_options
@_yes_option
@options.db_option
def split(name: str, new_name: str | None, within: Any, yes: bool, db: str) -> None:
    """Make some mentions of NAME someone else, who may be given a NEW_NAME.

    Example: libner curate split "John Snow" --document york.txt --db index.sqlite
    """
    _after_warning(db, "split", (name, new_name, within), yes)


@curate.command()
@click.argument("name")
@click.argument("into")
@_within_options
@options.db_option
def move(name: str, into: str, within: Any, db: str) -> None:
    """Count one mention of NAME, or a document's, under INTO.

    Example: libner curate move Darwin "Erasmus Darwin" --document zoonomia.txt --db index.sqlite
    """
    _correct(db, "move", name, into, within)


@curate.command()
@click.argument("name")
@click.argument("other", metavar="OTHER|URI")
@options.db_option
def dismiss(name: str, other: str, db: str) -> None:
    """Turn a suggestion down for good: NAME is not OTHER, or not the record at URI.

    Example: libner curate dismiss Darwin "Charles Darwin" --db index.sqlite
    """
    _correct(db, "dismiss", name, other)


@curate.command()
@click.argument("names", nargs=-1, metavar="[TYPE:NAME]...")
@click.option("--file", type=options.PATH, help="A name on each line, or a CSV file.")
@click.option("--type", "kind", metavar="TYPE", help="The type of the names that state none.")
@options.db_option
def add(names: tuple[str, ...], file: Path | None, kind: str | None, db: str) -> None:
    """Put names on the library's own list, so that they are found wherever they stand.

    Example: libner curate add --file local-people.txt --type PER --db index.sqlite
    """
    if bool(names) == bool(file):
        raise click.UsageError("Give either names or --file.")
    _correct(db, "add_name_list" if file else "add_names", file or names, kind)


@curate.command()
@click.argument("name", required=False)
@click.option("--type", "kind", metavar="TYPE", help="Only names of this type.")
@click.option("--limit", type=options.COUNT, default=50, metavar="N", help="At most this many.")
@click.option("--links/--merges", default=None, help="Only doubtful links, or only merges.")
@format_option
@output_option
@options.db_option
def suggest(
    name: str | None,
    kind: str | None,
    limit: int,
    links: bool | None,
    form: str,
    output: Path | None,
    db: str,
) -> None:
    """List names that are probably the same, and doubtful links. `curate import` takes the CSV.

    Example: libner curate suggest --type PER --db index.sqlite
    """
    from libner.index.corrections.curation import SUGGESTION_COLUMNS

    found, columns = _call(db, "suggestions", kind, limit, name, links), SUGGESTION_COLUMNS
    if form == "table":
        found = [one | candidate for one in found for candidate in one.get("candidates", [{}])]
        columns = tuple(c for c in columns[:-1] if not found or any(one[c] for one in found))
    columns = (*columns, "candidates") if form == "json" else columns
    rows = [{"candidates": []} | one for one in found]
    deliver(format_rows(rows, columns, form), form, output, db)


@curate.command("list")
@click.argument("name", required=False)
@click.option("--limit", type=options.COUNT, metavar="N", help="Only the N newest.")
@format_option
@output_option
@options.db_option
def list_(name: str | None, limit: int | None, form: str, output: Path | None, db: str) -> None:
    """List the corrections, or those that bear on NAME, oldest first.

    Example: libner curate list --db index.sqlite
    """
    from libner.index.corrections.curation import COLUMNS, describe

    found = _call(db, "list_corrections", name, limit)
    if form == "table":
        found = [
            {"id": one["id"], "made": one["made"][:10], "correction": describe(one)}
            for one in found
        ]
    columns = ("id", "made", "correction") if form == "table" else COLUMNS
    deliver(format_rows(found, columns, form), form, output, db)


def _ids(typed: str) -> range:
    if match := re.fullmatch(r"(\d{1,12})(?:-(\d{1,12}))?", typed):
        ids = range(int(match[1]), int(match[2] or match[1]) + 1)
        if 0 < len(ids) <= _MOST_IN_A_RANGE:
            return ids
    raise click.UsageError(f"{typed!r} is not an id from `libner curate list`, nor a range: 4-9.")


@curate.command()
@click.argument("ids", nargs=-1, metavar="[ID|FIRST-LAST]...")
@options.db_option
def undo(ids: tuple[str, ...], db: str) -> None:
    """Undo these corrections, or else the last command that changed any.

    Example: libner curate undo 3 --db index.sqlite
    """
    with _changing(db, "undo", [number for typed in ids for number in _ids(typed)]) as done:
        _report_both(done, "Undid", "restored")


@curate.command()
@click.argument("ids", nargs=-1, metavar="[ID|FIRST-LAST]...")
@options.db_option
def redo(ids: tuple[str, ...], db: str) -> None:
    """Bring these undone corrections back, or else take back the last undo.

    Example: libner curate redo --db index.sqlite
    """
    with _changing(db, "redo", [number for typed in ids for number in _ids(typed)]) as done:
        _report_both(done, "Redid", "removed")


@curate.command()
@output_option
@options.db_option
def export(output: Path | None, db: str) -> None:
    """Write all corrections as CSV, to keep or to edit in Excel or OpenRefine.

    Example: libner curate export --output corrections.csv --db index.sqlite
    """
    deliver(_call(db, "export_csv"), "csv", output, db)


@curate.command("import")
@click.argument("file", type=options.PATH)
@click.option("--replace", is_flag=True, help="Also undo the corrections that FILE lacks.")
@options.db_option
def import_(file: Path, replace: bool, db: str) -> None:
    """Apply the new and edited rows of a CSV file: all of them or, if one is bad, none.

    Example: libner curate import corrections.csv --db index.sqlite
    """
    with _changing(db, "import_csv", file, replace) as done:
        for old, new in done.changed:
            change = f"{_described(old)}\n  to: {_described(new)}"
            options.say(f"Changed correction {old['id']}: {change}")
        for old in done.undone:
            options.say(f"Undid correction {old['id']}: {_described(old)}")
        options.say(
            f"Corrections: {len(done.added):,} added, {len(done.changed):,} changed, "
            f"{len(done.undone):,} undone, {done.unchanged:,} unchanged."
        )
    _warn("Kept for later files, since nothing in the index matches yet", done.unmatched)
    _warn("Merged into a name that no document has, so check its spelling", done.new_targets)
    if done.changed or done.undone:
        options.say("`libner curate undo` takes back the whole import.")


COMMANDS = [curate]
