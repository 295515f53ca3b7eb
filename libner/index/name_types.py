"""How often the whole index has given each type to a name."""

from collections import Counter, defaultdict
from collections.abc import Collection

from sqlalchemy import Connection, func, select

from libner.index.bulk import among
from libner.index.tables.names import entities, spellings


def types_by_key(connection: Connection, keys: Collection[str]) -> dict[str, Counter[str]]:
    """With corrections applied. A short form counts under its own key, not the full name's."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    short = spellings.c.short_key
    for key, is_its_own in ((spellings.c.name_key, short.is_(None)), (short, short.is_not(None))):
        counts = (
            select(key, entities.c.type, func.sum(spellings.c.mentions))
            .join_from(spellings, entities, entities.c.id == spellings.c.entity_id)
            .where(is_its_own, among(connection, key, keys))
            .group_by(key, entities.c.type)
        )
        for name, kind, count in connection.execute(counts):
            found[name][kind] += int(count)
    return found
