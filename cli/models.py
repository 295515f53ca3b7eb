"""Commands that use or show a model, with no index."""

import os
import sys

import click

from libner.errors import LibnerError
from libner.exports.tables import TABLE_FORMATS, format_rows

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


COMMANDS = [tag]
