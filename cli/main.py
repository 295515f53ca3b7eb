"""The command group, and the one place where errors become messages and exit codes."""

import gc
import os
import re
import signal
import sys
from typing import Any

import click

from libner.errors import IndexBusyError, LibnerError

from . import authority, curate, harvest, holdings, models, queries, upkeep
from .options import ExitCode, say


def _without_passwords(message: str) -> str:
    """A database URL that was typed in the wrong place is quoted in the complaint."""
    return re.sub(r"(:/+[^:/\s]*:)\S*(?=@)|(password=)[^&\s]*", r"\1\2***", message)


class _Libner(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            if (safe := _without_passwords(error.format_message())) != error.format_message():
                raise click.UsageError(safe, error.ctx) from None
            raise
        except LibnerError as error:
            say(_without_passwords(f"libner: {error}"))
            ctx.exit(ExitCode.BUSY if isinstance(error, IndexBusyError) else ExitCode.COULD_NOT_RUN)
        except KeyboardInterrupt:
            resumes = ctx.invoked_subcommand in ("annotate", "harvest", "train")
            say("libner: Stopped." + resumes * " The same command goes on from the finished work.")
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except OSError as error:
            cause = f"{error.filename or 'Could not go on'}: {error.strerror or error}"
            say(_without_passwords(f"libner: {cause}."))
        ctx.exit(ExitCode.COULD_NOT_RUN)


@click.group(
    cls=_Libner,
    commands=[
        c
        for part in (harvest, holdings, upkeep, queries, curate, authority, models)
        for c in part.COMMANDS
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="libner")
def libner() -> None:
    """Index the people, places and organisations in a library's holdings.

    \b
    libner annotate ./collection --db index.sqlite
    libner entities --db index.sqlite --type PER
    """


def main() -> None:
    gc.set_threshold(250_000)  # by default, a fifth of a short command goes to looking for garbage
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # whatever cron's locale
    try:
        libner(prog_name="libner")
    finally:
        gc.freeze()  # or Python would search it all once more as it ends
