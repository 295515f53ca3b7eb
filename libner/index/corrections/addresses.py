"""Which entity a correction means, and how it goes on meaning it as identities come and go.

A correction has a name, which people read, and a token that says which bearer of the name it is.
One without a token is about the name. It is bound when an identity takes most of the mentions.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, exists, func, select, true

from libner.errors import LibnerError
from libner.index.authorities import StoredAuthorities
from libner.index.bulk import among
from libner.index.corrections.correction import (
    COLUMNS,
    Correction,
    Reach,
    bare_name,
    identity_in,
    identity_key,
    is_identity,
    reach_of,
    token_for,
)
from libner.index.corrections.rules import Key
from libner.index.entities import bare_key, identity_of, stored_record
from libner.index.lookup import entities_named, entity_rows
from libner.index.tables import corrections, entities, spellings
from libner.names import shown
from libner.names.records import Authorities, Record
from libner.names.spellings import name_of
from libner.names.uris import record_with, rules_out

_CONTENT = list(corrections.c)[: len(COLUMNS)]
# A merge, retype or block of a plain name needs no binding, since it takes every bearer along.
_ABOUT_ONE_BEARER = ("rename", "authority", "unlink", "add")
_MOST_FAULTS = 20
_WITH_A_TARGET = ("merge", "move", "rename", "retype")


def held(connection: Connection, which: ColumnElement[bool] | None = None) -> dict[int, Correction]:
    query = select(*_CONTENT).where(true() if which is None else which).order_by(corrections.c.id)
    return {row[0]: Correction(*row[1:]) for row in connection.execute(query)}


def _has_namesakes(connection: Connection, entity: Row[Any]) -> bool:
    key = bare_key(entity)
    family = select(*entities.c["type", "bare_name"]).where(
        entities.c.family_key == entity.family_key,
        entities.c.type == entity.type,
        entities.c.id != entity.id,
    )
    spelt = (spellings.c.name_key == key) & (spellings.c.type == entity.type)
    return any(bare_key(other) == key for other in connection.execute(family)) or bool(
        connection.scalar(select(exists().where(spelt, spellings.c.entity_id != entity.id)))
    )


def token_of(connection: Connection, entity: Row[Any], name: str | None = None) -> str:
    """For a correction that calls the entity by `name`, or else as it is shown."""
    name = name or entity.name
    reach = Reach.ONLY if _has_namesakes(connection, entity) else Reach.NAME_TOO
    if entity.name != entity.bare_name and name.casefold() == entity.name.casefold():
        reach = Reach.QUALIFIED
    identity = entity.name_key if is_identity(entity.name_key) else None
    return token_for(entity.type, name, reach, identity)


def about(connection: Connection, entity: Row[Any], one: Correction) -> Correction:
    """`one`, as a correction of this entity. A name that is all there is to it needs no token."""
    token = token_of(connection, entity, one.name)
    is_plain = reach_of(token) == Reach.NAME_TOO and not identity_in(token)
    return one._replace(entity=None if is_plain else token)


def _bearers(connection: Connection, kind: str, name: str) -> Sequence[Row[Any]]:
    return entity_rows(connection, entities_named(connection, f"{kind}:{name}"))


def joined_by(connection: Connection, own: Row[Any], one: Correction) -> Row[Any] | None:
    """The other entity with which this rename or retype would make `own` one."""
    kind, name = one.new_type or one.type, one.new_name or own.bare_name
    found = _bearers(connection, kind, name)
    if one.action == "retype" and len(found) > 1:  # it joins those that are not identified
        found = [row for row in found if row.name_key == name_of(name, kind).key]
    if len(found) != 1 or found[0].id == own.id:
        return None
    is_exact = found[0].name.casefold() == name.casefold()
    is_namesake = kind == own.type and bare_key(found[0]) == bare_key(own)
    return found[0] if is_exact or not is_namesake else None


def with_target(connection: Connection, own: Row[Any], one: Correction) -> Correction:
    """A rename, split or retype: does its new name join an entity, or stand beside namesakes?"""
    kind, name = one.target
    if other := joined_by(connection, own, one):
        return one._replace(new_entity=token_of(connection, other, name))
    family = entities.c.family_key == shown.family_key(name, kind)
    key = name_of(one.new_name or own.bare_name, kind).key
    alike = [
        row
        for row in connection.execute(select(entities).where(family, entities.c.type == kind))
        if bare_key(row) == key and (row.id != own.id or one.part)
    ]
    if not alike:
        return one
    if one.action == "retype":  # it joins those that are not identified
        return one._replace(new_entity=token_for(kind, name, Reach.ONLY, None))
    apart = identity_key(kind, name, own.name_key, one.part)
    return one._replace(new_entity=token_for(kind, name, Reach.NEW, apart))


def _meant(connection: Connection, kind: str, name: str) -> Row[Any] | None:
    """Another spelling of an entity is only that spelling: `U.S` is not all `United States`."""
    found = _bearers(connection, kind, name)
    keys = name_of(name, kind).key, shown.family_key(name, kind)
    return found[0] if len(found) == 1 and bare_key(found[0]) in keys else None


def refuse_if_ambiguous(connection: Connection, rows: Sequence[Correction]) -> None:
    """For rows that someone has typed. A block may well be of all who bear a name."""
    named = {
        (kind, name)
        for one in rows
        if one.action not in ("add", "reject", "block")
        for kind, name, token in [(one.type, one.name, one.entity), (*one.target, one.new_entity)]
        if not token and (name == one.name or one.action in ("merge", "move"))
        if kind == one.type or one.action != "retype"
    }
    keys = {shown.family_key(name, kind) for kind, name in named}
    query = select(*entities.c["type", "family_key"]).where(
        among(connection, entities.c.family_key, keys)
    )
    sizes = Counter(map(tuple, connection.execute(query)))
    faults = [
        f"'{kind}:{name}' stands for several names: give {choices(found)}."
        for kind, name in sorted(named)
        if sizes[kind, shown.family_key(name, kind)] > 1
        and len(found := _bearers(connection, kind, name)) > 1
    ]
    if faults:
        raise LibnerError("\n".join([*faults[:_MOST_FAULTS], "Nothing was changed."]))


def choices(rows: Sequence[Row[Any]]) -> str:
    return " or ".join(repr(f"{row.type}:{row.name}") for row in rows[:5])


def addressed(connection: Connection, rows: Sequence[Correction]) -> list[Correction]:
    """Rows of a sheet. Those that have no tokens mean the entities now shown under their names."""
    names = {name for one in rows if one.action != "add" for name in (one[1:3], one.target)}
    keys = {(kind, shown.family_key(name, kind)): name for kind, name in names}
    theirs = among(connection, entities.c.family_key, {key for _, key in keys})
    query = select(*entities.c["type", "family_key", "name_key"]).where(theirs)
    identified = {
        (kind, family) for kind, family, key in connection.execute(query) if is_identity(key)
    }

    def address(one: Correction) -> Correction:
        families = {(kind, shown.family_key(name, kind)) for kind, name in (one[1:3], one.target)}
        if one.action in ("add", "reject") or not (one.part or families & identified):
            return one
        own = _meant(connection, one.type, one.name)
        one = about(connection, own, one) if own and not one.entity else one
        if one.new_entity or not (one.new_name or one.new_type):
            return one
        if one.action in ("rename", "split", "retype"):
            return with_target(connection, own, one) if own else one
        other = _meant(connection, *one.target)
        return one._replace(new_entity=other and token_of(connection, other, one.new_name))

    return list(map(address, rows))


def _identity_for(uri: str, kind: str, authorities: Authorities) -> str:
    return identity_of(record_with(uri, kind, authorities) or Record(kind, uri, ""))


class _Bearers:
    """Of some names: the mentions that each identity has, and under None the rest."""

    def __init__(self, connection: Connection, keys: Iterable[str]) -> None:
        self._mentions: dict[Key, Counter[str | None]] = defaultdict(Counter)
        self._records: dict[str | None, Record | None] = {}
        parts = select(corrections.c.part).where(corrections.c.part.is_not(None))
        query = select(spellings).where(
            among(connection, spellings.c.name_key, keys),
            ~spellings.c.hidden,
            func.coalesce(spellings.c.identity, "").not_in(parts),
        )
        for row in connection.execute(query):
            self._mentions[row.type, row.name_key][row.identity] += row.mentions
            self._records[row.identity] = stored_record(row.record)

    def principal(
        self, name: Key, said: Sequence[Correction], linked: str | None = None
    ) -> str | None:
        """The one that is `said` to bear the name, or else the one with the most mentions."""
        counts = self._mentions[name]
        fits = {key: _fit(said, self._records[key]) for key in counts if key}
        fits |= {linked: 2} if linked and linked in fits else {}
        able = [key for key in counts if not key or fits[key] >= 0]
        return min(able, key=lambda k: (-fits.get(k or "", 0), -counts[k], k or ""), default=None)


def _fit(said: Sequence[Correction], record: Record | None) -> int:
    fits = [shown.fit(one.new_name or one.name, record) for one in said]
    is_other = record and any(one.authority and rules_out(one.authority, record) for one in said)
    return -1 if is_other or -1 in fits else max(fits)


def newly_bound(connection: Connection, ids: Iterable[int] | None = None) -> dict[int, Correction]:
    """Those corrections, of these or of all, that can now say which identity they mean."""
    c, has_identity = corrections.c, spellings.c.identity.is_not(None)
    is_open = c.identity.is_(None) & c.action.in_(_ABOUT_ONE_BEARER) & c.entity.is_(None)
    is_open &= (c.action != "add") | c.authority.is_not(None)
    aims = c.new_identity.is_(None) & c.action.in_(_WITH_A_TARGET)
    which = (
        (is_open & exists().where(spellings.c.name_key == c.name_key, has_identity))
        | (aims & exists().where(spellings.c.name_key == c.new_key, has_identity))
        | (
            c.action.in_(("authority", "dismiss"))
            & c.authority.is_not(None)
            & c.new_identity.is_(None)
        )
    )
    rows = held(connection, which if ids is None else which & among(connection, c.id, ids))
    if not rows:
        return {}
    bearers = _Bearers(connection, {k for one in rows.values() for k in one.name_keys() if k})
    authorities = StoredAuthorities(connection)
    linked = {
        number: _identity_for(one.authority, one.type, authorities)
        for number, one in rows.items()
        if one.authority
    }
    known = has_identity & among(connection, spellings.c.identity, linked.values())
    live = set(connection.scalars(select(spellings.c.identity).where(known)))
    said: dict[tuple[str, str | None], list[Correction]] = defaultdict(list)
    for one in reversed(rows.values()):
        if not one.entity and not one.part and one.action in _ABOUT_ONE_BEARER:
            key, new_key = one.name_keys()
            later = said[one.type, new_key] if new_key and new_key != key else []
            said[one.type, key] += [one, *later]
    bound = {
        n: _bound(one, said[one.type, one.name_keys()[0]], bearers, linked.get(n), live)
        for n, one in rows.items()
    }
    return {number: one for number, one in bound.items() if one != rows[number]}


def _bound(
    one: Correction,
    said: Sequence[Correction],
    bearers: _Bearers,
    linked: str | None,
    live: set[Any],
) -> Correction:
    """`said` are the corrections that say who bears its name, and are not bound yet."""
    key, new_key = one.name_keys()
    if one.action == "dismiss":
        return one._replace(new_entity=token_for(*one.target, Reach.ONLY, linked))
    if key and one in said:
        own = bearers.principal((one.type, key), said, linked)
        one = one._replace(entity=own and token_for(one.type, one.name, Reach.NAME_TOO, own))
    if one.action == "authority" and linked in live:
        return one._replace(new_entity=token_for(*one.target, Reach.ONLY, linked))
    # Someone known who was given a new name does not become whoever else turns up with it.
    stays = one.action == "rename" and (key == new_key or identity_in(one.entity))
    is_open = reach_of(one.new_entity) == Reach.NAME_TOO and not identity_in(one.new_entity)
    kind, name = one.target
    if new_key and is_open and not stays and (other := bearers.principal((kind, new_key), [one])):
        return one._replace(new_entity=token_for(kind, name, Reach.NAME_TOO, other))
    return one


def _passed(token: str | None, kind: str, name: str, successors: Mapping[Key, Key]) -> str | None:
    _, heir = successors.get((kind, identity_in(token) or ""), (kind, ""))
    if is_identity(heir):
        return token_for(kind, name, reach_of(token), heir)
    if heir != name_of(bare_name(name, token), kind).key:
        return token  # the identity may come back
    is_plain = reach_of(token) == Reach.NAME_TOO
    return None if is_plain else token_for(kind, name, reach_of(token), None)


def passed_on(connection: Connection, successors: Mapping[Key, Key]) -> dict[int, Correction]:
    """The corrections of identities that are no more, as corrections of their successors."""
    gone = {key for _, key in successors}
    which = among(connection, corrections.c.identity, gone)
    rows = held(connection, which | among(connection, corrections.c.new_identity, gone))
    passed = {
        number: one._replace(
            entity=_passed(one.entity, one.type, one.name, successors),
            new_entity=_passed(one.new_entity, *one.target, successors),
        )
        for number, one in rows.items()
    }
    return {number: one for number, one in passed.items() if one != rows[number]}


def _as_before(later: Correction, undone: Correction, made: Key) -> Correction:
    """`later`, calling the entity what it was called before `undone` made it `made`."""
    own = None, identity_in(undone.entity), identity_in(undone.new_entity)
    key, new_key = later.name_keys()
    if later.new_name and later.action in ("merge", "move", "dismiss"):
        is_its = (later.new_type, new_key) == made and identity_in(later.new_entity) in own
        former = {"new_type": undone.type, "new_name": undone.name, "new_entity": undone.entity}
        later = later._replace(**former) if is_its else later  # type: ignore[arg-type]
    if (later.type, key) != made or identity_in(later.entity) not in own or later.action == "add":
        return later
    kept = later.new_entity if later.type == undone.type and later.new_name else None
    return later._replace(type=undone.type, name=undone.name, entity=undone.entity, new_entity=kept)


def stranded(
    connection: Connection, gone: Mapping[int, Correction], edited: Mapping[int, Correction]
) -> dict[int, Correction]:
    """Later corrections that know an entity only by what a rename or retype in `gone` made it."""
    found: dict[int, Correction] = {}
    for number, one in sorted(gone.items(), reverse=True):
        key, new_key = one.name_keys()
        if one.action not in ("rename", "retype") or one.part or not new_key:
            continue
        made, is_apart = (one.target[0], new_key), reach_of(one.new_entity) == Reach.NEW
        if (
            (edit := edited.get(number))
            and edit.all_keys() == one.all_keys()
            and edit[1:4] == one[1:4]
        ):
            continue
        spelt = exists().where(spellings.c.type == made[0], spellings.c.name_key == new_key)
        if not is_apart and (made == (one.type, key) or connection.scalar(select(spelt))):
            continue  # the name stands without it
        c = corrections.c
        later = held(
            connection, ((c.name_key == new_key) | (c.new_key == new_key)) & (c.id > number)
        )
        for own, row in (later | {n: row for n, row in found.items() if n > number}).items():
            is_its = not is_apart or identity_in(one.new_entity) in row.all_keys()
            if own not in gone and is_its and (said := _as_before(row, one, made)) != row:
                found[own] = said
    return found
