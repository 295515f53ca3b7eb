"""Finds the MODS, MARC or Dublin Core records in whatever wraps them."""

from collections.abc import Iterator

from libner.documents import Metadata
from libner.readers.formats import dublin_core, marc, mods
from libner.readers.formats.fields import Record
from libner.readers.source import Source
from libner.readers.xml_files import Element


def records_in(source: Source, wrapper: Element) -> Iterator[Record]:
    waiting = [wrapper]
    while waiting:
        element = waiting.pop()
        for schema in (mods, marc, dublin_core):
            if schema.is_record(element):
                yield schema.record_of(source, element)
                break
        else:
            waiting += (
                child for child in reversed(element) if child.tag not in ("header", "about")
            )


def describe_record(source: Source, wrapper: Element) -> Metadata:
    return next((record.metadata for record in records_in(source, wrapper)), Metadata())
