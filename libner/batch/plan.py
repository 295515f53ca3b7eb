"""What a run has to do. It is kept in a temporary database, since a first run's is millions."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from libner.batch.source_files import Known, SourceFile
from libner.errors import LibnerError

_TABLES = """
PRAGMA journal_mode = OFF;
CREATE TABLE found (collection, name, details, PRIMARY KEY (collection, name)) WITHOUT ROWID;
CREATE TABLE parts (collection, name, PRIMARY KEY (collection, name)) WITHOUT ROWID;
CREATE TABLE to_read (collection, name, is_new, can_wait, size, bytes_to_read, source);
CREATE TABLE gone (collection, name, id, size, has_content);
"""
_NO_PART = "(collection, name) NOT IN parts"
_FILES_PER_REMOVAL = 200


class Plan:
    def __init__(self, store: sqlite3.Connection) -> None:
        self._store = store
        store.executescript(_TABLES)

    def note_found(self, collection: int, files: Iterable[tuple[str, Any]]) -> None:
        """Files that the index lacks or has otherwise, each with what the planner needs later."""
        rows = ((collection, name, pickle.dumps(details)) for name, details in files)
        self._store.executemany("INSERT OR IGNORE INTO found VALUES (?, ?, ?)", rows)

    def note_parts(self, collection: int, names: Iterable[str]) -> None:
        """Files that are read as part of another, and never alone."""
        rows = [(collection, name) for name in names]
        self._store.executemany("INSERT OR IGNORE INTO parts VALUES (?, ?)", rows)

    def note_gone(self, collection: int, file: Known, has_content: bool) -> None:
        row = collection, file.path, file.id, file.size, has_content
        self._store.execute("INSERT INTO gone VALUES (?, ?, ?, ?, ?)", row)

    def found(self, collection: int) -> Iterator[Any]:
        query = f"SELECT details FROM found WHERE collection = ? AND {_NO_PART}"
        return (pickle.loads(details) for (details,) in self._store.execute(query, [collection]))

    def add(self, source: SourceFile, bytes_to_read: int) -> None:
        can_wait = source.reason in ("retry", "refresh")
        row = source.collection.id, source.name, not source.known, can_wait, source.size
        statement = "INSERT INTO to_read VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._store.execute(statement, (*row, bytes_to_read, pickle.dumps(source)))

    def lost(self, collection: int) -> int:
        """How many files with content are gone, with no new file of their size in their stead."""
        query = """
            SELECT sum(max(0, files)) FROM (SELECT sum(sign) AS files FROM (
                SELECT size, 1 AS sign FROM gone WHERE collection = ? AND has_content
                UNION ALL SELECT size, -1 FROM to_read WHERE collection = ? AND is_new
            ) GROUP BY size)"""
        return int(self._store.execute(query, [collection] * 2).fetchone()[0] or 0)

    def is_empty(self) -> bool:
        return not (self.totals()[0] or self._store.execute("SELECT 1 FROM gone").fetchone())

    def totals(self) -> tuple[int, float]:
        """Of the files to read: how many, and their bytes."""
        query = f"SELECT count(*), total(bytes_to_read) FROM to_read WHERE {_NO_PART}"
        files, size = self._store.execute(query).fetchone()
        return files, size

    def to_read(self) -> Iterator[SourceFile]:
        """New holdings first, then changed ones, then what is only to be done again."""
        query = f"SELECT source FROM to_read WHERE {_NO_PART} ORDER BY can_wait, NOT is_new, rowid"
        return (pickle.loads(source) for (source,) in self._store.execute(query))

    def to_remove(self) -> Iterator[list[tuple[int, str, int, bool]]]:
        """Batches of (collection id, name, file id, whether it had content)."""
        rows = self._store.execute("SELECT collection, name, id, has_content FROM gone")
        return iter(lambda: rows.fetchmany(_FILES_PER_REMOVAL), [])


@contextmanager
def empty_plan() -> Iterator[Plan]:
    try:
        with closing(sqlite3.connect("")) as store:  # its file has no name, so none can be left
            yield Plan(store)
    except sqlite3.OperationalError as error:
        raise LibnerError(
            f"Cannot keep the list of files ({error}): make room in /var/tmp, or set TMPDIR."
        ) from error
