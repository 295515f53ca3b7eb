"""What a mirror remembers between harvests. It is on disk, since a list may hold millions."""

import json
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;  -- with which the log works on a network disk too
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS facts (name PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS items (key PRIMARY KEY, version, notes, settled, visited) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS listed (key, list, round, PRIMARY KEY (key, list)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS files (path, digest, key, source, notes, dropped,
                                  PRIMARY KEY (path, digest)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS files_of_item ON files (key);
CREATE TABLE IF NOT EXISTS faults (key, kind, source, since,
                                   PRIMARY KEY (key, kind, source)) WITHOUT ROWID;
"""
_UNLISTED = "FROM items WHERE key NOT IN (SELECT key FROM listed)"
_UNSETTLED = "FROM items WHERE settled IS NOT ? AND visited < ?"


class Item(NamedTuple):
    """A record, a manifest or an object."""

    key: str
    version: str = ""
    notes: Any = None
    settled: str | None = None  # the options under which nothing of it is left to fetch
    visited: int = 0  # the harvest that last worked on its files


class File(NamedTuple):
    path: str
    digest: str
    key: str
    source: str = ""  # a mark of the address that it was downloaded from
    notes: Any = None


class Ledger:
    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path, isolation_level=None)
        self._run = self._database.execute
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    def clear(self) -> None:
        for table in ("facts", "items", "listed", "faults"):
            self._run(f"DELETE FROM {table}")

    def has_files(self) -> bool:
        return bool(self._run("SELECT 1 FROM files LIMIT 1").fetchall())

    def fact(self, name: str) -> Any:
        row = self._run("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return row and json.loads(row[0])

    def set_fact(self, name: str, value: Any) -> None:
        self._run("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def item(self, key: str) -> Item:
        row = self._run("SELECT * FROM items WHERE key = ?", (key,)).fetchone()
        return Item(key, row[1], json.loads(row[2]), row[3], row[4]) if row else Item(key)

    def set_item(self, item: Item) -> None:
        row = item._replace(notes=json.dumps(item.notes))
        self._run("REPLACE INTO items VALUES (?, ?, ?, ?, ?)", row)

    def count_items(self) -> int:
        return int(self._run("SELECT count(*) FROM items").fetchone()[0])

    def forget_item(self, key: str) -> None:
        for table in ("listed", "faults", "items"):
            self._run(f"DELETE FROM {table} WHERE key = ?", (key,))

    def unsettle_all(self) -> None:
        self._run("UPDATE items SET settled = NULL")

    def unsettled(self, options: str, harvest: int) -> tuple[int, Iterator[Item]]:
        """Those that have waited longest come first, so that none can hold up the rest."""
        count, keys = self._set_aside(f"SELECT key {_UNSETTLED} ORDER BY visited", options, harvest)
        return count, (self.item(key) for (key,) in keys)

    def note_listed(self, key: str, list_: str, round_: int) -> bool:
        """Whether this is the first time in this round."""
        return bool(
            self._run(
                "INSERT INTO listed VALUES (?1, ?2, ?3) ON CONFLICT (key, list) "
                "DO UPDATE SET round = ?3 WHERE round != ?3",
                (key, list_, round_),
            ).rowcount
        )

    def end_round(self, list_: str, round_: int) -> None:
        self._run("DELETE FROM listed WHERE list = ? AND round != ?", (list_, round_))

    def unlisted(self) -> tuple[int, Iterator[str]]:
        count, keys = self._set_aside(f"SELECT key {_UNLISTED}")
        return count, (key for (key,) in keys)

    def files_of(self, key: str) -> list[File]:
        return self._files("key", key)

    def files_at(self, path: str) -> list[File]:
        """Two if a harvest was stopped while it replaced the file."""
        return self._files("path", path)

    def _files(self, column: str, value: str) -> list[File]:
        rows = self._run(f"SELECT * FROM files WHERE {column} = ?", (value,))
        return [File(row[0], row[1], row[2], row[3], json.loads(row[4])) for row in rows]

    def paths(self) -> Iterator[str]:
        return (path for (path,) in self._run("SELECT path FROM files WHERE dropped IS NULL"))

    def add_file(self, file: File) -> None:
        row = file._replace(notes=json.dumps(file.notes))
        self._run("REPLACE INTO files VALUES (?, ?, ?, ?, ?, NULL)", row)

    def forget_file(self, path: str, but_digest: str = "") -> None:
        self._run("DELETE FROM files WHERE path = ? AND digest != ?", (path, but_digest))

    def drop_file(self, path: str, harvest: int) -> None:
        self._run("UPDATE files SET dropped = coalesce(dropped, ?) WHERE path = ?", (harvest, path))

    def keep_file(self, path: str) -> None:
        self._run("UPDATE files SET dropped = NULL WHERE path = ? AND dropped", (path,))

    def dropped(self) -> Iterator[tuple[str, str, int]]:
        """Each path with its item and the harvest that dropped it, an item's together."""
        query = "SELECT DISTINCT path, key, dropped FROM files WHERE dropped ORDER BY key"
        return self._set_aside(query)[1]

    def failing_since(self, key: str, kind: str, source: str) -> float | None:
        """None the first time, when the fault is noted."""
        query = "SELECT since FROM faults WHERE (key, kind, source) = (?, ?, ?)"
        if row := self._run(query, (key, kind, source)).fetchone():
            return float(row[0])
        self._run("INSERT INTO faults VALUES (?, ?, ?, ?)", (key, kind, source, time.time()))
        return None

    def forget_faults(self, key: str, kind: str) -> None:
        self._run("DELETE FROM faults WHERE key = ? AND kind = ?", (key, kind))

    def _set_aside(self, query: str, *values: object) -> tuple[int, Iterator[Any]]:
        """Rows that stay as they are while their tables are changed."""
        self._run("DROP TABLE IF EXISTS temp.aside")
        self._run(f"CREATE TEMP TABLE aside AS {query}", values)
        count = self._run("SELECT count(*) FROM aside").fetchone()[0]
        return count, self._run("SELECT * FROM aside ORDER BY rowid")
