"""Commands that read a library's files."""

import sys
from pathlib import Path
from typing import Any

import click

from libner.batch.settings import ReadingSettings, RunSettings
from libner.exports.jsonl import json_line

from . import options
from .options import ExitCode, say


@click.command()
@options.paths_argument
@options.db_option
@options.model_option
@options.backend_option
@click.option(
    "--workers",
    type=click.IntRange(min=0),
    metavar="N",
    help="Ray workers; 0 tags in this process.  [default: one per core or GPU]",
)
@click.option("--refresh", is_flag=True, help="Also redo what another model or reader made.")
@click.option("--tag-all-languages", is_flag=True, help="Also tag what is not in English.")
@click.option("--allow-mass-removal", is_flag=True, help="Accept that most files are gone.")
@options.json_option
@options.reading_options
def annotate(paths: tuple[Path, ...], db: str, as_json: bool, **settings: Any) -> None:
    """Tag the new and changed files under PATHS, and index them.

    Example: libner annotate ./collection --db index.sqlite
    """
    from libner.batch.annotate import annotate

    report = annotate(paths, db, RunSettings(**settings))
    if as_json:
        sys.stdout.write(json_line(report.as_json()))
    else:
        say(report.summary())
    sys.exit(ExitCode.SOME_FILES_FAILED if report.counts["failed"] else 0)


@click.command()
@options.paths_argument
@options.reading_options
def extract(paths: tuple[Path, ...], reading: ReadingSettings) -> None:
    """Print the documents under PATHS as JSON Lines, untagged.

    Example: libner extract ./collection/letter.xml
    """
    from libner.batch.extract import extract
    from libner.batch.report import Report

    report = Report()
    sys.stdout.writelines(map(json_line, extract(paths, reading, report)))
    if skipped := report.skipped_line():
        say(skipped)
    sys.exit(ExitCode.SOME_FILES_FAILED if report.counts["failed"] else 0)


COMMANDS = [annotate, extract]
