"""Commands that read a library's files."""

import re
import sys
from pathlib import Path
from typing import Any

import click

from libner.batch.settings import ReadingSettings, RunSettings, Selection
from libner.exports.jsonl import json_line
from libner.printing import printable

from . import options
from .options import ExitCode, say

_SECONDS_IN = {"d": 86_400, "h": 3600, "m": 60, "s": 1}


def _seconds(_: click.Context, __: click.Parameter, typed: str | None) -> float | None:
    if typed is None:
        return None
    part = r"(\d+(?:\.\d+)?) ?([dhms])(?:ays?|ours?|in(?:ute)?s?|ec(?:ond)?s?)? ?"
    found = re.findall(part, typed.lower()) if re.fullmatch(f"({part})+", typed.lower()) else []
    if not (seconds := sum(float(number) * _SECONDS_IN[unit] for number, unit in found)):
        raise click.BadParameter("give a time with its unit, such as 6h, 90m or 1h30m.")
    return seconds


def _show_plan(paths: tuple[Path, ...], db: str, settings: RunSettings, as_json: bool) -> None:
    from libner.batch.annotate import planned_work
    from libner.batch.report import Report

    report = Report(settings.quiet)
    work = planned_work(paths, db, settings, report)
    if as_json:
        plan = list(work)
        sys.stdout.write(json_line(report.as_json() | {"plan": plan}))
    else:
        sys.stdout.writelines(f"{step['action']:8}{printable(step['path'])}\n" for step in work)
        report.note(f"Nothing was changed. A run would give: {report.files_line()}")


@click.command()
@options.paths_argument
@options.db_option
@options.model_option
@options.backend_option
@click.option(
    "--workers",
    type=click.IntRange(min=0),
    metavar="N",
    help="Ray workers on the CPUs; 0 tags in this process.  "
    "[default: one per core, and no Ray for a few pages]",
)
@click.option("--gpus", type=click.IntRange(min=0), metavar="N", help="Use at most N GPUs.")
@click.option("--ray-address", metavar="ADDRESS", help="Tag on this Ray cluster.")
@click.option("--readers", type=options.COUNT, metavar="N", help="Files to read at once.")
@click.option("--include", multiple=True, metavar="GLOB", help="Only files that match.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="No files or folders that match.")
@click.option("--restricted", is_flag=True, help="Keep the text under PATHS off the site.")
@click.option("--dry-run", is_flag=True, help="Show what would be done, and change nothing.")
@click.option(
    "--max-time", "max_seconds", callback=_seconds, metavar="TIME", help="Stop after, say, 6h."
)
@click.option("--refresh", is_flag=True, help="Also redo what another model or reader made.")
@click.option("--retry-failed", is_flag=True, help="Also try the files that failed before.")
@click.option(
    "--tag-all-languages/--tag-english-only",
    default=None,
    help="Leave other languages untagged under PATHS from now on, or undo that.",
)
@click.option("--authority-hints", is_flag=True, help="Let the authority files help the model.")
@click.option("--allow-mass-removal", is_flag=True, help="Accept that most files are gone.")
@click.option("--quiet", "-q", is_flag=True, help="Print nothing but failures.")
@options.json_option
@options.reading_options
def annotate(paths: tuple[Path, ...], db: str, as_json: bool, dry_run: bool, **given: Any) -> None:
    """Tag the new and changed files under PATHS, and index them.

    Example: libner annotate ./collection --db index.sqlite
    """
    from libner.batch.annotate import annotate

    selection = Selection(given.pop("include"), given.pop("exclude"))
    settings = RunSettings(selection=selection, **given)
    if dry_run:
        _show_plan(paths, db, settings, as_json)
        return
    report = annotate(paths, db, settings)
    if as_json:
        sys.stdout.write(json_line(report.as_json()))
    else:
        report.note(report.summary())
    sys.exit(ExitCode.SOME_FILES_FAILED if report.counts["failed"] else 0)


@click.command()
@options.paths_argument
@options.reading_options
def extract(paths: tuple[Path, ...], reading: ReadingSettings) -> None:
    """Print the documents under PATHS as JSON Lines, untagged.

    Example: libner extract ./collection/letter.xml
    """
    from libner.batch.reading.extract import extract
    from libner.batch.report import Report

    report = Report()
    sys.stdout.writelines(map(json_line, extract(paths, reading, report)))
    if skipped := report.skipped_line():
        say(skipped)
    sys.exit(ExitCode.SOME_FILES_FAILED if report.counts["failed"] else 0)


COMMANDS = [annotate, extract]
