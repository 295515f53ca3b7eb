"""Merges and links that no rule may make by itself, for a curator to judge."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Row, select

from libner.errors import LibnerError
from libner.index.authorities import StoredAuthorities
from libner.index.bulk import among
from libner.index.corrections.correction import is_identity
from libner.index.corrections.history import known_types
from libner.index.corrections.rules import Key, Rules
from libner.index.entities import bare_key, identity_of
from libner.index.lookup import entity_rows, find_entities, why_unknown
from libner.index.restrictions import IS_RESTRICTED
from libner.index.tables import (
    corrections,
    documents,
    entities,
    mentions,
    occurrences,
    referents,
    spellings,
)
from libner.index.types import type_among
from libner.names.records import Record, same_uri_key
from libner.names.spellings import PERSON, name_of
from libner.names.variants import Entity, Pair, likely_pairs

SUGGESTION_COLUMNS: tuple[str, ...] = (
    "action", "type", "name", "mentions", "new_type", "new_name", "new_mentions", "reason",
    "authority", "record", "confidence", "others",
)  # fmt: skip

_MOST_COMPARED = 50_000  # the most mentioned names
_MOST_CANDIDATES = 5
_ENTITIES_AT_A_TIME = 200

Suggestion = dict[str, Any]


class _Dismissed:
    """What curators have turned down."""

    def __init__(self, connection: Connection) -> None:
        rows = connection.execute(
            select(corrections).where(corrections.c.action == "dismiss")
        ).all()
        rules = Rules(connection, {row.name_key for row in rows})
        self._pairs: set[frozenset[object]] = set()
        for row in rows:
            own = rules.outcome((row.type, row.identity or row.name_key)).key
            named = rules.outcome((row.new_type, row.new_identity or row.new_key)).key
            self._pairs.add(
                frozenset((own, same_uri_key(row.authority) if row.authority else named))
            )

    def has(self, one: Row[Any], other: Row[Any] | str) -> bool:
        theirs: Iterable[object]
        if isinstance(other, str):
            theirs = same_uri_key(other), (one.type, identity_of(Record(one.type, other, "")))
        else:
            theirs = [*_marks(other), other.authority and same_uri_key(other.authority)]
        return any(frozenset((a, b)) in self._pairs for a in _marks(one) for b in theirs)


def _marks(entity: Row[Any]) -> set[Key]:
    """Its name's key too, which is what a correction holds from before it was identified."""
    key = entity.name_key
    return {(entity.type, key), (entity.type, bare_key(entity) if is_identity(key) else key)}


def _kept_apart(connection: Connection, one: Entity, other: Entity, reason: str) -> bool:
    """A document has both, and still its rules saw two people: Mrs. Bennet and Elizabeth Bennet."""
    if reason != "surname" and not (reason == "initials" and name_of(one.name, PERSON).title):
        return False
    own, theirs = (
        select(occurrences.c.document_id).where(occurrences.c.entity_id == entity.id)
        for entity in (one, other)
    )
    return connection.execute(own.intersect(theirs).limit(1)).first() is not None


def _are_two(one: Row[Any], other: Row[Any]) -> bool:
    if one.authority and other.authority:
        return same_uri_key(one.authority) != same_uri_key(other.authority)
    return one.type == other.type and is_identity(one.name_key) and is_identity(other.name_key)


def _merges(
    connection: Connection, rows: Sequence[Row[Any]], kind: str | None, own: Sequence[int]
) -> Iterator[Suggestion]:
    by_id, dismissed = {row.id: row for row in rows}, _Dismissed(connection)
    ranked = [
        Entity(
            r.id,
            r.type,
            r.name,
            bare_key(r) if is_identity(r.name_key) else r.name_key,
            r.mentions,
            r.authority,
        )
        for r in by_id.values()
    ]
    found: dict[frozenset[int], Pair] = {}
    for one, other, reason in likely_pairs(ranked):
        is_asked = (not kind or kind in (one.type, other.type)) and (
            not own or one.id in own or other.id in own
        )
        pair = by_id[one.id], by_id[other.id]
        if not is_asked or _are_two(*pair) or dismissed.has(*pair):
            continue
        if reason == "other type" and one.type == other.type:
            reason = "namesake"
        if one.type == other.type and pair[0].record and not pair[1].record:
            one, other = other, one  # or the merge would lose the record
        found.setdefault(frozenset((one.id, other.id)), (one, other, reason))
    for a, b, reason in sorted(
        found.values(), key=lambda p: (-min(p[0].mentions, p[1].mentions), p[0][1:3])
    ):
        if not _kept_apart(connection, a, b, reason):
            cells = "merge", a.type, a.name, a.mentions, b.type, b.name, b.mentions, reason
            yield dict.fromkeys(SUGGESTION_COLUMNS) | dict(
                zip(SUGGESTION_COLUMNS, cells, strict=False)
            )


def _doubts(connection: Connection, ids: Sequence[int], public: bool) -> dict[int, list[list[Any]]]:
    """By entity, the candidates of each of its referents. A reason may quote its document."""
    is_first = (referents.c.document_id == mentions.c.document_id) & (
        referents.c.number == mentions.c.referent
    )
    query = (
        select(spellings.c.entity_id, referents.c.candidates, IS_RESTRICTED)
        .join_from(spellings, mentions, mentions.c.spelling_id == spellings.c.id)
        .join(referents, is_first & (referents.c.start_offset == mentions.c.start_offset))
        .join(documents, documents.c.id == referents.c.document_id)
        .join(entities, entities.c.id == spellings.c.entity_id)
        .where(entities.c.type == spellings.c.type)  # a place that became a person is no town
        .where(among(connection, spellings.c.entity_id, ids), referents.c.candidates.is_not(None))
    )
    found = defaultdict(list)
    for entity, written, is_restricted in connection.execute(query):
        candidates = json.loads(written)
        for one in candidates if public and is_restricted else ():
            one[3] = ""
        found[entity].append(candidates)
    return found


def _ranked_candidates(lists: Sequence[list[Any]]) -> list[Suggestion]:
    """By their mean confidence in all the documents that doubt."""
    sums: Counter[str] = Counter()
    best: dict[str, list[Any]] = {}
    for uri, *about in sorted((one for own in lists for one in own), key=lambda c: (c[2], c[3])):
        sums[uri] += about[1]
        best[uri] = about
    return [
        {
            "authority": uri,
            "record": best[uri][0] + "".join(f" ({qualifier})" for qualifier in best[uri][3:]),
            "confidence": round(sums[uri] / len(lists), 2),
            "reason": best[uri][2],
        }
        for uri in sorted(sums, key=lambda uri: (-round(sums[uri], 6), uri))
    ]


def _links(connection: Connection, rows: Sequence[Row[Any]], public: bool) -> Iterator[Suggestion]:
    """One for each entity: its best candidate, with all of them under `candidates`."""
    dismissed, unlinked = _Dismissed(connection), [row for row in rows if not row.authority]
    for at in range(0, len(unlinked), _ENTITIES_AT_A_TIME):
        some = unlinked[at : at + _ENTITIES_AT_A_TIME]
        doubts = _doubts(connection, [row.id for row in some], public)
        for row in some:
            ranked = _ranked_candidates(doubts.get(row.id, ()))
            left = [one for one in ranked if not dismissed.has(row, one["authority"])]
            if left := left[:_MOST_CANDIDATES]:
                own = {
                    "action": "authority",
                    "type": row.type,
                    "name": row.name,
                    "mentions": row.mentions,
                }
                others = "; ".join(f"{one['record']} {one['authority']}" for one in left[1:])
                rest = {"others": others or None, "candidates": left}
                yield dict.fromkeys(SUGGESTION_COLUMNS) | own | left[0] | rest


def suggestions(
    connection: Connection,
    kind: str | None = None,
    limit: int | None = 50,
    name: str | None = None,
    links: bool | None = None,
    public: bool = False,
) -> list[Suggestion]:
    """Those of well attested names first: all, or those of one type or name.

    `links` asks for only links or only merges. Otherwise links come if there are authority files.
    """
    kind = kind and type_among(kind, known_types(connection))
    own = find_entities(connection, name) if name else []
    if name and not own:
        raise LibnerError(why_unknown(connection, name))
    most = select(entities).order_by(entities.c.mentions.desc(), *entities.c["name", "type"])
    rows = [] if links and own else connection.execute(most.limit(_MOST_COMPARED)).all()
    named = entity_rows(connection, own)
    limit = limit and min(limit, _MOST_COMPARED * _MOST_CANDIDATES)
    found = [] if links else list(islice(_merges(connection, [*rows, *named], kind, own), limit))
    if links or (links is None and StoredAuthorities(connection)):
        asked = [row for row in named or rows if kind in (None, "", row.type)]
        found += islice(_links(connection, asked, public), limit)
        found.sort(key=lambda one: -min(one["mentions"], one["new_mentions"] or one["mentions"]))
    return found[:limit]
