"""CSV for a spreadsheet: a row for each mention."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any

from libner.exports.formats import ExportSettings
from libner.index.exported import WholeDocument
from libner.printing import never_a_formula

BYTE_ORDER_MARK = "\ufeff"  # without it, Excel does not take a file for UTF-8
OF_DOCUMENT = ("collection", "id", "path", "record", "title", "date", "identifier", "url")
_OF_MENTION = (
    *("type", "name", "authority", "mentions", "text", "context"),
    *("page", "page_label", "start", "end", "score", "source"),
    *("entity", "role", "latitude", "longitude", "link_confidence", "link_reason"),
)
_CONTEXT = 60  # characters on each side


def lines(rows: Iterable[Iterable[Any]]) -> str:
    output = io.StringIO()
    # Quoted throughout, for spreadsheets that also split at a semicolon or a tab.
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(never_a_formula, row) for row in rows)
    return output.getvalue()


def write(documents: Iterable[WholeDocument], settings: ExportSettings) -> Iterator[str]:
    yield BYTE_ORDER_MARK
    yield ",".join((*OF_DOCUMENT, *_OF_MENTION)) + "\r\n"
    for document in documents:
        about = [document.fields[column] for column in OF_DOCUMENT]
        rows = document.names if document.restricted else _mentions(document)
        yield lines([*about, *map(row.get, _OF_MENTION)] for row in rows)


def _mentions(document: WholeDocument) -> Iterator[dict[str, Any]]:
    for mention in document.mentions:
        before, after = document.around(mention, _CONTEXT)
        context = " ".join(f"{before}{mention['text']}{after}".split())
        yield mention | {"mentions": 1, "context": context}
