"""DjVu XML, with the Internet Archive's `_meta.xml` beside it where there is one."""

import re
from collections.abc import Iterator
from itertools import groupby

from libner.documents import Document, Metadata
from libner.readers.layout.flow import spans_of_pages
from libner.readers.layout.pages import Block, Line, Sheet, Word, numbers, scaled, words_in
from libner.readers.markup.trees import Element, parse_xml, stream_xml, text_at, text_of, texts_at
from libner.readers.source import Source, UnreadableError
from libner.readers.spans import compose, describe, describe_scan


def read(source: Source) -> Iterator[Document]:
    sheets = []
    for number, page in enumerate(stream_xml(source, ["OBJECT"]), 1):
        source.limits.check_pages(number)
        size = numbers(page.get("width"), page.get("height"))
        paragraphs = groupby(page.iter("line"), key=lambda line: line.getparent())
        blocks = [Block([Line(_words(line, size)) for line in lines]) for _, lines in paragraphs]
        sheets.append(Sheet(number, None, blocks))
    yield compose("djvu", spans_of_pages(sheets), _metadata(source))


def parts(source: Source) -> list[Source]:
    match = re.fullmatch(r"(.+)_djvu\.xml(\.gz)?", source.path.name, re.IGNORECASE)
    meta = source.neighbour(f"{match[1]}_meta.xml") if match else None
    return [meta] if meta else []


def _words(line: Element, size: list[float]) -> list[Word]:
    return [
        word
        for element in line.findall("word") or [line]
        # Left, bottom, right, top, and sometimes the baseline.
        for corners in [numbers(*element.get("coords", "").split(",")[:4])]
        for word in words_in(_spelling(element), scaled(corners, size))
    ]


def _spelling(element: Element) -> str:
    characters = element.findall("character") if element.tag == "word" else []
    return "".join(map(text_of, characters)) or text_of(element)


def _metadata(source: Source) -> Metadata:
    for meta in filter(Source.exists, parts(source)):
        try:
            meta.check_size()
            root = parse_xml(meta)
        except (UnreadableError, OSError) as error:
            source.warn(f"{meta.path.name!a} gave no metadata: {error}")
            break
        return describe_archive_org(source, root)
    return describe_scan(source)


def describe_archive_org(source: Source, root: Element) -> Metadata:
    """From the Internet Archive's `_meta.xml`."""
    return describe(
        source,
        title=text_at(root, "title"),
        creators=texts_at(root, "creator"),
        date=text_at(root, "date", "year"),
        languages=texts_at(root, "language"),
        identifier=text_at(root, "identifier"),
        url=text_at(root, "identifier-access"),
    )
