"""The fields of one catalogue record, each a block of its own."""

import re
from typing import NamedTuple

from libner.documents import Metadata
from libner.readers.cleaning import PARAGRAPH
from libner.readers.formats.generic_xml import generic_spans
from libner.readers.formats.html import unescaped
from libner.readers.source import Source
from libner.readers.spans import PARAGRAPH_END, Name, Span
from libner.readers.xml_files import Element

_PARAGRAPH_END = re.compile(rf"\n\s*\n|{PARAGRAPH}")


class Field(NamedTuple):
    text: str
    type: str | None = None  # if the whole of it is a name
    authority: str | None = None


class Record(NamedTuple):
    format: str
    metadata: Metadata
    fields: list[Field]

    def spans(self) -> list[Span]:
        """Records often repeat a field word for word; it is given once, as a name if it is one."""
        distinct: dict[str, Field] = {}
        for field in self.fields:
            key = field.text.rstrip(" .,:;/")
            known = distinct.setdefault(key, field)
            if (field.type and not known.type) or (field.authority and not known.authority):
                distinct[key] = field
        spans = []
        for text, type_, authority in distinct.values():
            spans += [Span(text, Name(type_, authority) if type_ else None), PARAGRAPH_END]
        return spans


def paragraphs_of(source: Source, field: Element) -> list[str]:
    """Repositories keep what was pasted into their forms: blank lines, and escaped HTML."""
    if len(field):  # as RDF lists several authors
        text = "".join(span.text for span in generic_spans(source, field))
    else:
        text = unescaped(source, field.text or "")
    return [" ".join(words) for part in _PARAGRAPH_END.split(text) if (words := part.split())]
