"""Corrections of entities that the index has, made one by one."""

from collections.abc import Container, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, select

from libner.errors import LibnerError
from libner.index.corrections.addresses import (
    about,
    choices,
    held,
    joined_by,
    token_of,
    with_target,
)
from libner.index.corrections.correction import Correction, Listed, Reach, checked, token_for
from libner.index.corrections.history import known_types, record
from libner.index.corrections.rules import fingerprint_of
from libner.index.database import write_transaction
from libner.index.entities import bare_key, stored_record
from libner.index.fulltext import text_of
from libner.index.lookup import (
    collection_id,
    documents_named,
    entities_named,
    entity_rows,
    find_entities,
    is_blocked,
    names_meant,
    why_unknown,
)
from libner.index.tables import corrections, documents, mentions, occurrences, spellings
from libner.index.types import split_type, type_among
from libner.names.finding import Letters
from libner.names.spellings import LONGEST, name_of, spelling_of


class Within(NamedTuple):
    """The mentions to which a correction is confined."""

    collection: str | None = None
    documents: Sequence[str] = ()  # public ids or paths
    start: int | None = None  # of one mention, in the one document
    spelling: str | None = None


EVERYWHERE = Within()


class WouldMergeError(LibnerError):
    """A rename or retype would make two entities one, and was not allowed to."""


def _refuse_if_blocked(connection: Connection, typed: str) -> None:
    if is_blocked(connection, typed):
        raise LibnerError(why_unknown(connection, typed))


def _entity(
    connection: Connection, typed: str, likely_type: str | None = None, besides: Container[int] = ()
) -> Row[Any]:
    found = entity_rows(connection, entities_named(connection, typed))
    if not found:
        _refuse_if_blocked(connection, typed)
        if full := entity_rows(connection, find_entities(connection, typed)):
            raise LibnerError(
                f"{typed!r} is only a short form of {choices(full)}: give the full name to "
                "correct all its mentions, or `reject` single ones."
            )
        bare = split_type(typed, known_types(connection))[1]
        if near := entity_rows(connection, find_entities(connection, bare)):
            raise LibnerError(f"The index has no name {typed!r}: did you mean {choices(near)}?")
        raise LibnerError(why_unknown(connection, typed))
    found = [row for row in found if row.id not in besides] or found
    found = [row for row in found if row.type == likely_type] or found
    if len(found) > 1:
        has_types = len({row.type for row in found}) == len(found)
        problem = "has more than one type" if has_types else "stands for several names"
        raise LibnerError(f"{typed!r} {problem}: give {choices(found)}.")
    return found[0]


def one_document(connection: Connection, typed: str) -> tuple[int, str]:
    """Its row id and public id."""
    named = documents_named(connection, typed).add_columns(documents.c.public_id)
    found, *others = connection.execute(named.limit(2)).all()
    if others:
        raise LibnerError(
            f"{typed!r} is the path of several documents: give the id that `libner entity` lists."
        )
    return found.id, found.public_id


def _anchor(connection: Connection, document: str, start: int) -> tuple[Row[Any], dict[str, Any]]:
    """The mention that starts there, and the fields by which a correction finds it again."""
    key, public_id = one_document(connection, document)
    query = (
        select(mentions.c.end_offset, *spellings.c["type", "entity_id"])
        .join_from(mentions, spellings, spellings.c.id == mentions.c.spelling_id)
        .where(mentions.c.document_id == key, mentions.c.start_offset == start, ~mentions.c.hidden)
    )
    mention = connection.execute(query).first() if 0 <= start < 2**31 else None
    if mention is None:
        raise LibnerError(
            f"No mention starts at {start} in {document}: `libner entity` lists the starts."
        )
    text = text_of(connection, key)
    letters, words = Letters(text), text[start : mention.end_offset][:LONGEST]
    before, after = letters.context((start, start + len(words)))
    return mention, {
        "document": public_id,
        "fingerprint": fingerprint_of(text),
        "spelling": " ".join(words.split()),
        "before": before or None,
        "after": after or None,
        "occurrence": 1 + sum(end <= start for _, end in letters.best_places(words, before, after)),
    }


def _places(connection: Connection, entity: Row[Any], within: Within) -> list[dict[str, Any]]:
    """The fields that confine a correction, for each one that it takes."""
    called = repr(f"{entity.type}:{entity.name}")
    if within.start is not None:
        if len(within.documents) != 1:
            raise LibnerError("A start needs the one document in which the mention stands.")
        mention, anchor = _anchor(connection, within.documents[0], within.start)
        if mention.entity_id != entity.id:
            raise LibnerError(f"The mention at {within.start} is not one of {called}.")
        return [anchor]
    spelling = within.spelling and " ".join(within.spelling.split())
    spelt = select(*spellings.c["name_key", "short_key"]).where(spellings.c.entity_id == entity.id)
    keys = {short or key for key, short in connection.execute(spelt)}
    if spelling and name_of(spelling, entity.type).key not in keys:
        raise LibnerError(f"{called} is never spelt {spelling!r}: see `libner entity`.")
    holders = select(documents.c.id).join(occurrences, occurrences.c.document_id == documents.c.id)
    holders = holders.where(occurrences.c.entity_id == entity.id).limit(1)
    if within.collection:
        holders = holders.where(
            documents.c.collection_id == collection_id(connection, within.collection)
        )
        if not connection.scalar(holders):
            raise LibnerError(f"The collection {within.collection!r} has no mention of {called}.")
    places = {}
    for typed in within.documents:
        key, public_id = one_document(connection, typed)
        if not connection.scalar(holders.where(documents.c.id == key)):
            raise LibnerError(f"{typed} has no mention of {called}.")
        places[key] = {
            "document": public_id,
            "fingerprint": fingerprint_of(text_of(connection, key)),
        }
    everywhere = [{"collection": within.collection or None}]
    return [{**place, "spelling": spelling or None} for place in places.values() or everywhere]


def _drafts(
    connection: Connection, entity: Row[Any], action: str, within: Within, **values: str | None
) -> list[Correction]:
    types, named = known_types(connection), {"type": entity.type, "name": entity.name}
    places = [
        {field: value and str(value) for field, value in place.items()}
        for place in _places(connection, entity, within)
    ]
    return [
        about(connection, entity, checked(types, action=action, **named, **values, **place))
        for place in places
    ]


def _aimed(connection: Connection, one: Correction, target: Row[Any]) -> Correction:
    return one._replace(new_entity=token_of(connection, target))


def _called_anew(
    connection: Connection, entity: Row[Any], one: Correction, may_merge: bool = True
) -> Correction:
    """A rename, retype or split."""
    if not may_merge and (other := joined_by(connection, entity, one)):
        both = (f"{row.type}:{row.name} ({_mentions(row)})" for row in (entity, other))
        raise WouldMergeError("This would merge {} with {}.".format(*both))
    one = with_target(connection, entity, one)
    if not one.new_entity:  # or the name would vanish into a blocked one
        _refuse_if_blocked(connection, "{}:{}".format(*one.target))
    return one


def _mentions(entity: Row[Any]) -> str:
    return f"{entity.mentions:,} mention{'s' * (entity.mentions != 1)}"


def _merging(
    connection: Connection, typed: str, target: Row[Any], within: Within
) -> list[Correction]:
    """None if it is the target already."""
    if not entities_named(connection, typed) and target.id in find_entities(connection, typed):
        # So far only a short form that has joined the target. From now on it counts everywhere.
        short = spelling_of(names_meant(connection, typed)[0][1], target.type)
        one = Correction("merge", target.type, short, target.type, target.name)
        return [one._replace(collection=within.collection or None)]
    entity, new = _entity(connection, typed, target.type), {"new_type": target.type}
    if entity.id == target.id:
        return []
    return _drafts(connection, entity, "merge", within, **new, new_name=target.name)


def _called_alike(connection: Connection, names: Sequence[str], other: str) -> set[int]:
    """The entities that both `other` and one of `names` call by their own name, or by id.

    To merge `ORG:Chicago` into `Chicago` means another Chicago.
    """
    types = known_types(connection)

    def calls(typed: str, row: Row[Any]) -> bool:
        name = split_type(typed, types)[1]
        return name in (row.public_id, row.name) or name_of(name, row.type).key == bare_key(row)

    return {
        row.id
        for name in names
        if len(found := entity_rows(connection, entities_named(connection, name))) == 1
        for row in found
        if calls(name, row) and calls(other, row)
    }


def merge(
    connection: Connection, names: Sequence[str], into: str, collection: str | None = None
) -> list[Listed]:
    with write_transaction(connection):
        ids = [key for name in names for key in entities_named(connection, name)]
        types = {row.type for row in entity_rows(connection, ids)}
        likely = types.pop() if len(types) == 1 else None
        target = _entity(connection, into, likely, _called_alike(connection, names, into))
        drafts = (
            one for name in names for one in _merging(connection, name, target, Within(collection))
        )
        return record(
            connection, [_aimed(connection, one, target) for one in dict.fromkeys(drafts)]
        )


def move(connection: Connection, name: str, into: str, within: Within) -> list[Listed]:
    """Some of an entity's mentions, to another entity."""
    with write_transaction(connection):
        entity = _entity(connection, name)
        target = _entity(connection, into, entity.type, _called_alike(connection, [name], into))
        if entity.id == target.id:
            return []
        drafts = _drafts(
            connection, entity, "move", within, new_type=target.type, new_name=target.name
        )
        return record(connection, [_aimed(connection, one, target) for one in drafts])


def split(
    connection: Connection, name: str, new_name: str | None, within: Within, may_merge: bool = True
) -> list[Listed]:
    """Some of an entity's mentions, to one new entity."""
    with write_transaction(connection):
        entity = _entity(connection, name)
        new_name = new_name and split_type(new_name, [entity.type])[1]
        first, *others = _drafts(connection, entity, "split", within, new_name=new_name)
        first = _called_anew(connection, entity, first, may_merge) if first.new_name else first
        called = entity.type, first.new_name or entity.bare_name
        token = token_for(*called, Reach.ONLY, first.part)
        moves = [
            one._replace(action="move", new_type=called[0], new_name=called[1], new_entity=token)
            for one in others
        ]
        return record(connection, [first, *moves])


def rename(
    connection: Connection,
    name: str,
    new_name: str,
    collection: str | None = None,
    may_merge: bool = True,
) -> list[Listed]:
    """If another entity of its type has the new name, the two become one."""
    with write_transaction(connection):
        entity = _entity(connection, name)
        new_name = split_type(new_name, [entity.type])[1]
        if entity.renamed and entity.name == new_name:
            return []
        [one] = _drafts(connection, entity, "rename", Within(collection), new_name=new_name)
        return record(connection, [_called_anew(connection, entity, one, may_merge)])


def retype(
    connection: Connection,
    name: str,
    new_type: str,
    collection: str | None = None,
    may_merge: bool = True,
) -> list[Listed]:
    with write_transaction(connection):
        kind = type_among(new_type, known_types(connection))
        named = entity_rows(connection, entities_named(connection, name))
        others = {row.type for row in named} - {kind}
        entity = _entity(connection, name, others.pop() if len(others) == 1 else None)
        if entity.type == kind:
            return []
        [one] = _drafts(connection, entity, "retype", Within(collection), new_type=kind)
        return record(connection, [_called_anew(connection, entity, one, may_merge)])


def block(
    connection: Connection, names: Sequence[str], collection: str | None = None
) -> list[Listed]:
    with write_transaction(connection):
        blocked = {row.id: row for row in (_entity(connection, name) for name in names)}
        drafts = (_drafts(connection, row, "block", Within(collection)) for row in blocked.values())
        return record(connection, [one for own in drafts for one in own])


def set_authority(
    connection: Connection, name: str, uri: str, within: Within = EVERYWHERE
) -> list[Listed]:
    """If the record has an entity already, the two become one."""
    with write_transaction(connection):
        entity = _entity(connection, name)
        if entity.authority == uri.strip():
            return []
        return record(connection, _drafts(connection, entity, "authority", within, authority=uri))


def unlink(connection: Connection, name: str, within: Within = EVERYWHERE) -> list[Listed]:
    with write_transaction(connection):
        entity = _entity(connection, name)
        known = stored_record(entity.record)
        if not (known and (known.uris or known.name)):
            return []
        return record(connection, _drafts(connection, entity, "unlink", within))


def dismiss(connection: Connection, name: str, other: str) -> list[Listed]:
    """Turn down the suggestion that `name` is `other`: a name, or the URI of a record."""
    with write_transaction(connection):
        entity = _entity(connection, name)
        if "://" in other:
            [one] = _drafts(connection, entity, "dismiss", EVERYWHERE, authority=other)
        else:
            target = _entity(
                connection, other, entity.type, _called_alike(connection, [name], other)
            )
            if target.id == entity.id:
                raise LibnerError(f"{name!r} and {other!r} are one: see `libner curate split`.")
            new = {"new_type": target.type, "new_name": target.name}
            [one] = _drafts(connection, entity, "dismiss", EVERYWHERE, **new)
            one = _aimed(connection, one, target)
        is_known = one in held(connection, corrections.c.action == "dismiss").values()
        return [] if is_known else record(connection, [one])


def reject(connection: Connection, document: str, start: int) -> list[Listed]:
    """The mention that starts there, in the document with that public id or path."""
    with write_transaction(connection):
        mention, anchor = _anchor(connection, document, start)
        return record(
            connection, [Correction("reject", mention.type, anchor.pop("spelling"), **anchor)]
        )


def record_listed(connection: Connection, names: Iterable[Correction]) -> list[Listed]:
    """Those that are not on the list yet."""
    known = {one.as_typed() for one in held(connection, corrections.c.action == "add").values()}
    return record(connection, (one for one in dict.fromkeys(names) if one not in known))


def listed_name(types: Sequence[str], typed: str, kind: str | None, uri: str | None) -> Correction:
    """From `TYPE:NAME`, or from a name that is of type `kind`."""
    kinds, name = split_type(typed, types)
    if name != typed.strip():
        kind = kinds[0]
    if not kind:
        raise LibnerError(f"{typed!r} has no type: write it as TYPE:NAME, or give --type.")
    return checked(types, action="add", type=kind, name=name, authority=uri)


def add_names(
    connection: Connection, names: Sequence[str], kind: str | None = None
) -> list[Listed]:
    """Put them on the library's own list, so that they are found wherever they stand."""
    with write_transaction(connection):
        types = known_types(connection)
        return record_listed(connection, [listed_name(types, name, kind, None) for name in names])
