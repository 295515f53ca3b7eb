"""Open an index: check that it is one, bring it up to date, and let in one run at a time."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Protocol

from sqlalchemy import (
    URL,
    Connection,
    NullPool,
    create_engine,
    event,
    inspect,
    text,
)
from sqlalchemy.exc import DatabaseError, IntegrityError

from libner.errors import IndexBusyError, LibnerError, NoIndexError
from libner.index.catalogue_totals import count_whole_catalogue
from libner.index.fulltext import index_all_words, recut_unspaced_words
from libner.index.sqlite_reading import ReadOnlyFile, is_locked, may_only_read
from libner.index.title_order import file_all_titles

VERSION_TABLE = "libner_version"
NEWEST_VERSION = "0017"  # stated here so that opening a current index need not import Alembic
_WORDS_VERSION = "0003"  # the last migration that emptied `passage_words`
_UNSPACED_VERSION = "0013"  # the first with Thai and Korean cut into letters
_ENTITIES_VERSION = "0011"  # the last after which entities need their names and ids made again
_TOTALS_VERSION = "0011"  # the last that left `catalogue_totals` empty
_TITLES_VERSION = "0011"  # the last after which titles need filing again
_SECONDS_FOR_LOCK = 1  # a run that was killed a moment ago may still hold it

_BUSY_SECONDS = 120  # a curator's correction and a run's batch wait for each other
_CACHE_KILOBYTES = 32_000


class _Store(Protocol):
    name: str  # for messages: without the password

    def files(self) -> set[Path]: ...

    def connect(self, create: bool) -> AbstractContextManager[Connection]: ...

    def prepare_for_writing(self, connection: Connection) -> None: ...

    def run_lock(self, connection: Connection, seconds: float) -> AbstractContextManager[bool]: ...


def _store(db: str, patience: int | None = None) -> _Store:
    if re.match(r"postgres(ql)?(\+psycopg2?)?://", db):
        from libner.index.postgres import PostgresDatabase

        return PostgresDatabase(db, patience)
    if not db or re.search(r"://|^postgres(ql)?:|\b(password|dbname)\s*=", db):
        raise LibnerError("An index is the path of a SQLite file, or a postgresql:// URL.")
    return SqliteFile(db, patience)


def index_name(db: str) -> str:
    """Without a password."""
    return _store(db).name


def index_files(db: str) -> set[Path]:
    return _store(db).files()


@contextmanager
def write_transaction(connection: Connection) -> Iterator[Connection]:
    """All or nothing, while no one else writes. Keep it short: a run and a curator take turns."""
    if connection.info.get("writing"):
        yield connection
        return
    connection.rollback()  # of reading only
    flags = connection.info
    flags["writing"] = True
    try:
        with connection.begin():
            yield connection
    finally:
        flags["writing"] = False


def _migrate(connection: Connection, version: str | None) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "libner.index:migrations")
    with write_transaction(connection):
        command.upgrade(config, "head")
        if version and version < _WORDS_VERSION:
            index_all_words(connection)
        elif version and version < _UNSPACED_VERSION:
            recut_unspaced_words(connection)
        if version and version < _ENTITIES_VERSION:
            from libner.index.entities import describe_all

            describe_all(connection)
        if version and version < _TOTALS_VERSION:
            count_whole_catalogue(connection)
        if version and version < _TITLES_VERSION:
            file_all_titles(connection)


def _version(connection: Connection, name: str) -> str | None:
    """None for an empty database."""
    with connection.begin():
        tables = inspect(connection).get_table_names()
        if not tables:
            return None
        if VERSION_TABLE not in tables:
            raise LibnerError(f"{name} is not a libner index, nor empty: give --db another.")
        version: str = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    if version > NEWEST_VERSION:
        raise LibnerError(f"{name} was written by a newer libner: upgrade libner.")
    return version


def _migrate_for_reading(db: str, name: str) -> None:
    try:
        with open_for_run(db):  # it migrates, but never under an older libner's run
            pass
    except LibnerError as error:
        kind = IndexBusyError if isinstance(error, IndexBusyError) else LibnerError
        raise kind(
            f"{name} is from an earlier libner, and must be upgraded before it is read: run "
            f"`libner status` once as a user who may change it. {error}"
        ) from error


@contextmanager
def open_index(db: str, patience: int | None = None) -> Iterator[Connection]:
    """An index that exists, to read or to change in a `write_transaction`, also during a run.

    `patience` is the most seconds to wait for a lock.
    """
    store = _store(db, patience)
    with store.connect(create=False) as connection:
        version = _version(connection, store.name)
        if version is None:
            raise NoIndexError(store.name)
        if version != NEWEST_VERSION:
            _migrate_for_reading(db, store.name)
        yield connection


@contextmanager
def open_for_run(db: str, create: bool = True) -> Iterator[Connection]:
    """An index, made if need be, that no other run can open meanwhile."""
    store = _store(db)
    with store.connect(create) as connection:
        version = _version(connection, store.name)
        if not (version or create):
            raise NoIndexError(store.name)
        with store.run_lock(connection, _SECONDS_FOR_LOCK) as is_ours:
            if not is_ours:
                raise IndexBusyError(f"Another run is writing to {store.name}: wait for it to end.")
            store.prepare_for_writing(connection)
            if version != NEWEST_VERSION:  # unless the lock's last holder has migrated it
                _migrate(connection, _version(connection, store.name))
            yield connection


def is_running(db: str) -> bool:
    store = _store(db)
    if isinstance(store, SqliteFile):
        return is_locked(Path(f"{store.path}.lock"))
    with store.connect(create=False) as connection, store.run_lock(connection, 0) as is_free:
        return not is_free


def _begin(connection: Connection) -> None:
    # The driver's own transactions leave DDL out, so a kill could leave half a migration.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.info.get("writing") else "BEGIN")


class SqliteFile:
    def __init__(self, db: str, patience: int | None = None) -> None:
        self._patience = patience or _BUSY_SECONDS
        self.path = Path(db).expanduser().resolve()
        self.name = str(self.path)

    def files(self) -> set[Path]:
        return {Path(f"{self.path}{end}") for end in ("", "-wal", "-shm", "-journal", ".lock")}

    @contextmanager
    def connect(self, create: bool) -> Iterator[Connection]:
        if not create and not self.path.is_file():
            raise NoIndexError(self.name)
        if self.path.is_dir() or not self.path.parent.is_dir():
            raise LibnerError(
                f"Cannot make an index at {self.name}: give a file in a folder that exists."
            )
        options = {"isolation_level": None, "timeout": self._patience, "check_same_thread": False}
        url = URL.create("sqlite", database=self.name)
        reading = ReadOnlyFile(self.path, self._patience)
        how = {"creator": reading.open} if may_only_read(self.path) else {"connect_args": options}
        engine = create_engine(url, poolclass=NullPool, **how)
        event.listen(engine, "begin", _begin)
        try:
            with engine.connect() as connection, reading.unchanged(connection):
                driver: Any = connection.connection.driver_connection
                driver.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
                yield connection
        except IntegrityError:
            raise  # our own fault, not the file's
        except (DatabaseError, sqlite3.DatabaseError) as error:
            raise self._explained(str(getattr(error, "orig", error))) from error

    def _explained(self, cause: str) -> LibnerError:
        if "not a database" in cause:
            return LibnerError(f"{self.name} is not a libner index: give --db another file.")
        if "is locked" in cause:
            return IndexBusyError(f"Another program is writing to {self.name}: close it.")
        if "malformed" in cause:
            remedy = "restore it from a backup"
        elif "is full" in cause or "I/O" in cause:
            remedy = "make room on its disk, or check the disk; what was finished is kept"
        else:
            remedy = "check its disk and rights"
        return LibnerError(f"Cannot use the index {self.name} ({cause}): {remedy}.")

    def prepare_for_writing(self, connection: Connection) -> None:
        driver: Any = connection.connection.driver_connection
        driver.execute("PRAGMA journal_mode = WAL")  # so that queries work during a run
        driver.execute("PRAGMA synchronous = NORMAL")
        driver.execute("PRAGMA wal_autocheckpoint = 16000")  # pages; most are rewritten often
        driver.execute("PRAGMA journal_size_limit = 70000000")

    @contextmanager
    def run_lock(self, connection: Connection, seconds: float) -> Iterator[bool]:
        from filelock import FileLock, Timeout

        lock = FileLock(f"{self.path}.lock")  # the system frees it when its holder dies
        try:
            lock.acquire(timeout=seconds)
        except Timeout:
            pass
        except OSError as error:
            raise LibnerError(
                f"Cannot write beside {self.name} ({error.strerror}): give --db another place."
            ) from error
        try:
            yield lock.is_locked
        finally:
            lock.release()
