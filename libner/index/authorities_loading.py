"""Add, replace, list and remove the sources of authority records."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, delete, select

from libner.errors import LibnerError
from libner.index import identifying
from libner.index.authorities import hashes_of, packed
from libner.index.bulk import among, insert_rows, is_postgres, next_id, storable
from libner.index.database import open_for_run, write_transaction
from libner.index.tables import (
    authority_keys,
    authority_records,
    authority_sources,
    service_answers,
)
from libner.names.authority_files import AuthorityFile, UnreadableFileError
from libner.names.records import Record

_ROWS_AT_A_TIME = 10_000


@dataclass
class Change:
    records: int = 0  # loaded, or removed
    documents: int = 0  # whose names changed
    loaded: list[str] = field(default_factory=list)
    faulty: list[str] = field(default_factory=list)  # unread, or with bad records


class _Source(NamedTuple):
    id: int
    name: str
    kind: str
    records: int
    digest: str
    added: str


class Delivery:
    """Records wait in a temporary database until their files have been read to the end.

    So the index is locked only briefly, and gets the keys in order, which is far quicker.
    """

    def __init__(self, index: Connection, waiting: sqlite3.Connection) -> None:
        self._index, self._waiting = index, waiting
        self._held = {row.name: row for row in index.execute(select(authority_sources))}
        self._next_id = next_id(index, authority_sources)
        self._new: list[_Source] = []
        index.rollback()
        waiting.execute("CREATE TABLE records (source_id, position, content)")
        waiting.execute("CREATE TABLE keys (hash, source_id, position)")

    def take(self, name: str, records: Iterable[Record], kind: Callable[[], str]) -> int:
        """All of a source's records or, if reading them raises an error, none."""
        own, digest, count = self._next_id + len(self._new), hashlib.sha256(), 0
        with self._waiting:
            for count, record in enumerate(records, 1):
                content, hashes = packed(record), hashes_of(record)
                digest.update(f"{content}{sum(hashes)}".encode())
                self._waiting.execute("INSERT INTO records VALUES (?, ?, ?)", (own, count, content))
                keys = [(hashed, own, count) for hashed in hashes]
                self._waiting.executemany("INSERT INTO keys VALUES (?, ?, ?)", keys)
            now = datetime.now(UTC).isoformat(timespec="seconds")
            source = _Source(own, name, kind(), count, digest.hexdigest()[:24], now)
            if name in self._held and self._held[name].digest == source.digest:
                self._waiting.rollback()
            else:
                self._new.append(source)
        return count

    def store(self) -> None:
        if not self._new:
            return
        with write_transaction(self._index) as index:
            _drop(index, [self._held[new.name].id for new in self._new if new.name in self._held])
            insert_rows(index, authority_sources, self._new)
            self._copy(authority_records, "SELECT * FROM records")
            self._copy(authority_keys, "SELECT * FROM keys ORDER BY hash")
            if is_postgres(index):
                index.exec_driver_sql("ANALYZE authority_records, authority_keys")
            identifying.reconsider_all(index)

    def _copy(self, table: Table, query: str) -> None:
        rows = self._waiting.execute(query)
        while some := rows.fetchmany(_ROWS_AT_A_TIME):
            insert_rows(self._index, table, some)


@contextmanager
def delivery_to(index: Connection) -> Iterator[Delivery]:
    """Hold the run's lock meanwhile."""
    with closing(sqlite3.connect("")) as waiting:
        try:
            delivery = Delivery(index, waiting)
            yield delivery
            delivery.store()
        except sqlite3.OperationalError as error:  # the index's own errors are SQLAlchemy's
            raise LibnerError(
                f"Cannot keep the records in a temporary file ({error}): set TMPDIR to a folder "
                "with more room."
            ) from error


def _drop(index: Connection, source_ids: Sequence[int]) -> None:
    if source_ids:
        for column in (authority_keys.c.source_id, authority_records.c.source_id):
            index.execute(delete(column.table).where(among(index, column, source_ids)))
        these = among(index, authority_sources.c.id, source_ids)
        index.execute(delete(authority_sources).where(these))


def _absolute(path: Path) -> Path:
    """Links stay, so that one which is pointed at each new dump names one source."""
    return Path(os.path.abspath(path.expanduser()))  # noqa: PTH100


def _files_at(path: Path) -> list[Path]:
    if not path.exists():
        raise LibnerError(f"{path} does not exist: check the path.")
    if not path.is_dir():
        return [path]
    inside = (file for file in path.rglob("*") if file.is_file())
    return sorted(file for file in inside if "/." not in f"/{file.relative_to(path).as_posix()}")


def add_files(db: str, paths: Iterable[Path], say: Callable[[str], None]) -> Change:
    """A folder stands for the files in it. Each replaces what was added from its path before."""
    files = dict.fromkeys(file for path in paths for file in _files_at(_absolute(path)))
    change = Change()
    with open_for_run(db) as index:
        with delivery_to(index) as delivery:
            for path in files:
                _take_file(delivery, AuthorityFile(path, say), change, say)
        change.documents = identifying.identify(index)
    return change


def _take_file(
    delivery: Delivery, file: AuthorityFile, change: Change, say: Callable[[str], None]
) -> None:
    name = storable(str(file.path))
    try:
        change.records += delivery.take(name, file.records(), lambda: file.kind)
    except UnreadableFileError as error:
        say(f"failed: {name}: {error}. Nothing of it was loaded, and any earlier version stays.")
        change.faulty.append(name)
    else:
        say(f"{name}: {file.summary()}")
        change.loaded.append(name)
        change.faulty += [name] * bool(file.bad)


def list_sources(index: Connection) -> list[dict[str, Any]]:
    name, *others = authority_sources.c["name", "kind", "records", "added"]
    return [
        row._asdict() for row in index.execute(select(name.label("source"), *others).order_by(name))
    ]


def _sources_named(given: str, names: Sequence[str]) -> list[str]:
    """By URL or path, by a folder above them, or by a file's name if no other has it."""
    path = storable(str(_absolute(Path(given))))
    if found := [n for n in names if given and (n in (given, path) or n.startswith(f"{path}/"))]:
        return found
    found = [name for name in names if name.endswith(f"/{given}")]
    if len(found) > 1:
        raise LibnerError(f"'{given}' may be {' or '.join(found[:5])}: give the whole path.")
    if not (found and given):
        raise LibnerError(f"'{given}' has not been added: `libner authority list` shows what has.")
    return found


def remove_sources(db: str, given: Iterable[str]) -> Change:
    with open_for_run(db, create=False) as index:
        with write_transaction(index):
            held = {row.name: row for row in index.execute(select(authority_sources))}
            services = index.scalars(select(service_answers.c.service).distinct())
            known = sorted({*held, *services})
            names = {name for one in given for name in _sources_named(one, known)}
            gone = [held[name] for name in names if name in held]
            _drop(index, [source.id for source in gone])
            asked = among(index, service_answers.c.service, names)
            index.execute(delete(service_answers).where(asked))
            identifying.reconsider_all(index)
        return Change(sum(source.records for source in gone), identifying.identify(index))
