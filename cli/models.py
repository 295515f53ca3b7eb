"""Commands that use or show a model, with no index."""

import os
import sys

import click

from libner.errors import LibnerError
from libner.exports.tables import TABLE_FORMATS, format_rows, printable
from libner.tagger.config import DEFAULT_MODEL

from . import options
from .options import say

_MENTION_COLUMNS = ("start", "end", "type", "name", "score")


@click.command()
@click.argument("text", required=False)
@options.model_option
@options.backend_option
@click.option("--format", "form", type=click.Choice(TABLE_FORMATS), default="table")
def tag(text: str | None, model: str, backend: str, form: str) -> None:
    """Show the names in TEXT, or in standard input.

    Example: libner tag "Mary Seacole sailed from Jamaica to London."
    """
    from libner.batch.single import tag_one_text
    from libner.tagger.loading import open_tagger
    from libner.text_files import decode

    if text and os.path.isfile(text):  # noqa: PTH113 (Path raises on a long text)
        say(f"note: this tags the words as typed; for the file, use `libner tag < {text}`.")
    if text is None and (text := decode(sys.stdin.buffer.read())) is None:
        raise LibnerError("Standard input is not plain text: use `libner annotate` for files.")
    found = tag_one_text(open_tagger(model, backend, say), text)
    sys.stdout.write(format_rows(found, _MENTION_COLUMNS, form))


@click.group(invoke_without_command=True)
@click.option("--format", "form", type=click.Choice(TABLE_FORMATS), default="table")
@click.pass_context
def models(context: click.Context, form: str) -> None:
    """List the bundled models; or show or download one.

    Example: libner models
    """
    if context.invoked_subcommand:
        return
    from libner.tagger.catalogue import MODEL_COLUMNS, list_models

    rows = list_models()
    if form != "json":
        rows = [{column: _in_words(cell) for column, cell in row.items()} for row in rows]
    sys.stdout.write(format_rows(rows, MODEL_COLUMNS, form))


def _in_words(cell: object) -> object:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return " ".join(cell) if isinstance(cell, list) else cell


@models.command()
@click.argument("model", metavar="NAME|DIR")
def show(model: str) -> None:
    """Print a model's card: its data, licences and scores.

    Example: libner models show base
    """
    from libner.tagger.catalogue import read_card

    sys.stdout.writelines(printable(line) + "\n" for line in read_card(model).splitlines())


@models.command()
@click.argument("names", nargs=-1, metavar="[NAME|DIR]...")
def download(names: tuple[str, ...]) -> None:
    """Fetch and prepare models (base, if none is named), so that no later run needs a network.

    Example: libner models download
    """
    from libner.tagger.catalogue import download_models

    download_models(names or [DEFAULT_MODEL], say)


COMMANDS = [tag, models]
