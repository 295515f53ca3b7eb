"""Spellings gathered into entities: which entity each counts for, its counts, name and record."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Table,
    bindparam,
    case,
    delete,
    func,
    insert,
    select,
    update,
)

from libner.index.authorities import StoredAuthorities
from libner.index.bulk import add_to, among, insert_rows, next_id
from libner.index.corrections.correction import identity_key, is_identity
from libner.index.corrections.rules import Key, Outcome, Rules
from libner.index.entity_ids import ids_of, leave_forwarding
from libner.index.entity_words import reword
from libner.index.tables import entities, mentions, occurrences, spellings
from libner.names import shown
from libner.names.records import Authorities, Heading, Record, same_uri_key
from libner.names.spellings import completion_words, name_of
from libner.names.uris import record_with, rules_out

MOST_ABOUT, PLAIN_ABOUT = 1000, 100  # for a document; and for a mention that is not identified yet
_ENTITIES_AT_A_TIME = 2000
_COUNTS = ("mentions", "documents", "about")


class Spelling(NamedTuple):
    """What tells the rows of `spellings` apart."""

    type: str
    spelling: str
    name_key: str
    short_key: str | None = None
    hidden: bool = False
    identity: str | None = None
    record: str | None = None  # JSON
    is_inferred: bool | None = None

    @property
    def node(self) -> Key:
        return self.type, self.identity or self.name_key


def record_json(record: Record) -> str:
    """Without its variants, which may be hundreds."""
    fields = {**vars(record), "variants": None}
    kept = {name: value for name, value in fields.items() if value not in (None, (), False)}
    kept |= {name: value for name in ("latitude", "longitude") if (value := fields[name]) == 0}
    return json.dumps(kept, separators=(",", ":"))


@lru_cache(maxsize=10_000)
def stored_record(text: str | None) -> Record | None:
    if not text:
        return None
    fields: dict[str, Any] = {
        k: tuple(v) if isinstance(v, list) else v for k, v in json.loads(text).items()
    }
    if heading := fields.get("heading"):
        fields["heading"] = Heading(*heading)._replace(subfields=tuple(map(tuple, heading[2])))
    return Record(**fields)


def _update(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    """Each row has its id under `own`."""
    if rows:
        connection.execute(update(table).where(table.c.id == bindparam("own")), rows)


def _entity_ids(connection: Connection, wanted: Collection[Key]) -> dict[Key, int]:
    """A new entity is blank until it is described."""
    keys = among(connection, entities.c.name_key, {key for _, key in wanted})
    rows = connection.execute(select(*entities.c["type", "name_key", "id"]).where(keys))
    ids = {(kind, key): number for kind, key, number in rows}
    new = [key for key in wanted if key not in ids]
    ids.update(zip(new, count(next_id(connection, entities))))
    blank = "", None, 0, 0, None, False, "", 0, *[None] * 7
    insert_rows(connection, entities, [(ids[key], *key, *blank) for key in new])
    return ids


def _keys(names: Iterable[Spelling]) -> set[str]:
    return {key for name in names for key in (name.name_key, name.identity) if key}


def _owners(connection: Connection, rules: Rules, names: Sequence[Spelling]) -> list[int | None]:
    """The id of each spelling's entity, made if it is new."""
    outcomes = [rules.outcome(rules.node_of(n)) for n in names]
    keys = [None if n.hidden or o.blocked else o.key for n, o in zip(names, outcomes, strict=True)]
    ids = _entity_ids(connection, dict.fromkeys(filter(None, keys)))
    return [ids[key] if key else None for key in keys]


def _stored(connection: Connection, which: ColumnElement[bool]) -> dict[Spelling, Row[Any]]:
    query = select(*spellings.c["id", "entity_id", "mentions", *Spelling._fields]).where(which)
    return {Spelling(*row[3:]): row for row in connection.execute(query)}


def _under(connection: Connection, keys: Collection[str]) -> dict[Spelling, Row[Any]]:
    """Those that have one of `keys`, as their name's or as their identity."""
    named = _stored(connection, among(connection, spellings.c.name_key, keys))
    return named | _stored(connection, _has_identity(connection, keys))


def _has_identity(connection: Connection, keys: Iterable[str]) -> ColumnElement[bool]:
    column = spellings.c.identity
    return column.is_not(None) & among(connection, column, filter(is_identity, keys))


def vanished(connection: Connection, nodes: Collection[Key]) -> set[Key]:
    """Those that no visible mention has."""
    left = _under(connection, {key for _, key in nodes})
    return set(nodes) - {name.node for name in left if not name.hidden}


def spelling_ids(
    connection: Connection, names: Collection[Spelling]
) -> dict[Spelling, tuple[int, int | None]]:
    """The ids of each spelling and of its entity, made if they are new."""
    theirs = among(connection, spellings.c.name_key, {name.name_key for name in names})
    ids = {name: (row.id, row.entity_id) for name, row in _stored(connection, theirs).items()}
    if new := [name for name in names if name not in ids]:
        owners, rows = _owners(connection, Rules(connection, _keys(new)), new), []
        for number, name, owner in zip(count(next_id(connection, spellings)), new, owners):
            ids[name] = number, owner
            is_mixed = not (name.spelling.isupper() or name.spelling.islower())
            rows.append((number, *name[:3], is_mixed, owner, 0, *name[3:]))
        insert_rows(connection, spellings, rows)
    return ids


def _found_record(outcome: Outcome, own: Iterable[Spelling]) -> Record | None:
    """What its mentions are linked to, leaving out those that were merged into it."""
    texts = [name.record for name in own if name.record and name.node == outcome.origin]
    if not texts or outcome.origin[0] != outcome.key[0]:
        return None
    record = stored_record(max(texts, key=lambda text: (len(text), text)))
    if record and outcome.unlinked:  # the files' own dates still tell it from its namesakes
        return None if record.name else replace(record, id="", same_as=())
    return record


def _curated_record(
    outcome: Outcome, found: Record | None, authorities: Authorities
) -> Record | None:
    """A curator's URI replaces the record, unless it is of a file that the record is not in."""
    if not (uri := outcome.authority):
        return found
    chosen = record_with(uri, outcome.key[0], authorities)
    if chosen or not found or rules_out(uri, found):
        return chosen or Record(outcome.key[0], uri, "")
    is_known = same_uri_key(uri) in map(same_uri_key, found.uris)
    return found if is_known else replace(found, same_as=(*found.same_as, uri))


def _bare_name(outcome: Outcome, own: dict[Spelling, int], record: Record | None) -> str:
    """In the end any spelling serves, but none of a name that was merged into it comes first."""
    if outcome.given_name and outcome.renamed:
        return outcome.given_name
    full, every = Counter[str](), Counter[str]()
    for name, number in own.items():
        every[name.spelling] += number
        if name.node == outcome.key and not name.short_key:
            full[name.spelling] += number
    if full and not is_identity(outcome.key[1]):
        return shown.best_spelling(full)
    if not full and outcome.given_name and not record:
        return outcome.given_name
    return shown.name_of_identity(outcome.key[0], record, full or every)


def _other_names(outcome: Outcome, own: Iterable[Spelling]) -> str:
    """Every spelling and short form, and the names that it had before corrections."""
    names = {key for _, key in outcome.members if not is_identity(key)}
    names.update(form for one in own for form in (one.name_key, one.spelling.lower()))
    return " ".join(sorted(names))


def _description(
    outcome: Outcome, own: dict[Spelling, int], authorities: Authorities
) -> dict[str, Any]:
    kind = outcome.key[0]
    found = _found_record(outcome, own)
    record = _curated_record(outcome, found, authorities)
    is_found = bool(found and record and found.id == record.id and not outcome.unlinked)
    name = _bare_name(outcome, own, found if is_found else None)
    return {
        "bare_name": name,
        "family_key": shown.family_key(name, kind),
        "words": completion_words(name, _other_names(outcome, own)),
        "authority": outcome.authority or (record.uris[0] if record and record.uris else None),
        "given_name": outcome.given_name,
        "renamed": outcome.renamed,
        "record": record and record_json(record),
        "identity": outcome.origin[1] if is_found else None,
        "latitude": record and record.latitude,
        "longitude": record and record.longitude,
    }


def _tell_apart(connection: Connection, families: set[Key]) -> None:
    theirs = among(connection, entities.c.family_key, {key for _, key in families})
    members, renamed = defaultdict(list), []
    columns = entities.c["id", "type", "name_key", "name", "bare_name", "family_key", "record"]
    for row in connection.execute(select(*columns, entities.c.renamed).where(theirs)):
        members[row.type, row.family_key].append(row)
    for (kind, _), rows in members.items():
        rows.sort(key=lambda row: row.name_key)
        bearers = [
            shown.Bearer(
                r.bare_name,
                stored_record(r.record),
                r.renamed,
                not (is_identity(r.name_key) or r.record),
            )
            for r in rows
        ]
        named = zip(rows, shown.shown_names(kind, bearers), strict=True)
        renamed += [{"own": row.id, "name": name} for row, name in named if name != row.name]
    _update(connection, entities, renamed)


def _describe(connection: Connection, ids: Collection[int]) -> set[Key]:
    """Give the families in which the shown names may have to change."""
    rows = connection.execute(select(entities).where(among(connection, entities.c.id, ids))).all()
    own: dict[int, dict[Spelling, int]] = defaultdict(dict)
    for name, row in _stored(connection, among(connection, spellings.c.entity_id, ids)).items():
        own[row.entity_id][name] = row.mentions
    rules, authorities = (
        Rules(connection, {r.name_key for r in rows}),
        StoredAuthorities(connection),
    )
    outcomes = [rules.outcome((row.type, row.name_key)) for row in rows]
    public_ids = ids_of(connection, {outcome.origin for outcome in outcomes})
    changed, reworded, families = [], [], set()
    for row, outcome in zip(rows, outcomes, strict=True):
        values = _description(outcome, own[row.id], authorities)
        values["public_id"] = public_ids[outcome.origin]
        stored = row._mapping
        if any(stored[column] != value for column, value in values.items()):
            changed.append({"own": row.id, "name": values["bare_name"], **values})
            reworded.append((row.id, row.words, values["words"]))
            families |= {(row.type, row.family_key or ""), (row.type, values["family_key"])}
    _update(connection, entities, changed)
    reword(connection, reworded)
    return families


def describe(connection: Connection, ids: Collection[int]) -> None:
    """Give each its name and record, or drop it if no mention is left."""
    unused = among(connection, entities.c.id, ids) & (entities.c.mentions == 0)
    left = entities.c["id", "words", "type", "family_key"]
    gone = connection.execute(delete(entities).where(unused).returning(*left)).all()
    reword(connection, ((row.id, row.words, "") for row in gone))
    families = {(row.type, row.family_key or "") for row in gone}
    if families := families | _describe(connection, ids):
        _tell_apart(connection, families)


def describe_all(connection: Connection, *conditions: ColumnElement[bool]) -> None:
    ids = connection.scalars(select(entities.c.id).where(*conditions)).all()
    for at in range(0, len(ids), _ENTITIES_AT_A_TIME):
        describe(connection, ids[at : at + _ENTITIES_AT_A_TIME])


def describe_bearers(connection: Connection, keys: Collection[str]) -> None:
    describe(connection, {row.entity_id for row in _under(connection, keys).values()} - {None})


def recount(
    connection: Connection, spelt: Counter[int], occurring: Iterable[Sequence[int]], sign: int
) -> set[int]:
    """Add (1) or take away (-1) mentions: by spelling, and as (entity, mentions, about).

    Give the entities, which are then to be described.
    """
    sums: dict[int, list[int]] = defaultdict(lambda: [0, 0, 0])
    for entity, number, about in occurring:
        own = sums[entity]
        own[:] = own[0] + sign * number, own[1] + sign, own[2] + sign * about
    add_to(connection, spellings, ["mentions"], [(sign * n, key) for key, n in spelt.items()])
    add_to(connection, entities, _COUNTS, [(*own, key) for key, own in sums.items()])
    if sign < 0:
        unused = among(connection, spellings.c.id, spelt) & (spellings.c.mentions == 0)
        connection.execute(delete(spellings).where(unused))
    return set(sums)


def _count_afresh(connection: Connection, ids: set[int]) -> None:
    connection.execute(delete(occurrences).where(among(connection, occurrences.c.entity_id, ids)))
    pair = mentions.c.document_id, spellings.c.entity_id
    is_subject = case((mentions.c.role.is_(None), 1), else_=0)
    about = func.sum(func.coalesce(mentions.c.about, is_subject * PLAIN_ABOUT))
    summed = (
        select(*pair, func.count(), func.max(mentions.c.score), func.sum(is_subject))
        .add_columns(case((about > MOST_ABOUT, MOST_ABOUT), else_=about))
        .join_from(spellings, mentions, mentions.c.spelling_id == spellings.c.id)
        .where(among(connection, spellings.c.entity_id, ids))
        .group_by(*pair)
    )
    connection.execute(insert(occurrences).from_select(occurrences.c.keys(), summed))
    sums = func.sum(occurrences.c.mentions), func.count(), func.sum(occurrences.c.about)
    own = occurrences.c.entity_id == entities.c.id
    counts = {
        name: select(func.coalesce(total, 0)).where(own).scalar_subquery()
        for name, total in zip(_COUNTS, sums, strict=True)
    }
    connection.execute(update(entities).where(among(connection, entities.c.id, ids)).values(counts))


def regroup(connection: Connection, keys: Collection[str]) -> None:
    """Bring entities in line with the corrections. `keys` are all that a change bears on."""
    stored = _under(connection, keys)
    owners = _owners(connection, Rules(connection, _keys(stored)), list(stored))
    moves, changed = [], set[int]()
    for row, owner in zip(stored.values(), owners, strict=True):
        if owner != row.entity_id:
            moves.append({"own": row.id, "entity_id": owner})
            changed.update(filter(None, (owner, row.entity_id)))
    _update(connection, spellings, moves)
    _count_afresh(connection, changed)
    emptied = among(connection, entities.c.id, changed) & (entities.c.mentions == 0)
    gone = connection.execute(select(*entities.c["public_id", "type", "name_key"]).where(emptied))
    leave_forwarding(connection, {own: (kind, key) for own, kind, key in gone if own})
    describe(connection, changed.union(filter(None, owners)))


def identity_of(record: Record) -> str:
    return identity_key(record.type, same_uri_key(record.id) if "://" in record.id else record.id)


def bare_key(entity: Row[Any]) -> str:
    return name_of(entity.bare_name, entity.type).key
