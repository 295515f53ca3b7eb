"""Commands that look after an index."""

import shlex
from pathlib import Path
from typing import Any

import click

from libner.exports.jsonl import json_line
from libner.printing import TABLE_FORMATS, format_rows

from . import options

_COLLECTION_COLUMNS = ("name", "indexed", "no_text", "skipped", "failed", "documents", "words")
_RUN_COUNTS = ("added", "updated", "removed", "failed", "left", "words", "seconds")
_MOST_FILES_SHOWN = 50


def _files(heading: str, files: list[dict[str, Any]]) -> str:
    lines = [f"{heading}: {len(files):,}"]
    for file in files[:_MOST_FILES_SHOWN]:
        path = f"{file['collection']}/{file['path']}"
        lines.append(f"  {path if path.isprintable() else repr(path)}: {file['reason']}")
    if len(files) > _MOST_FILES_SHOWN:
        lines.append("  (--json lists them all)")
    return "\n".join(lines) + "\n"


def _restriction(held: dict[str, Any]) -> str:
    some = held["restricted_documents"]
    return "yes" if held["restricted"] else f"{some:,} of {held['documents']:,}" * bool(some)


def _status_text(found: dict[str, Any], model: str | None) -> str:
    held = [{**row, "restricted": _restriction(row)} for row in found["collections"]]
    runs = [
        {**run, "message": run["message"] or ""}
        | {name: (run["report"] or {}).get(name, 0) for name in _RUN_COUNTS}
        for run in found["runs"]
    ]
    old, model = found["out_of_date"], model or (runs[0]["model"] if runs else None)
    remedy = shlex.join(["annotate", *(["--model", model] if model else []), "--refresh"])
    sections = [
        format_rows(held, (*_COLLECTION_COLUMNS, "restricted", "root"), "table"),
        format_rows(runs, ("started", "state", *_RUN_COUNTS, "message"), "table"),
        f"Documents out of date: {old:,}{f' (`{remedy}` redoes them)' if old else ''}\n",
        _files("Failed files", found["failures"]),
        _files("Files that need OCR", found["needs_ocr"]),
    ]
    if unsure := found["low_confidence"]:
        sections.append(_files("Files with pages of low confidence", unsure))
    for row in held:
        if number := row["held_documents"]:
            command = shlex.join(["collection", row["name"], "--open-held"])
            sections.insert(2, f"Documents held back: {number:,} (`{command}` publishes them)\n")
    if untagged := found["other_languages"]:
        sections.insert(2, f"Documents with another language left untagged: {untagged:,}\n")
    if leaking := found["may_show_private_text"]:
        sections.insert(2, f"Documents that await a privacy fix: {leaking:,} (run `annotate`)\n")
    return "\n".join(sections)


@click.command()
@options.db_option
@click.option("--model", metavar="NAME|DIR", help="Judge by this.  [default: the last run's]")
@click.option("--skipped", is_flag=True, help="List every skipped file and its kind, as CSV.")
@click.option(
    "--format", "form", type=click.Choice(TABLE_FORMATS), help="csv lists the skipped files."
)
@options.json_option
@options.output_option
def status(
    db: str, model: str | None, skipped: bool, form: str | None, as_json: bool, output: Path | None
) -> None:
    """Show holdings, recent runs, failures and files that need OCR.

    Example: libner status --db index.sqlite
    """
    from libner.index.status import SKIPPED_COLUMNS, index_status, skipped_files

    form = "json" if as_json else form or ("csv" if skipped else "table")
    if skipped or form == "csv":
        listing = format_rows(skipped_files(db), SKIPPED_COLUMNS, form)
    else:
        found = index_status(db, model)
        listing = json_line(found) if form == "json" else _status_text(found, model)
    options.deliver(listing, form, output, db)


@click.command()
@click.argument("name")
@options.db_option
@click.option("--moved-to", type=options.PATH, metavar="DIR", help="Its folder is now this one.")
@click.option("--restricted/--unrestricted", default=None, help="Keep its text off the site.")
@click.option("--open-held", is_flag=True, help="Publish the mail and so on that an upgrade held.")
@click.option("--remove", is_flag=True, help="Take it out of the index; its files stay on disk.")
def collection(
    name: str,
    db: str,
    moved_to: Path | None,
    restricted: bool | None,
    open_held: bool,
    remove: bool,
) -> None:
    """Change the collection NAME, as `libner status` lists it.

    Example: libner collection letters --db index.sqlite --moved-to /mnt/new/letters
    """
    from libner.batch.collections import (
        drop_collection,
        move_collection,
        open_held_documents,
        restrict_collection,
    )

    if remove == (moved_to is not None or restricted is not None or open_held):
        raise click.UsageError(
            "Give --moved-to, --restricted, --unrestricted or --open-held, or else --remove."
        )
    if remove:
        drop_collection(db, name)
        options.say(f"Removed the collection '{name}'.")
    for one in move_collection(db, name, moved_to) if moved_to else ():
        options.say(f"Changed the collection '{one}'.")
    if restricted is not None:
        restrict_collection(db, name, restricted, options.say)
    if open_held:
        open_held_documents(db, name, options.say)


@click.command()
@click.argument("source")
@click.argument("target")
def copy(source: str, target: str) -> None:
    """Copy the index SOURCE to TARGET, a new SQLite file or an empty Postgres database.

    Example: libner copy index.sqlite postgresql://localhost/libner
    """
    from libner.index.copy import copy_index

    options.say(f"Copied {copy_index(source, target):,} documents.")


COMMANDS = [status, collection, copy]
