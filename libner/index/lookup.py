"""Look names up: what a typed name, type or document stands for, and the lists of names."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, exists, false, func, select

from libner.errors import LibnerError
from libner.index.bulk import among, storable
from libner.index.corrections.rules import Key, Rules
from libner.index.entities import bare_key, stored_record
from libner.index.entity_ids import forwarded
from libner.index.entity_words import with_a_word, with_words_beginning
from libner.index.tables import collections, documents, entities, files, occurrences, spellings
from libner.index.types import entity_types, split_type, type_named
from libner.names import english, shown
from libner.names.spellings import name_of
from libner.names.words import plain_letters, readings, search_words, whole_words

ENTITY_COLUMNS = ("type", "name", "mentions", "documents")
LINK_COLUMNS = ("authority", "latitude", "longitude", "entity")
ENTITY_SORTS = ("mentions", "documents", "about")
_PUBLIC_ID = re.compile("[0-9a-f]{24}")
_MOST_PREFIX_WORDS, _MOST_ROWS = 20, 2**31 - 1
_OFTEN_DROPPED = {"the", *english.MISTER, *english.OFFICES}  # from the name that is shown


def _is_known(connection: Connection, keys: set[Key]) -> bool:
    """To a document or to a correction."""
    bare = {key for _, key in keys}
    for column in spellings.c["name_key", "short_key"]:
        spelt = select(spellings.c.type, column).where(among(connection, column, bare))
        if keys.intersection(map(tuple, connection.execute(spelt))):
            return True
    return any(
        keys & {(row.type, row.name_key), (row.new_type or row.type, row.new_key)}
        for row in Rules(connection, bare).rows.values()
    )


def _spelt_alike(connection: Connection, keys: set[Key]) -> list[tuple[str, str]]:
    """For each type, the name that is the same in plain letters, unless several are."""
    wanted = {(kind, plain_letters(key)) for kind, key in keys}
    longest = {max(search_words(key), key=len, default="") for _, key in wanted}
    own_key = func.coalesce(spellings.c.short_key, spellings.c.name_key)
    named = select(*entities.c["id", "type", "name_key", "bare_name"]).where(with_a_word(longest))
    query = named.add_columns(spellings.c.type, own_key, spellings.c.spelling)
    alike: dict[str, set[tuple[int, str, str]]] = {}
    for entity, *row in connection.execute(query.where(spellings.c.entity_id == entities.c.id)):
        for kind, key, name in (row[:3], row[3:]):
            if (kind, plain_letters(key)) in wanted:
                alike.setdefault(kind, set()).add((entity, key, name))
    return [
        (kind, min(found)[2])
        for kind, found in sorted(alike.items())
        if len({entity for entity, _, _ in found}) == 1 or len({key for _, key, _ in found}) == 1
    ]


def names_meant(connection: Connection, typed: str) -> list[tuple[str, str]]:
    """Each with its type. If the index has no Hawaii, that stands for Hawaiʻi."""
    kinds, name = split_type(storable(typed), entity_types(connection))
    keys = {(kind, name_of(name, kind).key) for kind in kinds}
    alike = [] if _is_known(connection, keys) else _spelt_alike(connection, keys)
    return alike or [(kind, name) for kind in kinds]


def typed_keys(connection: Connection, typed: str) -> list[Key]:
    return [(kind, name_of(name, kind).key) for kind, name in names_meant(connection, typed)]


def entity_rows(connection: Connection, ids: Collection[int]) -> Sequence[Row[Any]]:
    """Most mentioned first."""
    query = select(entities).where(among(connection, entities.c.id, ids))
    order = entities.c.mentions.desc(), entities.c.name, entities.c.type
    return connection.execute(query.order_by(*order)).all() if ids else []


def _entities_at(connection: Connection, keys: Collection[Key]) -> set[int]:
    """Where the corrections have put these names or identities."""
    rules = Rules(connection, {key for _, key in keys})
    wanted = {rules.outcome(key).key for key in keys}
    near = among(connection, entities.c.name_key, {key for _, key in wanted})
    rows = connection.execute(select(*entities.c["id", "type", "name_key"]).where(near))
    return {own for own, *key in rows if tuple(key) in wanted}


def _with_id(connection: Connection, public_id: str) -> set[int]:
    own = set(connection.scalars(select(entities.c.id).where(entities.c.public_id == public_id)))
    moved = None if own else forwarded(connection, public_id)
    return _entities_at(connection, [moved]) if moved else own


def _best_fitting(name: str, rows: Sequence[Row[Any]]) -> list[Row[Any]]:
    fits = [shown.fit(name, stored_record(row.record)) for row in rows]
    return [row for row, fit in zip(rows, fits, strict=True) if fit == max(0, *fits)]


def _bearers(connection: Connection, names: Sequence[tuple[str, str]]) -> list[Row[Any]]:
    """For each type and name: the one that is shown so, or else all that it may stand for."""
    heads = {name.partition(", ")[0] for _, name in names} | {name for _, name in names}
    families = {shown.family_key(head, kind) for kind, _ in names for head in heads}
    query = select(entities).where(among(connection, entities.c.family_key, families))
    near = connection.execute(query).all()
    exact = [r for r in near if (r.type, r.name) in names]
    exact = exact + [
        row
        for row in near
        if (row.type, row.name.casefold()) in ((kind, name.casefold()) for kind, name in names)
        and all(row.type != other.type for other in exact)
    ]
    left = {kind: name for kind, name in names if all(kind != row.type for row in exact)}
    if not left:
        return exact
    keys = {(kind, name_of(name, kind).key) for kind, name in left.items()}
    spelt = select(*spellings.c["entity_id", "type", "name_key"]).where(
        among(connection, spellings.c.name_key, {key for _, key in keys})
    )
    ids = {own for own, *key in connection.execute(spelt) if own and tuple(key) in keys}
    ids |= _entities_at(connection, keys) | {
        row.id for row in near if {(row.type, bare_key(row)), (row.type, row.family_key)} & keys
    }
    name = next(iter(left.values()))
    found = _best_fitting(name, entity_rows(connection, ids)) or [
        row for row in near if row.type in left and shown.fit(name, stored_record(row.record)) > 0
    ]
    return exact + found


def entities_named(connection: Connection, typed: str) -> list[int]:
    """Those that have this name or id, or had it before a correction; most mentioned first."""
    kinds, name = split_type(storable(typed), entity_types(connection))
    if _PUBLIC_ID.fullmatch(name) and (ids := _with_id(connection, name)):
        return list(ids)
    literal = [(kind, name) for kind in kinds]
    rows = _bearers(connection, literal)
    if not rows and (meant := names_meant(connection, typed)) != literal:
        rows = _bearers(connection, meant)
    rows.sort(key=lambda row: (-row.mentions, row.name, row.type))
    return list(dict.fromkeys(row.id for row in rows))


def find_entities(connection: Connection, typed: str) -> list[int]:
    """For `TYPE:NAME` or `NAME`, most mentioned first; failing that, what it is short for."""
    if found := entities_named(connection, typed):
        return found
    keys = typed_keys(connection, typed)
    short = among(connection, spellings.c.short_key, {key for _, key in keys})
    rows = connection.execute(select(*spellings.c["entity_id", "type", "short_key"]).where(short))
    ids = {own for own, *key in rows if own and tuple(key) in keys}
    return [row.id for row in entity_rows(connection, ids)]


def is_blocked(connection: Connection, typed: str) -> bool:
    keys = typed_keys(connection, typed)
    rules = Rules(connection, {key for _, key in keys})
    return any(rules.outcome(key).blocked for key in keys)


def why_unknown(connection: Connection, typed: str) -> str:
    """What to tell someone whose name finds no entity."""
    if is_blocked(connection, typed):
        return f"{typed!r} is blocked: undo that first (see `libner curate list`)."
    return f"The index has no name {typed!r}: see `libner entities --prefix`."


def documents_named(connection: Connection, typed: str) -> Select[Any]:
    """The ids of the document with that public id, or of those in the files with that path."""
    typed = storable(typed)
    by_id = select(documents.c.id).where(documents.c.public_id == typed)
    at_path = select(files.c.id).where(files.c.path == typed.removeprefix("./"))
    for named in (by_id, select(documents.c.id).where(documents.c.file_id.in_(at_path))):
        if connection.scalar(named.limit(1)) is not None:
            return named
    raise LibnerError(
        f"The index has no document '{typed}': give an id or a path as `libner search` shows it."
    )


def collection_id(connection: Connection, name: str) -> int:
    known = {row.name: row.id for row in connection.execute(select(collections))}
    if name not in known:
        raise LibnerError(
            f"The index has no collection {name!r}: use one of {', '.join(sorted(known))}."
        )
    return int(known[name])


def check_page(offset: int, limit: int | None) -> None:
    if not (0 <= offset <= _MOST_ROWS and 0 <= (limit or 0) <= _MOST_ROWS):
        raise LibnerError(f"An offset or limit is a whole number from 0 to {_MOST_ROWS:,}.")


def _beginning_with(prefix: str) -> ColumnElement[bool]:
    if not 0 < len(search_words(prefix)) <= _MOST_PREFIX_WORDS:
        return false()
    ways = (
        [word for word in typed if word not in _OFTEN_DROPPED] + [last]
        for *typed, last in readings(whole_words(prefix))
    )
    return with_words_beginning(ways)


def top_entities(
    connection: Connection,
    kind: str | None = None,
    limit: int | None = None,
    prefix: str | None = None,
    document: str | None = None,
    offset: int = 0,
    sort: str = "mentions",
    within: Sequence[str] = (),
    links: bool = False,
    other_roles: bool = False,
) -> list[dict[str, Any]]:
    """Each word of `prefix` must begin a word of one of its names.

    `about` lists subjects only, and `other_roles` only those that are somewhere no subject. With
    `document`, an id or a file's path, or `within` some collections, the counts are those there.
    """
    check_page(offset, limit)
    if sort not in ENTITY_SORTS:
        raise LibnerError(f"Cannot sort by '{sort}': use one of {', '.join(ENTITY_SORTS)}.")
    chosen = [documents_named(connection, document)] if document else []
    if homes := [collection_id(connection, name) for name in within]:
        chosen.append(select(documents.c.id).where(documents.c.collection_id.in_(homes)))
    counts: Any = entities
    query: Select[Any] = select(*entities.c[ENTITY_COLUMNS])
    if chosen:
        sums = (func.sum(occurrences.c[name]).label(name) for name in ("mentions", "about"))
        counts = (
            select(occurrences.c.entity_id, *sums, func.count().label("documents"))
            .where(*map(occurrences.c.document_id.in_, chosen))
            .group_by(occurrences.c.entity_id)
            .subquery()
        )
        query = select(*entities.c["type", "name"], *counts.c["mentions", "documents"])
        query = query.join_from(counts, entities, entities.c.id == counts.c.entity_id)
    if links:
        query = query.add_columns(
            *entities.c[LINK_COLUMNS[:3]], entities.c.public_id.label("entity")
        )
    if kind:
        query = query.where(entities.c.type == type_named(connection, kind))
    if prefix and prefix.strip():
        query = query.where(_beginning_with(prefix))
    if other_roles:
        own = occurrences.alias()
        theirs = own.c.entity_id == entities.c.id, *map(own.c.document_id.in_, chosen)
        query = query.where(exists().where(*theirs, own.c.subjects < own.c.mentions))
    if sort == "about":
        query = query.where(counts.c.about > 0)
    order = [counts.c[name].desc() for name in dict.fromkeys((sort, "mentions"))]
    query = query.order_by(*order, entities.c.name, entities.c.type).offset(offset).limit(limit)
    return [dict(row) for row in connection.execute(query).mappings()]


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
