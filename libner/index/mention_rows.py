"""A document's mentions as the index keeps them."""

import json
from typing import NamedTuple

from sqlalchemy import Connection

from libner.documents import Document, Mention
from libner.index.names import spelling_of


class MentionRow(NamedTuple):
    document_id: int
    start_offset: int
    source: str
    end_offset: int
    text: str
    name: tuple[str, str]  # type and spelling; the table has the id of that pair
    hidden: bool
    score: float
    authority: str | None
    page: int | None
    page_label: str | None
    boxes: str | None  # JSON


def _row(document_id: int, document: Document, mention: Mention) -> MentionRow:
    text = document.text[mention.start : mention.end]
    page = document.layout.page_at(mention.start)
    boxes = document.layout.boxes(mention.start, mention.end)
    return MentionRow(
        document_id,
        mention.start,
        mention.source,
        mention.end,
        text,
        (mention.type, spelling_of(text, mention.type)),
        False,
        mention.score,
        mention.authority,
        page.number if page else None,
        page.label if page else None,
        json.dumps([box._asdict() for box in boxes], separators=(",", ":")) if boxes else None,
    )


def mention_rows(
    connection: Connection, documents: list[tuple[int, str, Document]]
) -> list[MentionRow]:
    """The rows for each (row id, public id, document)."""
    return [_row(key, document, m) for key, _, document in documents for m in document.mentions]
