"""The fields of one catalogue record, each a block of its own."""

import re
from typing import NamedTuple

from libner.documents import Metadata
from libner.readers.cleaning import PARAGRAPH
from libner.readers.formats.html import meaning_of
from libner.readers.html_files import parse_html
from libner.readers.markup import Prose
from libner.readers.source import Source
from libner.readers.spans import PARAGRAPH_END, Name, Span
from libner.readers.xml_files import Element

_ESCAPED_HTML = re.compile(
    r"</(?:p|[bia]|em|strong|span|div|li)>|<br ?/?>|&#?\w{2,8};", re.IGNORECASE
)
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
    text = "".join(field.itertext())
    if _ESCAPED_HTML.search(text):
        prose = Prose(source.limits).read(parse_html(source, text.encode()), meaning_of)
        text = "".join(span.text for span in prose.spans())
    return [" ".join(words) for part in _PARAGRAPH_END.split(text) if (words := part.split())]
