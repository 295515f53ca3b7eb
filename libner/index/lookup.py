"""Which entities a typed name means."""

from collections.abc import Sequence

from sqlalchemy import Connection, func, select

from libner.index.bulk import among, storable
from libner.index.corrections.rules import Key, Rules
from libner.index.names import name_of
from libner.index.tables.names import entities, spellings

BUNDLED_TYPES = ("PER", "LOC", "ORG", "MISC")


def entity_types(connection: Connection) -> list[str]:
    """The bundled model's, then any others in the index."""
    found, kind = list(BUNDLED_TYPES), ""
    # One step in the index for each type, where DISTINCT would read all of it.
    while kind := connection.scalar(
        select(func.min(entities.c.type)).where(entities.c.type > kind)
    ):
        found.append(kind)
    return list(dict.fromkeys(found))


def split_type(typed: str, types: Sequence[str]) -> tuple[list[str], str]:
    """The types that `TYPE:NAME` or `NAME` may be of, and the name."""
    prefix, colon, name = typed.partition(":")
    meant = [kind for kind in types if kind == prefix] or [
        kind for kind in types if kind.casefold() == prefix.strip().casefold()
    ]
    return (meant, name.strip()) if colon and meant else (list(types), typed.strip())


def typed_keys(connection: Connection, typed: str) -> list[Key]:
    kinds, name = split_type(storable(typed), entity_types(connection))
    return [(kind, name_of(name, kind).key) for kind in kinds]


def _ranked(connection: Connection, ids: list[int]) -> list[int]:
    order = entities.c.mentions.desc(), entities.c.name, entities.c.type
    query = select(entities.c.id).where(among(connection, entities.c.id, ids)).order_by(*order)
    return list(connection.scalars(query)) if len(ids) > 1 else ids


def entities_named(connection: Connection, typed: str) -> list[int]:
    """Those that have this name, or had it before a correction."""
    keys = typed_keys(connection, typed)
    rules = Rules(connection, {key for _, key in keys})
    wanted = {rules.outcome(key).key for key in keys}
    near = among(connection, entities.c.name_key, rules.keys)
    rows = connection.execute(select(*entities.c["id", "type", "name_key", "name"]).where(near))
    found = [row for row in rows if (row.type, row.name_key) in wanted]
    return _ranked(connection, [row.id for row in found])


def find_entities(connection: Connection, typed: str) -> list[int]:
    """For `TYPE:NAME` or `NAME`, most mentioned first; failing that, what it is short for."""
    if found := entities_named(connection, typed):
        return found
    keys = typed_keys(connection, typed)
    short = among(connection, spellings.c.short_key, {key for _, key in keys})
    rows = connection.execute(select(*spellings.c["entity_id", "type", "short_key"]).where(short))
    return _ranked(connection, list({own for own, *key in rows if own and tuple(key) in keys}))
