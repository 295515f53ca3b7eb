"""The list of corrections, and the one way in which it changes and the index follows."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import groupby

from sqlalchemy import ColumnElement, Connection, delete, exists, false, func, select, true

from libner.errors import LibnerError
from libner.index.bulk import among, insert_rows
from libner.index.corrections import addresses
from libner.index.corrections.addresses import held
from libner.index.corrections.correction import COLUMNS, Correction, Listed, as_correction
from libner.index.corrections.effects import counting
from libner.index.corrections.rules import (
    Key,
    Rules,
    documents_reached,
    fingerprint_of,
    forget_places,
)
from libner.index.database import write_transaction
from libner.index.entities import regroup
from libner.index.fulltext import LONGEST_PHRASE, PASSAGES_PER_DOCUMENT, text_of
from libner.index.lookup import entities_named, typed_keys
from libner.index.mentions import batches, rewrite
from libner.index.search.matching import passages_with
from libner.index.tables import (
    collections,
    corrections,
    documents,
    entities,
    mentions,
    occurrences,
    replaced_corrections,
    spellings,
    undone_corrections,
)
from libner.index.types import entity_types
from libner.names.finding import sought_form
from libner.names.spellings import PERSON, name_of
from libner.names.words import search_words

_PHRASES_PER_QUERY = 100
_CONTENT = list(corrections.c)[: len(COLUMNS)]


def known_types(connection: Connection) -> list[str]:
    """With any whose names have all been corrected away."""
    corrected = select(corrections.c.type).where(corrections.c.action != "add").distinct()
    return list(dict.fromkeys([*entity_types(connection), *connection.scalars(corrected)]))


def _apply(connection: Connection, removed: Sequence[Listed], added: Sequence[Listed]) -> None:
    """Within a write transaction, this brings the whole index in line."""
    old, new = ([(one["id"], as_correction(one)) for one in some] for some in (removed, added))
    connection.execute(delete(corrections).where(among(connection, corrections.c.id, dict(old))))
    rows = [
        (number, *one, *one.all_keys(), listed["made"])
        for (number, one), listed in zip(new, added, strict=True)
    ]
    insert_rows(connection, corrections, rows)
    keys = [*(one.all_keys() for _, one in old), *(row[len(COLUMNS) : -1] for row in rows)]
    rules = Rules(connection, {key for own in keys for key in own if isinstance(key, str)})
    named, known = (
        among(connection, key, rules.keys) for key in spellings.c["name_key", "identity"]
    )
    with counting(connection, spellings, named | (spellings.c.identity.is_not(None) & known)):
        regroup(connection, rules.keys)
    _revisit(connection, old + new, rules)


def follow_addresses(connection: Connection, changed: Mapping[int, Correction]) -> None:
    """The same corrections, said anew. That is no step for `undo`."""
    if changed:
        old = _listed(connection, among(connection, corrections.c.id, changed))
        _apply(connection, old, [one | changed[one["id"]]._asdict() for one in old])


def _last_step(connection: Connection) -> str:
    """When the newest of the commands that are not undone ran; blank if there is none."""
    columns = corrections.c.made, replaced_corrections.c.replaced
    return max(connection.scalar(select(func.max(column))) or "" for column in columns)


def _last_undo(connection: Connection) -> str:
    return connection.scalar(select(func.max(undone_corrections.c.undone))) or ""


def last_change(connection: Connection) -> str:
    """When the corrections last changed in any way."""
    return max(_last_step(connection), _last_undo(connection))


def try_writing(connection: Connection) -> None:
    """It changes nothing, and fails where a correction would for want of a right."""
    with write_transaction(connection):
        connection.execute(delete(corrections).where(false()))


def _now(connection: Connection) -> str:
    now = datetime.now(UTC)
    if last := last_change(connection):  # steps keep their order, whichever machine's clock is slow
        now = max(now, datetime.fromisoformat(last) + timedelta(microseconds=1))
    return now.isoformat(timespec="microseconds")


def unused_id(connection: Connection) -> int:
    """No correction has ever had it, or a higher one."""
    used = (
        corrections.c.id,
        replaced_corrections.c.correction_id,
        undone_corrections.c.correction_id,
    )
    return 1 + max(int(connection.scalar(select(func.max(column))) or 0) for column in used)


def _content(one: Listed) -> str:
    return json.dumps(as_correction(one)._asdict())


def change(
    connection: Connection, removed: Iterable[int], added: Mapping[int, Correction]
) -> list[Listed]:
    """Both are by id. It is one step for `undo`, which puts back what was removed."""
    made = _now(connection)
    gone = held(connection, among(connection, corrections.c.id, removed))
    stranded = addresses.stranded(connection, gone, added)
    old = _listed(connection, among(connection, corrections.c.id, [*gone, *stranded]))
    kept = [(made, one["id"], one["made"], _content(one)) for one in old]
    insert_rows(connection, replaced_corrections, kept)
    new = [{"id": n, **one._asdict(), "made": made} for n, one in {**added, **stranded}.items()]
    _apply(connection, old, new)
    follow_addresses(connection, addresses.newly_bound(connection, added))
    return new[: len(added)]


def record(connection: Connection, new: Iterable[Correction]) -> list[Listed]:
    return change(connection, (), dict(enumerate(new, unused_id(connection))))


def _listed(
    connection: Connection, which: ColumnElement[bool], limit: int | None = None
) -> list[Listed]:
    query = select(*_CONTENT, corrections.c.made).where(which).order_by(corrections.c.id.desc())
    rows = connection.execute(query.limit(limit)).all()
    return [dict(zip((*COLUMNS, "made"), row, strict=True)) for row in reversed(rows)]


def list_corrections(
    connection: Connection, name: str | None = None, limit: int | None = None
) -> list[Listed]:
    """Oldest first: all, or those that bear on one name; with a limit, the newest."""
    if name is None:
        return _listed(connection, true(), limit)
    meant = entities_named(connection, name)
    named = among(connection, entities.c.id, meant)
    found = connection.execute(select(*entities.c["type", "name_key"]).where(named)).all()
    keys = [(kind, key) for kind, key in found] or typed_keys(connection, name)
    rules = Rules(connection, {key for _, key in keys})
    members = {member for key in keys for member in rules.outcome(key).members}
    ids = [
        row.id
        for row in rules.rows.values()
        if {(row.type, row.identity or row.name_key), (row.type, row.part)} & members
        or (not found and (row.type, row.name_key) in members)
    ]
    members.update(typed_keys(connection, name))
    ids += _rejections_of(connection, meant, members)
    return _listed(connection, among(connection, corrections.c.id, ids), limit)


def _rejections_of(connection: Connection, ids: Sequence[int], names: set[Key]) -> Iterator[int]:
    """Of these names anywhere, and of short forms in the documents that have these entities."""
    spelt = select(*spellings.c["type", "name_key", "short_key"])
    forms = connection.execute(spelt.where(among(connection, spellings.c.entity_id, ids))).all()
    names = names | {(kind, key) for kind, key, _ in forms}
    rejections = held(connection, corrections.c.action == "reject")
    holders = (
        select(documents.c.public_id)
        .join(occurrences, occurrences.c.document_id == documents.c.id)
        .where(among(connection, documents.c.public_id, {r.document for r in rejections.values()}))
        .where(among(connection, occurrences.c.entity_id, ids))
    )
    beside = set(connection.scalars(holders))
    for number, one in rejections.items():
        own = name_of(one.name, one.type)
        is_short = one.document in beside and any(
            kind == one.type and (own.key == short or _is_within(own.words, full))
            for kind, full, short in forms
        )
        if is_short or (one.type, own.key) in names:
            yield number


def _is_within(words: Sequence[str], full_name: str) -> bool:
    """A person's. A rejected mention joins no full name, so the index cannot say whose it was."""
    others = name_of(full_name, PERSON).words
    return bool(words) and all(word in others or word in (o[0] for o in others) for word in words)


def _take_replaced(connection: Connection, step: str) -> list[Listed]:
    own = replaced_corrections.c.replaced == step
    query = select(replaced_corrections).where(own).order_by(replaced_corrections.c.correction_id)
    rows = connection.execute(query).all()
    connection.execute(delete(replaced_corrections).where(own))
    return [
        {"id": row.correction_id, **as_correction(row.content)._asdict(), "made": row.made}
        | {"restored": True}
        for row in rows
    ]


def undo(connection: Connection, ids: Sequence[int] = (), made: str = "") -> list[Listed]:
    """Without ids, the last step: what it made, then what it replaced, marked as `restored`.

    With `made`, only if they have not been edited or redone since then.
    """
    with write_transaction(connection):
        if ids:
            which = among(connection, corrections.c.id, (n for n in ids if 0 < n < 2**62))
            which = which & (corrections.c.made == made) if made else which
            undone, restored = _listed(connection, which), []
        else:
            step = _last_step(connection)
            undone = _listed(connection, corrections.c.made == step)
            restored = _take_replaced(connection, step)
        if missing := set(ids) - {one["id"] for one in undone}:
            if list_undone(connection, [min(missing)]):
                raise LibnerError(f"There is no correction {min(missing)}: it is undone already.")
            raise LibnerError(f"There is no correction {min(missing)}: see `libner curate list`.")
        if not undone and not restored:
            raise LibnerError("There is no correction to undo.")
        gone = {one["id"]: as_correction(one) for one in undone}
        stranded = {} if restored else addresses.stranded(connection, gone, {})
        now = _now(connection)
        kept = [(now, one["id"], "restored" in one, _content(one)) for one in undone + restored]
        insert_rows(connection, undone_corrections, kept)
        _apply(connection, undone, restored)
        follow_addresses(connection, stranded)
        forget_places(connection, ((one["id"], one["made"]) for one in undone if one["document"]))
    return undone + restored


def _undone(
    connection: Connection, which: ColumnElement[bool], limit: int | None = None
) -> list[Listed]:
    """Oldest first; with a limit, the newest."""
    c = undone_corrections.c
    query = (
        select(undone_corrections).where(which).order_by(c.undone.desc(), c.correction_id.desc())
    )
    return [
        {"id": row.correction_id, **as_correction(row.content)._asdict(), "undone": row.undone}
        for row in reversed(connection.execute(query.limit(limit)).all())
    ]


def list_undone(
    connection: Connection, ids: Sequence[int] = (), limit: int | None = None
) -> list[Listed]:
    """Those, of these or of all, that `redo` can bring back by their ids."""
    c = undone_corrections.c
    is_gone = ~c.is_restored & ~exists().where(corrections.c.id == c.correction_id)
    if ids:
        is_gone &= among(connection, c.correction_id, (n for n in ids if 0 < n < 2**62))
    return list({one["id"]: one for one in _undone(connection, is_gone, limit)}.values())


def redo(connection: Connection, ids: Sequence[int] = ()) -> list[Listed]:
    """Bring undone corrections back to their places; without ids, take back the last `undo`.

    What that had put back is removed again, and comes last, marked as `removed`.
    """
    c = undone_corrections.c
    with write_transaction(connection):
        if ids:
            known = {one["id"]: one for one in list_undone(connection, ids)}
            if missing := set(ids) - known.keys():
                raise LibnerError(f"There is no undone correction {min(missing)} to redo.")
            back, restored = [known[number] for number in sorted(set(ids))], []
            for step, own in groupby(back, lambda one: one["undone"]):
                theirs = among(connection, c.correction_id, (one["id"] for one in own))
                connection.execute(delete(undone_corrections).where(c.undone == step, theirs))
        else:
            last = c.undone == _last_undo(connection)
            back = _undone(connection, last & ~c.is_restored)
            restored = _undone(connection, last & c.is_restored)
            connection.execute(delete(undone_corrections).where(last))
        if not back and not restored:
            raise LibnerError("There is no undo to take back.")
        added = {one["id"]: as_correction(one) for one in back}
        made = change(connection, {*added, *(one["id"] for one in restored)}, added)
    return made + [one | {"removed": True} for one in restored if one["id"] not in added]


def _documents_with(connection: Connection, phrases: Iterable[str]) -> set[int]:
    """Those in which any of `phrases` begins."""
    sought = sorted({tuple(search_words(phrase)[:LONGEST_PHRASE]) for phrase in phrases} - {()})
    found: set[int] = set()
    for at in range(0, len(sought), _PHRASES_PER_QUERY):
        hits = passages_with(connection, [sought[at : at + _PHRASES_PER_QUERY]]).subquery()
        found.update(connection.scalars(select(hits.c.passage // PASSAGES_PER_DOCUMENT).distinct()))
    return found


def _anchored_in(
    connection: Connection, rejections: Sequence[Correction], also: set[str]
) -> set[int]:
    """The documents that they or `also` name, and others with the very same text."""
    named = among(connection, documents.c.public_id, {one.document for one in rejections} | also)
    found = set(connection.scalars(select(documents.c.id).where(named)))
    marks = {one.fingerprint for one in rejections}
    passages = [  # without the context's word next to the name, which may be part of a longer one
        max(
            " ".join(search_words(one.before or "")[:-1]),
            " ".join(search_words(one.after or "")[1:]),
            key=len,
        )
        or one.spelling
        or one.name
        for one in rejections
        if one.fingerprint and one.occurrence
    ]
    others = _documents_with(connection, passages) - found
    return found | {key for key in others if fingerprint_of(text_of(connection, key)) in marks}


def _confined_in(connection: Connection, one: Correction, keys: set[str]) -> set[int]:
    """The documents in which a correction that is not anchored in one may set mentions apart."""
    found: set[int] = set()
    holders = select(mentions.c.document_id).distinct()
    if one.collection:
        home = select(collections.c.id).where(collections.c.name == one.collection)
        within = select(documents.c.id).where(documents.c.collection_id.in_(home))
        holders = holders.where((mentions.c.document_id + 0).in_(within))
    for column in spellings.c["name_key", "identity"]:
        spelt = select(spellings.c.id).where(column.is_not(None), among(connection, column, keys))
        found.update(connection.scalars(holders.where(mentions.c.spelling_id.in_(spelt))))
    return found


def _revisit(
    connection: Connection, changed: Sequence[tuple[int, Correction]], rules: Rules
) -> None:
    """After `changed`, each with its id, have been made or undone. `rules` are those they touch."""
    listed = (sought_form(one.name, one.type) for _, one in changed if one.action == "add")
    ids = _documents_with(connection, listed)
    first = min((number for number, _ in changed), default=0)
    later = (number for number, row in rules.rows.items() if row.part and number > first)
    touched = [*changed, *held(connection, among(connection, corrections.c.id, later)).items()]
    reached = documents_reached(connection, (number for number, _ in touched))
    ids |= _anchored_in(connection, [one for _, one in touched if one.document], reached)
    for one in {one for _, one in touched if one.part and not one.document}:
        ids |= _confined_in(connection, one, Rules(connection, filter(None, one.all_keys())).keys)
    for batch in batches(connection, ids):
        theirs = among(connection, occurrences.c.document_id, (row.id for row in batch))
        with counting(connection, occurrences, theirs):
            rewrite(connection, batch)
