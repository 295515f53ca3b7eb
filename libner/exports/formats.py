"""The table of formats. Each stream has a module here with `write(documents, settings)`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from libner.errors import LibnerError

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from libner.index.search.query import SearchQuery


def _nothing(message: str) -> None:
    pass


@dataclass(frozen=True)
class ExportSettings:
    canvas: str | None = None  # annotations: a pattern for the URI of a page's IIIF canvas
    manifest: str | None = None  # annotations: a pattern for the path of a IIIF manifest
    max_subjects: int | None = None  # marcxml
    upgrade_alto: bool = False
    note: Callable[[str], None] = _nothing  # hears what is worth knowing
    fail: Callable[[str], None] = _nothing  # hears of a file that let the export down


class StreamFormat(NamedTuple):
    name: str
    label: str
    media_type: str
    extension: str  # without the dot
    note: str = ""  # what tells it from a format of the same kind


_CSV = "text/csv; charset=utf-8"
_ANNOTATIONS = 'application/ld+json; profile="http://www.w3.org/ns/anno.jsonld"'
STREAM_FORMATS = {
    row.name: row
    for row in (
        StreamFormat(
            "jsonl", "JSON Lines", "application/x-ndjson", "jsonl", "everything, for programs"
        ),
        StreamFormat("csv", "CSV", _CSV, "csv", "a row for each mention"),
        StreamFormat("documents", "CSV of documents", _CSV, "csv", "a row for each document"),
        StreamFormat(
            "conll", "CoNLL", "text/plain; charset=utf-8", "conll", "a line for each word"
        ),
        StreamFormat("tei", "TEI", "application/tei+xml", "xml", "the texts, with names marked"),
        StreamFormat("annotations", "Web Annotations", _ANNOTATIONS, "json", "the mentions"),
        StreamFormat("marcxml", "MARCXML", "application/marcxml+xml", "xml", "catalogue records"),
        StreamFormat("solr", "Solr documents", "application/json", "json", "for Blacklight"),
        StreamFormat("geojson", "GeoJSON", "application/geo+json", "geojson", "the places"),
    )
}
EXPORT_FORMATS = (*STREAM_FORMATS, "alto")  # ALTO is a folder of files
LABELLING_FORMATS = ("label-studio", "doccano", "conll")


def empty_export(format: str) -> str:
    """What the format is for no documents."""
    return "".join(import_module(f"{__package__}.{format}").write([], ExportSettings()))


def stream_export(
    connection: Connection,
    format: str,
    query: SearchQuery | None = None,
    settings: ExportSettings | None = None,
) -> Iterator[str]:
    """The export in pieces, to be saved as UTF-8. A bad format or query is refused at once."""
    from libner.index.exported import whole_documents

    if format not in STREAM_FORMATS:
        raise LibnerError(f"'{format}' is not one of the formats {', '.join(STREAM_FORMATS)}.")
    # The other formats feed catalogues and sites, often from a job that nobody watches.
    documents = whole_documents(
        connection,
        query,
        with_text=format not in ("documents", "geojson", "marcxml"),
        with_held=format == "jsonl",
        with_subjects=format == "marcxml",
    )
    writer = import_module(f"{__package__}.{format}")
    pieces: Iterator[str] = writer.write(documents, settings or ExportSettings())
    return pieces
