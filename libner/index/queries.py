"""Lists of names."""

from typing import Any

from sqlalchemy import Connection, Select, func, select

from libner.errors import LibnerError
from libner.index.bulk import storable
from libner.index.fulltext import search_words
from libner.index.tables.holdings import documents, files
from libner.index.tables.names import entities, occurrences

ENTITY_COLUMNS = ("type", "name", "mentions", "documents")
_BUNDLED_TYPES = {"PER", "LOC", "ORG", "MISC"}
_MOST_PREFIX_WORDS = 20


def entity_types(connection: Connection) -> list[str]:
    """One step in the index for each type, where DISTINCT would read every name."""
    least = select(func.min(entities.c.type).label("type"))
    found = least.cte(recursive=True)
    following = least.where(entities.c.type > found.c.type).scalar_subquery()
    found = found.union_all(select(following).where(found.c.type.is_not(None)))
    return [kind for kind in connection.scalars(select(found)) if kind is not None]


def type_named(connection: Connection, kind: str) -> str:
    if kind in _BUNDLED_TYPES:
        return kind
    types = sorted(_BUNDLED_TYPES.union(entity_types(connection)))
    alike = [other for other in types if other.casefold() == kind.casefold()]
    if not alike:
        raise LibnerError(f"The index has no type '{kind}': use one of {', '.join(types)}.")
    return kind if kind in alike else alike[0]


def check_page(offset: int, limit: int | None) -> None:
    if not (0 <= offset < 2**31 and 0 <= (limit or 0) < 2**31):
        raise LibnerError("An offset or limit is a whole number from 0 to 2,147,483,647.")


def _documents_named(connection: Connection, document: str) -> Select[Any]:
    by_id = select(documents.c.id).where(documents.c.public_id == document)
    at_path = select(files.c.id).where(files.c.path == document.removeprefix("./"))
    for named in (by_id, select(documents.c.id).where(documents.c.file_id.in_(at_path))):
        if connection.scalar(named.limit(1)) is not None:
            return named
    raise LibnerError(
        f"The index has no document '{document}': give an id or a path as `libner search` shows it."
    )


def top_entities(
    connection: Connection,
    kind: str | None = None,
    limit: int | None = None,
    prefix: str | None = None,
    document: str | None = None,
    offset: int = 0,
) -> list[dict[str, Any]]:
    """Most mentioned first. Each word of `prefix` must begin a word of the name.

    With `document`, an id or a file's path, the counts are those within it.
    """
    check_page(offset, limit)
    query: Select[Any] = select(*entities.c[ENTITY_COLUMNS])
    if document:
        chosen = _documents_named(connection, storable(document))
        counts = (
            select(occurrences.c.entity_id, func.sum(occurrences.c.mentions).label("mentions"))
            .add_columns(func.count().label("documents"))
            .where(occurrences.c.document_id.in_(chosen))
            .group_by(occurrences.c.entity_id)
            .subquery()
        )
        query = select(*entities.c["type", "name"], *counts.c["mentions", "documents"])
        query = query.join_from(counts, entities, entities.c.id == counts.c.entity_id)
    if kind:
        query = query.where(entities.c.type == type_named(connection, kind))
    if prefix and prefix.strip():
        words = search_words(prefix)
        if not 0 < len(words) <= _MOST_PREFIX_WORDS:
            return []
        query = query.where(*((" " + entities.c.name_key).like(f"% {word}%") for word in words))
    order = query.selected_columns.mentions.desc(), entities.c.name, entities.c.type
    rows = connection.execute(query.order_by(*order).offset(offset).limit(limit))
    return [dict(row) for row in rows.mappings()]
