"""The table of formats. Each module here has `read(source) -> Iterator[Document]`."""

import re
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from libner.readers.sniffing import ascii_view, kind_of, may_be_image_or_markup
from libner.readers.source import Source


class _Format(NamedTuple):
    module: str
    kinds: str  # a pattern for what `kind_of` returns: an XML root in lower case, or "#pdf"
    sign: str = ""  # a pattern that the start of the file must hold as well
    has_parts: bool = False  # the module also has `parts(source) -> list[Source]`


_RECORD_SIGN = (
    r"<(\w+:)?(mods|leader|controlfield|datafield|dcvalue)\b"
    r"|xmlns/dspace/dim|purl\.org/dc/(elem|terms)"
)
_RECORD_WRAPPERS = r"\w*(collection|records?|response)|rdf|metadata|qualifieddc|dublin_core|dim"

# The first row that fits is taken.
_FORMATS = (
    _Format("text", "#text"),
    _Format("pdf", "#pdf"),
    _Format("images", "#image", has_parts=True),
    _Format("epub", "#epub"),
    _Format("docx", "#docx"),
    _Format("jsonl", "#json"),
    _Format("mail", "#mail|#outlook"),
    _Format("archives", "#zip|#tar"),
    _Format("marc21", "#marc"),
    _Format("transcripts", "#cues"),
    _Format("sheets", "#sheet"),
    _Format("office", "#office:.*"),
    _Format("hocr", "html", r"""class\s*=\s*["']?[\w ]{0,80}\bocr_page\b"""),
    _Format("html", "html"),
    _Format("tei", r"tei|tei\.2|teicorpus(\.2)?|ets"),
    _Format("alto", "alto"),
    _Format("mets", "mets", has_parts=True),
    _Format("page", "pcgts"),
    _Format("djvu", "djvuxml", has_parts=True),
    _Format("abbyy", "document", r"FineReader|<(\w+:)?charParams\b"),
    _Format("jats", "article|pmc-articleset", r"<(\w+:)?front[\s>]"),
    _Format("ead", "ead"),
    _Format("catalogue", "oai-pmh|mods|modscollection|dc"),
    _Format("catalogue", _RECORD_WRAPPERS, _RECORD_SIGN),
    _Format("generic_xml", ".*"),
)


def reader_for(source: Source) -> ModuleType:
    return _module(_row_for(source))


def reader_with_parts_for(source: Source) -> ModuleType | None:
    """Like `reader_for`, but it imports nothing for a format that stands alone."""
    if source.head.startswith((b"PK", b"\xd0\xcf")):  # spares opening an archive or Office file
        return None
    if not may_be_image_or_markup(source):
        return None
    found = _row_for(source)
    return _module(found) if found.has_parts else None


def format_of(source: Source) -> str:
    return _row_for(source).module


def _row_for(source: Source) -> _Format:
    kind, start = kind_of(source), ascii_view(source.head)
    return next(
        row for row in _FORMATS if re.fullmatch(row.kinds, kind) and re.search(row.sign, start)
    )


def _module(row: _Format) -> ModuleType:
    return import_module(f"{__name__}.{row.module}")
