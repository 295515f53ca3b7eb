"""The library's authority records, as the index keeps them.

Each file's records are stored as they came, and those that share a URI are joined as they are
read. So a file can be replaced or removed alone, and the order of adding leaves no trace.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, Select, func, select

from libner.index.bulk import among
from libner.index.tables import authority_keys, authority_records, authority_sources
from libner.names.filing import filing_keys
from libner.names.records import Heading, Record, same_uri_key

MOST_UNDER_A_KEY = 200

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_Place = tuple[int, int]  # a source's id, and a position in it
_CROWDED = (
    select(authority_keys.c.hash)
    .group_by(*authority_keys.c["hash", "source_id"])
    .having(func.count() > MOST_UNDER_A_KEY)
)
_CONTENTS = select(authority_records).join(
    authority_keys,
    (authority_records.c.source_id == authority_keys.c.source_id)
    & (authority_records.c.position == authority_keys.c.position),
)


def packed(record: Record) -> str:
    """On one line."""
    fields = list(vars(record).values())
    while fields[-1] is None or fields[-1] is False or fields[-1] == ():
        fields.pop()
    return _to_json(fields)


def unpacked(content: str) -> Record:
    return Record(*map(_restored, json.loads(content)))


def _restored(field: Any) -> Any:
    if type(field) is not list:
        return field
    if len(field) == len(Heading._fields) and type(field[2]) is list:
        return Heading(field[0], field[1], tuple(map(tuple, field[2])), field[3])
    return tuple(field)


def _hash(key: str) -> int:
    """A number takes a third of a name's room."""
    digest = hashlib.blake2b(key.encode("utf-8", "replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def _uri_hash(uri: str) -> int:
    return _hash(f"\0{same_uri_key(uri)}")


def _uri_hashes(record: Record) -> set[int]:
    return set(map(_uri_hash, (record.id, *record.same_as)))


def hashes_of(record: Record) -> set[int]:
    return _uri_hashes(record).union(map(_hash, filing_keys(record)))


def _precedence(record: Record) -> tuple[object, ...]:
    """The first gives id, name and heading: what a catalogue would cite comes before the rest."""
    scheme = same_uri_key(record.id).partition(":")[0]
    return (
        record.is_doubtful,
        "://" not in record.id,
        record.heading is None,
        scheme != "lcnaf",
        scheme != "gnd",
        record.id,
        packed(record),
    )


def _with_names(record: Record, others: Iterable[Record]) -> Record:
    names = dict.fromkeys(name for one in (record, *others) for name in (one.name, *one.variants))
    return replace(record, variants=tuple(names)[1:])


def _joined(records: Collection[Record]) -> Record:
    if len(records) == 1:
        return next(iter(records))
    ranked = sorted(records, key=_precedence)
    first = ranked[0]
    ranked = [record for record in ranked if record.is_doubtful == first.is_doubtful]
    uris: dict[str, str] = {}
    for uri in (first.id, *(uri for record in ranked for uri in record.uris)):
        uris.setdefault(same_uri_key(uri), uri)
    placed = next((record for record in ranked if record.latitude is not None), first)
    return replace(
        _with_names(first, ranked),
        same_as=tuple(uris.values())[1:],
        born=next((record.born for record in ranked if record.born is not None), None),
        died=next((record.died for record in ranked if record.died is not None), None),
        latitude=placed.latitude,
        longitude=placed.longitude,
        description=next(filter(None, (record.description for record in ranked)), None),
        qualifiers=next(filter(None, (record.qualifiers for record in ranked)), ()),
    )


class StoredAuthorities:
    """`libner.names.records.Authorities`. One lasts for a batch of documents, and may cache."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._by_key: dict[str, Sequence[Record] | None] = {}
        self._places: dict[int, list[_Place] | None] = {}  # by hash; None if too many
        self._stored: dict[_Place, Record] = {}
        self._wholes: dict[_Place, Record] = {}  # what each stored record is part of

    @cached_property
    def _has_any(self) -> bool:
        filled = select(authority_sources).where(authority_sources.c.records > 0)
        return bool(self._connection.scalar(select(filled.exists())))

    def __bool__(self) -> bool:
        return self._has_any

    def filed_under(self, keys: Collection[str]) -> Mapping[str, Sequence[Record] | None]:
        new = {key: _hash(key) for key in keys if key not in self._by_key}
        self._join(self._fetch(new.values()))
        for key, hashed in new.items():
            places = self._places[hashed]
            self._by_key[key] = None if places is None else self._as_wholes(places)
        return {key: self._by_key[key] for key in keys}

    def with_uri(self, uri: str) -> Record | None:
        """Or with this id."""
        places = self._fetch([_uri_hash(uri)])
        self._join(places)
        return self._wholes[places[0]] if places else None

    def _as_wholes(self, places: Sequence[_Place]) -> list[Record] | None:
        parts = defaultdict[str, list[_Place]](list)
        for place in places:
            parts[self._wholes[place].id].append(place)
        if len(parts) > MOST_UNDER_A_KEY:
            return None
        return [self._as_found(own) for _, own in sorted(parts.items())]

    def _as_found(self, places: Sequence[_Place]) -> Record:
        """A service's guess at a name stays a guess, though a file has the record."""
        whole, parts = self._wholes[places[0]], [self._stored[place] for place in places]
        if all(part.is_doubtful for part in parts):
            return replace(_with_names(whole, sorted(parts, key=_precedence)), is_doubtful=True)
        return whole

    def _rows(self, query: Select[*tuple[Any, ...]], hashes: Collection[int]) -> Sequence[Any]:
        if not (hashes and self):
            return ()
        wanted = among(self._connection, authority_keys.c.hash, hashes)
        return self._connection.execute(query.where(wanted)).all()

    def _fetch(self, hashes: Collection[int]) -> list[_Place]:
        new = {hashed for hashed in hashes if hashed not in self._places}
        crowded = {hashed for (hashed,) in self._rows(_CROWDED, new)}
        found, unread = defaultdict[int, list[_Place]](list), set[int]()
        for hashed, source, position in self._rows(select(authority_keys), new - crowded):
            found[hashed].append((source, position))
            if (source, position) not in self._stored:
                unread.add(hashed)
        for source, position, content in self._rows(_CONTENTS, unread):
            if (source, position) not in self._stored:
                self._stored[source, position] = unpacked(content)
        self._places.update({one: None if one in crowded else found[one] for one in new})
        return [place for hashed in hashes for place in self._places[hashed] or ()]

    def _join(self, places: Iterable[_Place]) -> None:
        uris: dict[_Place, set[int]] = {}
        while new := {p for p in places if p not in self._wholes and p not in uris}:
            uris |= {place: _uri_hashes(self._stored[place]) for place in new}
            places = self._fetch({uri for place in new for uri in uris[place]})
        for start in uris:
            if start not in self._wholes:
                parts, waiting = {start}, [start]
                while waiting:
                    sharing = {p for uri in uris[waiting.pop()] for p in self._places[uri] or ()}
                    waiting += sharing - parts
                    parts |= sharing
                whole = _joined([self._stored[place] for place in parts])
                self._wholes.update(dict.fromkeys(parts, whole))
