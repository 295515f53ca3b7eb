"""An index in a SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, NullPool, create_engine, event
from sqlalchemy.exc import DatabaseError, IntegrityError

from libner.errors import IndexBusyError, LibnerError, NoIndexError

_BUSY_SECONDS = 120  # a curator's correction and a run's batch wait for each other
_CACHE_KILOBYTES = 32_000


def _begin(connection: Connection) -> None:
    # The driver's own transactions leave DDL out, so a kill could leave half a migration.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.info.get("writing") else "BEGIN")


class SqliteFile:
    def __init__(self, db: str) -> None:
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
        options = {"isolation_level": None, "timeout": _BUSY_SECONDS, "check_same_thread": False}
        url = URL.create("sqlite", database=self.name)
        engine = create_engine(url, connect_args=options, poolclass=NullPool)
        event.listen(engine, "begin", _begin)
        try:
            with engine.connect() as connection:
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
