"""CSV for a spreadsheet: a row for each document."""

from collections.abc import Iterable, Iterator

from libner.exports.csv import BYTE_ORDER_MARK, OF_DOCUMENT, lines
from libner.exports.formats import ExportSettings
from libner.index.exported import WholeDocument

_FIELDS = (*OF_DOCUMENT, "creator", "container", "date_end", "date_text", "language", "format")
_LISTS = ("people", "places", "organisations", "other_names")
_LIST_OF_TYPE = dict(zip(("PER", "LOC", "ORG"), _LISTS, strict=False))
_MOST_NAMES = 20  # in a cell


def write(documents: Iterable[WholeDocument], settings: ExportSettings) -> Iterator[str]:
    yield BYTE_ORDER_MARK
    yield ",".join((*_FIELDS, "mentions", *_LISTS)) + "\r\n"
    for document in documents:
        lists: dict[str, list[str]] = {column: [] for column in _LISTS}
        for name in document.names:
            if name["role"] == "subject":
                lists[_LIST_OF_TYPE.get(name["type"], _LISTS[-1])].append(name["name"])
        count = sum(name["mentions"] for name in document.names)
        cells = (" | ".join(names[:_MOST_NAMES]) for names in lists.values())
        yield lines([[*(document.fields[column] for column in _FIELDS), count, *cells]])
