"""The fields of one catalogue record, each a block of its own."""

from typing import NamedTuple

from libner.documents import Metadata
from libner.readers.spans import PARAGRAPH_END, Name, Span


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
