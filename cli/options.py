"""Options and habits that several commands share."""

import sys
from collections.abc import Callable
from enum import IntEnum
from functools import wraps
from pathlib import Path
from typing import Any

import click

from libner.batch.settings import ReadingSettings
from libner.errors import LibnerError
from libner.printing import TABLE_FORMATS
from libner.readers import Limits
from libner.tagger.config import DEFAULT_MODEL
from libner.tagger.hardware import BACKENDS
from libner.text_files import encoding_named

format_option = click.option("--format", "form", type=click.Choice(TABLE_FORMATS), default="table")
offset_option = click.option(
    "--offset", type=click.IntRange(min=0), default=0, metavar="N", help="Skip the first N."
)

_LISTS = {
    "entities": ("--entity", "TYPE:NAME", "Documents with this name; repeat for all of several."),
    "any_entities": ("--any-entity", "TYPE:NAME", "Repeat for at least one of several names."),
    "not_entities": ("--not-entity", "TYPE:NAME", "Documents without this name."),
    "collections": ("--collection", "NAME", "Documents of this collection."),
    "formats": ("--source-format", "FORMAT", "Documents read from this format, such as pdf."),
    "creators": ("--creator", "NAME", "Documents by this creator."),
    "languages": ("--language", "CODE", "Documents in this language."),
}
_SINGLE = {
    "type": ("--type", "TYPE", "Documents with a name of this type."),
    "date_from": ("--from", "DATE", "Not before this: 1865, 1865-04, 1865-04-14 or 1860s."),
    "date_to": ("--to", "DATE", "Not after this."),
}


class ExitCode(IntEnum):
    COULD_NOT_RUN = 1
    SOME_FILES_FAILED = 3
    BUSY = 4


def say(message: str) -> None:
    from tqdm import tqdm

    tqdm.write(message, file=sys.stderr)


# Whether a path exists is the library's to say: a missing one is exit 1, not wrong usage.
PATH = click.Path(path_type=Path, readable=False)
COUNT = click.IntRange(min=1)

paths_argument = click.argument("paths", nargs=-1, required=True, type=PATH)
db_option = click.option(
    "--db",
    required=True,
    envvar="LIBNER_DB",
    show_envvar=True,
    metavar="DB",
    help="The index: a SQLite file, or a postgresql:// URL.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
model_option = click.option(
    "--model", default=DEFAULT_MODEL, metavar="NAME|DIR", help="A bundled model, or a folder."
)
backend_option = click.option(
    "--backend",
    type=click.Choice(BACKENDS),
    default="auto",
    help="The arithmetic; auto is fp16 on a GPU and int8 on a CPU.",
)

_LIMITS = {
    "file_megabytes": ("--max-file-size", "Largest file, in MB."),
    "unpacked_megabytes": ("--max-unpacked-size", "Largest content of a packed file, in MB."),
    "nesting": ("--max-nesting", "Deepest nesting of markup."),
    "pages": ("--max-pages", "Most pages in a file."),
    "megapixels": ("--max-pixels", "Largest page image for OCR, in millions of pixels."),
    "seconds": ("--max-file-time", "Most seconds to read one file."),
    "memory_megabytes": ("--max-memory", "Most memory to read one file, in MB."),
}


def _known_encoding(_: click.Context, __: click.Parameter, name: str | None) -> str | None:
    try:
        return None if name is None else encoding_named(name)
    except LibnerError as error:
        raise click.BadParameter(str(error)) from error


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that shape reading, and hand them to the command as `reading`."""

    @click.option("--metadata", type=PATH, metavar="CSV", help="Titles, dates and so on, by path.")
    @click.option(
        "--encoding",
        metavar="NAME",
        callback=_known_encoding,
        help="The encoding of files that would need a guess; auto guesses again.",
    )
    @click.option(
        "--ocr/--no-ocr", default=None, help="Read scans with Tesseract; a collection keeps this."
    )
    @click.option(
        "--ocr-language",
        metavar="NAMES",
        help="Where metadata names none: de, de-Latf, or Tesseract's own, such as eng+frk.",
    )
    @wraps(command)
    def with_reading(metadata: Path | None, encoding: str | None, **options: Any) -> None:
        ocr = options.pop("ocr"), options.pop("ocr_language")
        limits = Limits(**{name: options.pop(name) for name in _LIMITS})
        command(reading=ReadingSettings(limits, metadata, encoding, *ocr), **options)

    for name, (flag, text) in reversed(_LIMITS.items()):
        default = getattr(Limits(), name)
        click.option(flag, name, type=COUNT, default=default, metavar="N", help=text)(with_reading)
    return with_reading


output_option = click.option(
    "--output",
    type=PATH,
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


def search_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the WORDS argument and the filters, and hand them to the command as `query`."""

    @click.argument("words", nargs=-1)
    @click.option(
        "--min-score",
        type=click.FloatRange(0, 1),
        metavar="SCORE",
        help="Ignore mentions with a lower score.",
    )
    @wraps(command)
    def with_query(words: tuple[str, ...], **options: Any) -> None:
        from libner.index.search import SearchQuery

        filters = {name: options.pop(name) for name in (*_LISTS, *_SINGLE, "min_score")}
        command(query=SearchQuery(" ".join(words), **filters), **options)

    for name, (flag, metavar, text) in reversed((_LISTS | _SINGLE).items()):
        click.option(flag, name, metavar=metavar, multiple=name in _LISTS, help=text)(with_query)
    return with_query
