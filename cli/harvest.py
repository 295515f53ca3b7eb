"""Commands that mirror a repository."""

import json
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from libner.fetching import Manners
from libner.harvest.settings import S3_RATE, WEB_RATE, Settings

from . import options
from .options import ExitCode

Command = Callable[..., None]


def _mirroring(unit: str, rate: float) -> Callable[[Command], Command]:
    """Add what all harvests take, and hand it to the command as `settings` and `report`."""

    def decorate(command: Command) -> Command:
        @click.argument("address")
        @click.argument("folder", type=options.PATH)
        @click.option(
            "--rate",
            type=click.FloatRange(min=0.001),
            default=rate,
            metavar="N",
            help="Most requests a second.",
        )
        @click.option(
            "--max-size",
            "megabytes",
            type=options.COUNT,
            default=Manners.megabytes,
            metavar="MB",
            help="Largest download.",
        )
        @click.option(
            "--retries",
            type=click.IntRange(0, 10),
            default=Manners.retries,
            metavar="N",
            help="Further attempts at a request that fails.",
        )
        @click.option("--contact", metavar="E-MAIL", help="Tell the server whom to write to.")
        @click.option("--full", is_flag=True, help="Ask again for what seems unchanged.")
        @click.option("--allow-mass-removal", is_flag=True, help="Accept that most items are gone.")
        @click.option("--quiet", "-q", is_flag=True, help="Print nothing but failures.")
        @options.json_option
        @wraps(command)
        def run(
            full: bool, allow_mass_removal: bool, quiet: bool, as_json: bool, **given: Any
        ) -> None:
            from libner.harvest.report import Report

            names = ("rate", "megabytes", "retries", "contact", "allowed_hosts")
            manners = Manners(**{name: given.pop(name) for name in names if name in given})
            with Report(unit, quiet) as report:
                command(
                    settings=Settings(manners, full, allow_mass_removal), report=report, **given
                )
            if as_json:
                print(json.dumps(report.as_json()))
            else:
                report.summarise()
            sys.exit(ExitCode.SOME_FILES_FAILED if report.counts["failed"] else 0)

        return run

    return decorate


_allow_host_option = click.option(
    "--allow-host",
    "allowed_hosts",
    multiple=True,
    metavar="HOST",
    help="Follow links to this host too; repeat for several, or give '*.example.org'.",
)


@click.group()
def harvest() -> None:
    """Keep a local mirror of a repository, for `annotate` to read.

    Example: libner harvest oai https://repository.example.org/oai ./mirror
    """


@harvest.command()
@click.option("--set", "sets", multiple=True, metavar="SET", help="Only this set; can be repeated.")
@click.option("--metadata-prefix", metavar="FORMAT", help="Such as mods.  [default: oai_dc]")
@click.option("--files", is_flag=True, help="Also fetch the full texts that records point to.")
@_allow_host_option
@_mirroring("records", WEB_RATE)
def oai(**given: Any) -> None:
    """Mirror the records of the OAI-PMH service at ADDRESS into FOLDER.

    Example: libner harvest oai https://repository.example.org/oai ./mirror --files
    """
    from libner.harvest.oai import harvest_oai

    harvest_oai(**given)


@harvest.command()
@click.option("--images", is_flag=True, help="Also fetch the images of pages that have no text.")
@_allow_host_option
@_mirroring("manifests", WEB_RATE)
def iiif(**given: Any) -> None:
    """Mirror the IIIF collection or manifest at ADDRESS into FOLDER.

    Example: libner harvest iiif https://iiif.example.org/collection.json ./mirror
    """
    from libner.harvest.iiif import harvest_iiif

    harvest_iiif(**given)


@harvest.command()
@click.option("--endpoint-url", metavar="URL", help="The server, if it is not Amazon's.")
@click.option("--instance-role", is_flag=True, help="Ask this cloud machine for its role's keys.")
@_mirroring("objects", S3_RATE)
def s3(**given: Any) -> None:
    """Mirror the objects under ADDRESS, which is s3://BUCKET/PREFIX, into FOLDER.

    Example: libner harvest s3 s3://holdings/newspapers ./mirror
    """
    from libner.harvest.s3 import harvest_s3

    harvest_s3(**given)


COMMANDS: list[click.Command] = [harvest]
