"""What commands ask of an index."""

from typing import Any

from sqlalchemy import Connection, func, select

from libner.errors import LibnerError
from libner.index.tables.names import entities

ENTITY_COLUMNS = ("type", "name", "mentions", "documents")
_BUNDLED_TYPES = {"PER", "LOC", "ORG", "MISC"}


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
