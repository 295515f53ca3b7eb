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

from sqlalchemy import Connection, func, select

from libner.index.bulk import among
from libner.index.tables import authority_keys, authority_records, authority_sources
from libner.names.filing import filing_keys
from libner.names.records import Heading, Record, same_uri_key

MOST_UNDER_A_KEY = 200

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_FILED = authority_keys.join(
    authority_records,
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
    fields = dict(zip(Record.__match_args__, json.loads(content), strict=False))
    if heading := fields.pop("heading", None):
        tag, indicator, subfields, source = heading
        heading = Heading(tag, indicator, tuple(map(tuple, subfields)), source)
    plain = {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}
    return Record(**plain, heading=heading)  # type: ignore[arg-type]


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
        self._stored: dict[int, Sequence[Record] | None] = {}  # by hash; None if too many
        self._wholes: dict[Record, Record] = {}  # what each stored record is part of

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
            stored = self._stored[hashed]
            self._by_key[key] = None if stored is None else self._as_wholes(stored)
        return {key: self._by_key[key] for key in keys}

    def with_uri(self, uri: str) -> Record | None:
        """Or with this id."""
        stored = self._fetch([_uri_hash(uri)])
        self._join(stored)
        return self._wholes[stored[0]] if stored else None

    def _as_wholes(self, stored: Sequence[Record]) -> list[Record] | None:
        parts = defaultdict[Record, list[Record]](list)
        for record in stored:
            parts[self._wholes[record]].append(record)
        wholes = [
            # A service's guess at a name stays a guess, though a file has the record.
            replace(_with_names(whole, sorted(own, key=_precedence)), is_doubtful=True)
            if all(record.is_doubtful for record in own)
            else whole
            for whole, own in parts.items()
        ]
        return sorted(wholes, key=lambda r: r.id) if len(wholes) <= MOST_UNDER_A_KEY else None

    def _fetch(self, hashes: Collection[int]) -> list[Record]:
        new = {hashed for hashed in hashes if hashed not in self._stored}
        found = defaultdict[int, list[Record]](list)
        crowded: set[int] = set()
        if new and self:
            column = authority_keys.c.hash
            counted = select(column).where(among(self._connection, column, new))
            counted = counted.group_by(column, authority_keys.c.source_id)
            crowded.update(
                self._connection.scalars(counted.having(func.count() > MOST_UNDER_A_KEY))
            )
            query = select(column, authority_records.c.content).select_from(_FILED)
            wanted = among(self._connection, column, new - crowded)
            for hashed, content in self._connection.execute(query.where(wanted)):
                found[hashed].append(unpacked(content))
        self._stored.update(
            {hashed: None if hashed in crowded else found[hashed] for hashed in new}
        )
        return [record for hashed in hashes for record in self._stored[hashed] or ()]

    def _join(self, records: Iterable[Record]) -> None:
        uris: dict[Record, set[int]] = {}
        while new := {
            r: _uri_hashes(r) for r in records if r not in self._wholes and r not in uris
        }:
            uris |= new
            records = self._fetch(set[int]().union(*new.values()))
        for start in uris:
            if start not in self._wholes:
                parts, waiting = {start}, [start]
                while waiting:
                    sharing = {r for uri in uris[waiting.pop()] for r in self._stored[uri] or ()}
                    waiting += sharing - parts
                    parts |= sharing
                self._wholes.update(dict.fromkeys(parts, _joined(parts)))
