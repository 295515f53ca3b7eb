"""What corrections do to entities, in numbers, measured while they are applied."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, Table, func, select

from libner.index.bulk import among
from libner.index.database import write_transaction
from libner.index.entities import stored_record
from libner.index.tables import entities
from libner.names.records import same_uri_key


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


class Effect(NamedTuple):
    """One entity as it is now, or as it was if it has no mentions left."""

    id: str
    type: str
    name: str
    mentions: int
    documents: int
    change: int  # in mentions
    lost_uri: str | None  # that its mentions had, and have no more

    @property
    def has_absorbed(self) -> bool:
        return 0 < self.change < self.mentions

    def told(self, would: bool = False) -> str:
        """What follows its name in a sentence. `would` is for a change that is not made yet."""
        moved = _counted(abs(self.change), "mention")
        whole = f"{_counted(self.mentions, 'mention')} in {_counted(self.documents, 'document')}"
        if not self.mentions:
            did, will = f"lost {moved}, all that it had", f"lose {moved}, all that it has"
        elif self.change < 0:
            did, will = f"lost {moved} and keeps {whole}", f"lose {moved} and keep {whole}"
        elif self.has_absorbed:
            did, will = f"gained {moved} and now has {whole}", f"gain {moved} and have {whole}"
        else:
            did, will = f"now has {whole}", f"have {whole}"
        dropped = f" Its link to {self.lost_uri} {'would be' if would else 'was'} dropped."
        return (f"would {will}." if would else f"{did}.") + dropped * bool(self.lost_uri)


def _uri_keys(entity: Row[Any]) -> set[str]:
    record = stored_record(entity.record)
    return {
        same_uri_key(uri) for uri in (entity.authority, *(record.uris if record else ())) if uri
    }


class _Tally:
    """By public id, since the ids of rows are used again."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._changes: Counter[str] = Counter()
        self._first_seen: dict[str, Row[Any]] = {}

    def add(self, table: Table, which: ColumnElement[bool], sign: int) -> None:
        own = table.c.entity_id
        sums = select(own, func.sum(table.c.mentions).label("counted")).where(which).group_by(own)
        held = sums.subquery()
        query = select(entities, held.c.counted).join(held, held.c.entity_id == entities.c.id)
        for row in self._connection.execute(query):
            self._changes[row.public_id] += sign * int(row.counted)
            self._first_seen.setdefault(row.public_id, row)

    def effects(self) -> list[Effect]:
        seen = among(self._connection, entities.c.public_id, self._changes)
        now = {row.public_id: row for row in self._connection.execute(select(entities).where(seen))}
        gainers = [row for key, row in now.items() if self._changes[key] > 0]
        inherited = set[str]().union(*map(_uri_keys, gainers))
        found = []
        for key, old in self._first_seen.items():
            new, change = now.get(key), self._changes[key]
            is_altered = new and any(
                old._mapping[field] != new._mapping[field]
                for field in ("type", "bare_name", "authority", "record", "renamed")
            )
            if change or is_altered:
                kept = _uri_keys(new) if new else inherited
                is_lost = old.authority and same_uri_key(old.authority) not in kept
                lost = old.authority if is_lost and (new or gainers) else None
                mentions, documents = (new.mentions, new.documents) if new else (0, 0)
                last = new or old
                found.append(Effect(key, last.type, last.name, mentions, documents, change, lost))
        return sorted(found, key=lambda one: (-abs(one.change), one.change, one.name))


@contextmanager
def counting(connection: Connection, table: Table, which: ColumnElement[bool]) -> Iterator[None]:
    """Round a change that moves only the mentions in these spellings or occurrences."""
    if tally := connection.info.get("tally"):
        tally.add(table, which, -1)
    yield
    if tally:
        tally.add(table, which, 1)


@contextmanager
def measuring(connection: Connection) -> Iterator[Callable[[], list[Effect]]]:
    """A write transaction that can tell its effects so far, the largest first."""
    flags, tally = connection.info, _Tally(connection)
    with write_transaction(connection):
        flags["tally"] = tally
        try:
            yield tally.effects
        finally:
            del flags["tally"]
