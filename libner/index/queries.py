"""What commands ask of an index."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from libner.documents import METADATA_FIELDS
from libner.errors import LibnerError
from libner.index.tables import collections, documents, entities, files, mentions

ENTITY_COLUMNS = ("type", "name", "mentions", "documents")
_BUNDLED_TYPES = {"PER", "LOC", "ORG", "MISC"}

_DOCUMENTS = (
    select(
        documents.c.id.label("row"),
        documents.c.public_id.label("id"),
        collections.c.name.label("collection"),
        files.c.path,
        *documents.c["record", "format", *METADATA_FIELDS],
    )
    .select_from(documents.join(files).join(collections))
    .order_by(collections.c.name, files.c.path, documents.c.position)
)
# Fetched apart, or the sort above would hold every text.
_TEXT = select(documents.c.text).where(documents.c.id == bindparam("row"))
_MENTIONS = (
    select(
        mentions.c.start_offset.label("start"),
        mentions.c.end_offset.label("end"),
        *mentions.c["text", "type"],
        entities.c.name,
        *mentions.c["score", "source", "authority", "page", "page_label", "boxes"],
    )
    .join_from(mentions, entities)
    .where(mentions.c.document_id == bindparam("row"))
    .order_by(mentions.c.start_offset)
)


def top_entities(
    connection: Connection, kind: str | None, limit: int | None
) -> list[dict[str, Any]]:
    query = select(*entities.c[ENTITY_COLUMNS]).limit(limit)
    query = query.order_by(entities.c.mentions.desc(), entities.c.name, entities.c.type)
    if kind:
        query = query.where(entities.c.type.in_([kind, kind.upper()]))
    found = [dict(row) for row in connection.execute(query).mappings()]
    if kind and not found and kind.upper() not in _BUNDLED_TYPES:
        types = _BUNDLED_TYPES.union(connection.scalars(select(func.distinct(entities.c.type))))
        raise LibnerError(f"The index has no type '{kind}': use one of {', '.join(sorted(types))}.")
    return found


def exported_documents(connection: Connection) -> Iterator[dict[str, Any]]:
    for row in connection.execute(_DOCUMENTS).mappings():
        document = dict(row)
        key = {"row": document.pop("row")}
        found = connection.execute(_MENTIONS, key).mappings()
        document["text"] = connection.scalar(_TEXT, key)
        document["mentions"] = [{**mention, "boxes": mention["boxes"] or []} for mention in found]
        yield document
