"""The files that a run has to read or remove, kept on disk, since a first run has millions."""

import mimetypes
import os
import pickle
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from libner.batch.changes.scan import printable
from libner.batch.settings import FileOptions
from libner.errors import LibnerError
from libner.index.holdings import Collection, KnownFile
from libner.stamps import content_digest, joint_stamp

if TYPE_CHECKING:
    from libner.readers.items.layouts import Bundle

Reason = Literal["add", "update", "retry", "refresh", "reread"]  # the last: after a privacy fix

_TABLES = """
PRAGMA journal_mode = OFF;
CREATE TABLE found (collection, name, details, PRIMARY KEY (collection, name)) WITHOUT ROWID;
CREATE TABLE parts (collection, name, PRIMARY KEY (collection, name)) WITHOUT ROWID;
CREATE TABLE to_read (
    collection, name, is_new, turn, size, bytes_to_read, in_bundle, source,
    UNIQUE (collection, name)
);
CREATE TABLE stirred (
    collection, folder, name, PRIMARY KEY (collection, folder, name)
) WITHOUT ROWID;
CREATE TABLE examined (id, is_stale);
CREATE TABLE packaging (source);
CREATE TABLE gone (collection, name, id, size, has_content);
"""
_NO_PART = "(collection, name) NOT IN parts"
_IS_READ = f"(in_bundle OR {_NO_PART})"  # a bundle is read whole
_FILES_PER_REMOVAL, _FILES_PER_MARKING = 200, 1000


class StandIn(NamedTuple):
    """What the index keeps of a file of an item that gives no document."""

    state: str
    document: str | None = None  # the public id of the one that stands for it
    text_digest: str | None = None
    format: str | None = None


@dataclass
class SourceFile:
    collection: Collection
    name: str  # its path inside the collection, as the index has it
    path: Path
    reason: Reason
    known: KnownFile | None
    options: FileOptions
    stamp: str
    size: int
    fault: str | None = None  # why the scan could not look at it
    parts: list[str] = field(default_factory=list)
    lost_its_parts: bool = False  # it names none now, and `parts` are those that it had
    returned_from: str | None = None  # the departed file whose options it has got back
    must_be_read: bool = False  # for a change in its neighbours, whatever its own content
    bundle: "Bundle | None" = None
    item: str = ""  # a digest of its bundle's make-up
    is_closed: bool = False
    holds_back: bool = False  # its collection does
    has_given_language: bool = False  # by --metadata, to a file that it stands for
    stand_in: StandIn | None = None  # known once its bundle has been read, as is `replaces`
    replaces: list[str] = field(default_factory=list)  # the public ids of documents
    _digests: dict[str, str | None] = field(default_factory=dict)  # by stamp

    @property
    def was_indexed(self) -> bool:
        known = self.known
        return bool(known and (known.state == "indexed" or (known.stamp and known.model)))

    @property
    def language(self) -> str | None:
        """As far as it is known before the file is read."""
        return self.options.metadata.get("language") or (
            self.bundle.language if self.bundle else None
        )

    @property
    def readable_bytes(self) -> int:
        """Page images outweigh their text a thousandfold, and would swamp the time left."""
        kind = mimetypes.guess_type(self.name)[0] or ""
        return 0 if kind.startswith(("image/", "audio/", "video/")) else self.size

    @cached_property
    def link_target(self) -> str | None:
        real = os.path.realpath(self.path)
        return None if real == str(self.path) else printable(real)

    @property
    def root(self) -> Path:
        return self.path.parents[self.name.rstrip("/").count("/")]

    def _paths(self) -> list[str]:
        root = str(self.root) if self.parts else ""
        return [str(self.path), *(f"{root}/{part}" for part in self.parts)]

    def take_stamp(self) -> None:
        self.stamp, self.size = joint_stamp(self._paths())

    def has_changed(self) -> bool:
        return joint_stamp(self._paths())[0] != self.stamp

    def digest(self) -> str | None:
        """Worked out once for each stamp, though each of a file's documents asks for it."""
        if self.stamp not in self._digests:
            self._digests[self.stamp] = content_digest(self._paths())
        return self._digests[self.stamp]

    @cached_property
    def part_digests(self) -> list[str] | None:
        found = (content_digest([path]) for path in self._paths()[1:] if Path(path).is_file())
        return list(filter(None, found)) or None

    def is_only_touched(self) -> bool:
        """Whether its times have changed and nothing else, as after a backup or a move."""
        known = self.known
        is_open = self.reason == "update" and not self.must_be_read
        if not (known and known.stamp and known.digest and is_open):
            return False
        same_options = known.settings == self.options.stored or known.state == "failed"
        is_alike = same_options and (known.size, known.parts or []) == (self.size, self.parts)
        return is_alike and known.stamp != self.stamp and known.digest == self.digest()


def part_names(parts: Iterable[Path], root: Path) -> list[str]:
    return [part.relative_to(root).as_posix() for part in parts]


def stored_names(parts: Iterable[str]) -> list[str]:
    return [part if part.isascii() else printable(part) for part in parts]


def _turn(source: SourceFile, is_restricted: bool) -> int:
    """Restricted text must be known before its copies come, and new holdings matter most."""
    if source.reason == "reread" or is_restricted:
        return 0
    if source.reason in ("retry", "refresh"):
        return 3
    return 2 if source.known else 1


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

    def note_gone(self, collection: int, file: KnownFile, has_content: bool) -> None:
        row = collection, file.path, file.id, file.size, has_content
        self._store.execute("INSERT INTO gone VALUES (?, ?, ?, ?, ?)", row)

    def found(self, collection: int) -> Iterator[Any]:
        query = f"SELECT details FROM found WHERE collection = ? AND {_NO_PART}"
        return (pickle.loads(details) for (details,) in self._store.execute(query, [collection]))

    def add(self, source: SourceFile, is_restricted: bool) -> None:
        self.add_together([source], is_restricted)

    def add_together(self, sources: Sequence[SourceFile], is_restricted: bool) -> None:
        """To be read one after another, wherever the plan had them before."""
        turn = min((_turn(source, is_restricted) for source in sources), default=0)
        statement = "INSERT OR REPLACE INTO to_read VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        for source in sources:
            row = source.collection.id, source.name, not source.known, turn, source.size
            more = source.readable_bytes, bool(source.bundle), pickle.dumps(source)
            self._store.execute(statement, (*row, *more))

    def planned(self, collection: int, name: str) -> SourceFile | None:
        query = "SELECT source FROM to_read WHERE collection = ? AND name = ?"
        row = self._store.execute(query, [collection, name]).fetchone()
        return pickle.loads(row[0]) if row else None

    def come_or_gone(self, collection: int) -> Iterator[str]:
        query = """
            SELECT name FROM to_read WHERE collection = :key AND is_new
            UNION ALL SELECT name FROM gone WHERE collection = :key"""
        return (name for (name,) in self._store.execute(query, {"key": collection}))

    def is_part(self, collection: int, name: str) -> bool:
        query = "SELECT 1 FROM parts WHERE collection = ? AND name = ?"
        return bool(self._store.execute(query, [collection, name]).fetchone())

    def note_stirred(self, collection: int, path: str) -> None:
        """A file round which the items have to be worked out anew."""
        row = collection, *os.path.split(os.fsencode(path))
        self._store.execute("INSERT OR IGNORE INTO stirred VALUES (?, ?, ?)", row)

    def is_stirred(self, collection: int) -> bool:
        query = "SELECT 1 FROM stirred WHERE collection = ?"
        return bool(self._store.execute(query, [collection]).fetchone())

    def stirred(self, collection: int) -> Iterator[tuple[Path, set[str]]]:
        """Each folder, with the names in it."""
        query = "SELECT folder, name FROM stirred WHERE collection = ? ORDER BY folder"
        for folder, rows in groupby(self._store.execute(query, [collection]), itemgetter(0)):
            yield Path(os.fsdecode(folder)), {os.fsdecode(name) for _, name in rows}

    def note_examined(self, file_id: int, is_stale: bool) -> None:
        """Its item has changed, or else it has turned out to be part of none."""
        self._store.execute("INSERT INTO examined VALUES (?, ?)", [file_id, is_stale])

    def examined(self, is_stale: bool) -> Iterator[list[int]]:
        rows = self._store.execute("SELECT id FROM examined WHERE is_stale = ?", [is_stale])
        return iter(lambda: [key for (key,) in rows.fetchmany(_FILES_PER_MARKING)], [])

    def note_packaging(self, source: SourceFile) -> None:
        """It is recorded without being read."""
        place = source.collection.id, source.name
        self._store.execute("DELETE FROM to_read WHERE collection = ? AND name = ?", place)
        source.stand_in, source.item, source.parts = StandIn("packaging"), "packaging", []
        self._store.execute("INSERT INTO packaging VALUES (?)", [pickle.dumps(source)])

    def packaging(self) -> Iterator[list[SourceFile]]:
        rows = self._store.execute("SELECT source FROM packaging")
        return iter(
            lambda: [pickle.loads(one) for (one,) in rows.fetchmany(_FILES_PER_MARKING)], []
        )

    def lost(self, collection: int) -> int:
        """How many files with content are gone, with no new file of their size in their stead."""
        query = """
            SELECT sum(max(0, files)) FROM (SELECT sum(sign) AS files FROM (
                SELECT size, 1 AS sign FROM gone WHERE collection = ? AND has_content
                UNION ALL SELECT size, -1 FROM to_read WHERE collection = ? AND is_new
            ) GROUP BY size)"""
        return int(self._store.execute(query, [collection] * 2).fetchone()[0] or 0)

    def gone(self, collection: int) -> Iterator[tuple[str, bool]]:
        """The name of each file with content, and whether it seems only to have been moved."""
        self._store.create_function("last_part", 1, os.path.basename)
        self._store.create_function("folder", 1, os.path.dirname)
        query = """
            SELECT name, (size, last_part(name)) IN (
                SELECT size, last_part(name) FROM to_read WHERE is_new
            ) OR (size, folder(name)) IN (SELECT size, folder(name) FROM to_read WHERE is_new)
            FROM gone WHERE collection = ? AND has_content"""
        return self._store.execute(query, [collection])

    def new_files(self, sizes: Iterable[int]) -> Iterator[tuple[int, str, int]]:
        """The collection id, name and size of each that has one of these sizes."""
        wanted = list(sizes)
        marks = ", ".join("?" * len(wanted))
        query = f"SELECT collection, name, size FROM to_read WHERE is_new AND size IN ({marks})"
        return self._store.execute(query, wanted)

    def is_empty(self) -> bool:
        unread = self._store.execute("SELECT 1 FROM gone UNION ALL SELECT 1 FROM packaging LIMIT 1")
        return not (self.totals()[0] or unread.fetchall())

    def totals(self) -> tuple[int, float]:
        """Of the files to read: how many, and their bytes."""
        query = f"SELECT count(*), total(bytes_to_read) FROM to_read WHERE {_IS_READ}"
        files, size = self._store.execute(query).fetchone()
        return files, size

    def to_read(self) -> Iterator[SourceFile]:
        query = f"SELECT source FROM to_read WHERE {_IS_READ} ORDER BY turn, rowid"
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
