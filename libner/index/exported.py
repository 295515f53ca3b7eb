"""Whole documents with their mentions, as exports need them."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, bindparam, select

from libner.documents import METADATA_FIELDS
from libner.index.fulltext import text_of
from libner.index.tables.holdings import collections, documents, files
from libner.index.tables.names import entities, mentions, spellings

_DOCUMENTS = (
    select(
        documents.c.id.label("row"),
        documents.c.public_id.label("id"),
        collections.c.name.label("collection"),
        files.c.path,
        *documents.c["record", "format", *METADATA_FIELDS],
    )
    .join_from(documents, files, files.c.id == documents.c.file_id)
    .join(collections, collections.c.id == documents.c.collection_id)
    .order_by(collections.c.name, files.c.path, documents.c.position)
    .execution_options(yield_per=1000)
)
_MENTIONS = (
    select(
        mentions.c.start_offset.label("start"),
        mentions.c.end_offset.label("end"),
        mentions.c.text,
        *entities.c["type", "name"],
        *mentions.c["score", "source", "authority", "page", "page_label", "boxes"],
    )
    .join_from(mentions, spellings, spellings.c.id == mentions.c.spelling_id)
    .join(entities, entities.c.id == spellings.c.entity_id)
    .where(mentions.c.document_id == bindparam("row"), ~mentions.c.hidden)
    .order_by(mentions.c.start_offset)
)


def exported_documents(connection: Connection) -> Iterator[dict[str, Any]]:
    for row in connection.execute(_DOCUMENTS).mappings():
        document = dict(row)
        key = document.pop("row")
        found = connection.execute(_MENTIONS, {"row": key}).mappings()
        document["text"] = text_of(connection, key)
        document["mentions"] = [{**mention, "boxes": mention["boxes"] or []} for mention in found]
        yield document
