"""An item's record, from the sidecars beside its files, and how it describes their documents."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from lxml import etree

from libner.documents import PARAGRAPH_BREAK, RECORD_SECTION, Document, Mention, Section
from libner.readers.formats import catalogue, format_of
from libner.readers.formats.djvu import describe_archive_org
from libner.readers.formats.records import Field, Record, dublin_core
from libner.readers.items.filenames import BAG_RECORD, DSPACE_HANDLE
from libner.readers.markup.privacy import remove_private
from libner.readers.markup.trees import Element, parse_xml
from libner.readers.sniffing import kind_of
from libner.readers.source import NoTextError, Source, UnreadableError, UnsupportedError
from libner.readers.spans import describe, merged

LARGEST_BYTES = 5_000_000  # a sidecar is read in the run's own process
_LONGEST_TITLE = 200
_SAMPLE_HANDLE = "123456789/"  # of a DSpace that never registered its own
# Their titles and dates are a cataloguer's or an author's, unlike a PDF's.
_CATALOGUED = {"tei", "ead", "jats", "mets", "epub", "dc", "mods", "marc"}
# Contact-* and Internal-* are between the sender and the archive.
_BAG_LABELS = re.compile(
    r"(?:dc-?(?:terms-)?|external-)?"
    r"(title|creator|author|contributor|description|abstract|subject|coverage|date|language"
    r"|identifier|publisher|source-organization)"
)


def read_record(source: Source) -> Document | None:
    """None unless the file is one public record. A damaged one raises UnreadableError."""
    try:
        if source.path.stat().st_size > LARGEST_BYTES or source.is_gzipped:
            return None
        name = source.path.name.lower()
        if name == BAG_RECORD:
            return _bag_record(source)
        if name == DSPACE_HANDLE:
            return _handle_record(source)
        if name.endswith("_meta.xml") and kind_of(source) == "metadata":
            root = parse_xml(source)
            if root.find("mediatype") is not None or root.find("identifier") is not None:
                return _archive_org_record(source, root)
        is_any_schema = name == "metadata.xml"
        if format_of(source) != "catalogue" and not (is_any_schema and kind_of(source) == "record"):
            return None
        records = catalogue.read(source)
        first, second = next(records, None), next(records, None)
        return None if second else first
    except (NoTextError, UnsupportedError):
        return None
    except OSError as error:
        raise UnreadableError(f"it cannot be read ({error.strerror})") from error
    except UnreadableError:
        raise
    except Exception as error:  # a fault of ours must not cost the rest of the night
        raise UnreadableError(f"the reader failed ({error!r:.200}); please report it") from error


def _handle_record(source: Source) -> Document | None:
    if not (handle := re.fullmatch(r"\d[\d.]*/\S+", source.read_text().strip())):
        return None
    url = None if handle[0].startswith(_SAMPLE_HANDLE) else f"https://hdl.handle.net/{handle[0]}"
    return Document("dc", "", None, describe(source, identifier=handle[0], url=url))


def _archive_org_record(source: Source, root: Element) -> Document:
    """Its fields are Dublin Core's, but a contributor is the library that lent the book."""
    remove_private(root)
    metadata = describe_archive_org(source, root)
    return dublin_core.record_of(source, root)._replace(metadata=metadata).document()


def _bag_record(source: Source) -> Document:
    values = defaultdict[str, list[str]](list)
    for line in re.sub(r"[\r\n]+[ \t]+", " ", source.read_text()).splitlines():
        label, _, value = line.partition(":")
        known = _BAG_LABELS.fullmatch(re.sub(r"[\s_.]+", "-", label.strip().lower()))
        if known and value.strip():
            values[known[1]].append(re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", value).strip())
    senders = [Field(name, "ORG", role="creator") for name in values.pop("source-organization", [])]
    root = etree.Element("dc")
    for name, texts in values.items():
        for text in texts:
            etree.SubElement(root, name).text = text
    record = dublin_core.record_of(source, root)
    summary = "".join(values["description"][:1])
    if not record.metadata.title and len(summary) <= _LONGEST_TITLE:  # a bag seldom has one
        record.metadata.container = describe(source, container=summary).container
    fields = record.fields + senders if record.fields else []
    return Record("dc", record.metadata, fields).document()


def _paragraphs(document: Document) -> Iterator[tuple[str, list[Mention]]]:
    """Each with its mentions, counted from its start."""
    start, waiting = 0, document.mentions[::-1]
    for text in document.text.split(PARAGRAPH_BREAK) if document.text else ():
        own = []
        while waiting and waiting[-1].start < start + len(text):
            own.append(_moved(waiting.pop(), -start))
        yield text, own
        start += len(text) + len(PARAGRAPH_BREAK)


def _moved(mention: Mention, by: int) -> Mention:
    return replace(mention, start=mention.start + by, end=mention.end + by)


def _append(document: Document, paragraphs: Iterable[tuple[str, list[Mention]]]) -> None:
    pieces = [document.text] if document.text else []
    start = len(document.text) + len(PARAGRAPH_BREAK) if pieces else 0
    for text, named in paragraphs:
        pieces.append(text)
        document.mentions += (_moved(mention, start) for mention in named)
        start += len(text) + len(PARAGRAPH_BREAK)
    document.text = PARAGRAPH_BREAK.join(pieces)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def joined(records: Sequence[Document]) -> Document:
    """The first, with what the others add. A DC record is mostly a cut-down copy of the MODS."""
    whole = replace(records[0], mentions=list(records[0].mentions))
    whole.metadata = merged([record.metadata for record in records])
    for other in records[1:]:
        known = _words(whole.text)
        _append(whole, (one for one in _paragraphs(other) if not _words(one[0]) <= known))
    return whole


def describe_document(document: Document, record: Document, works: int, is_alone: bool) -> None:
    """`works` is how many the item has; `is_alone` whether the document is all of its file.

    The record is about an item's only work. Of several, those that describe themselves keep their
    word, and become parts of the item.
    """
    own, given = document.metadata, record.metadata
    is_its_work = is_alone and (works <= 1 or document.format not in _CATALOGUED)
    if is_its_work and given.title:
        document.metadata = merged([given, own])
    elif is_alone and works <= 1 and not own.title:
        document.metadata = merged([own, replace(given, title=given.container, container=None)])
    else:
        whole = given.title or given.container
        document.metadata = merged([own, replace(given, title=None, container=whole)])


def append_record(document: Document, record: Document) -> None:
    """So that its abstract and names are found. What the work itself says is not said twice."""
    said, end = " ".join(re.findall(r"\w+", document.text.casefold())), len(document.text)
    _append(
        document,
        (
            (text, named)
            for text, named in _paragraphs(record)
            if named or " ".join(re.findall(r"\w+", text.casefold())) not in said
        ),
    )
    if len(document.text) > end:
        document.layout.record_start = start = end + len(PARAGRAPH_BREAK)
        document.layout.sections.append(Section(start, title=RECORD_SECTION))


def packaging_text(source: Source) -> str:
    """The text of a file of packaging, or nothing if it cannot be that."""
    try:
        is_small = source.path.stat().st_size <= LARGEST_BYTES and not source.is_gzipped
        return source.read_text() if is_small else ""
    except (OSError, UnreadableError, UnsupportedError):
        return ""
