"""The filters that `search` and `export` share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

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
