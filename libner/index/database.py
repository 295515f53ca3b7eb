"""Open an index: check that it is one, bring it up to date, and let in one writer."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, NullPool, create_engine, event, inspect, text
from sqlalchemy.exc import DatabaseError, IntegrityError

from libner.errors import IndexBusyError, LibnerError

VERSION_TABLE = "libner_version"
NEWEST_VERSION = "0001"  # stated here so that opening a current index need not import Alembic
_BUSY_SECONDS = 30


def index_path(db: str) -> Path:
    if "://" in db:  # not repeated in the message: it may hold a password
        raise LibnerError("This release writes SQLite only: give --db the path of a file.")
    return Path(db).expanduser().resolve()


def index_files(db: str) -> set[Path]:
    return {Path(f"{index_path(db)}{end}") for end in ("", "-wal", "-shm", "-journal", ".lock")}


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "libner.index:migrations")
    command.upgrade(config, "head")


def _make_current(connection: Connection, path: Path, writing: bool) -> None:
    with connection.begin():
        tables = inspect(connection).get_table_names()
        if VERSION_TABLE in tables:
            version = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
            if version > NEWEST_VERSION:
                raise LibnerError(f"{path} was written by a newer libner: upgrade libner.")
            if version == NEWEST_VERSION:
                return
        elif tables or not writing:
            raise LibnerError(f"{path} is not a libner index: give --db another file.")
        _migrate(connection)


@contextmanager
def _connect(path: Path, writing: bool) -> Iterator[Connection]:
    # The driver's own transactions leave DDL out, so a kill could leave half a migration.
    options = {"isolation_level": None, "timeout": _BUSY_SECONDS}
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, connect_args=options, poolclass=NullPool)
    begin = "BEGIN IMMEDIATE" if writing else "BEGIN"
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    try:
        with engine.connect() as connection:
            driver: Any = connection.connection.driver_connection
            driver.execute("PRAGMA foreign_keys = ON")
            _make_current(connection, path, writing)
            if writing:  # only now, since it changes the file; queries then work during a run
                driver.execute("PRAGMA journal_mode = WAL")
                driver.execute("PRAGMA synchronous = NORMAL")
            yield connection
    except IntegrityError:
        raise  # our own fault, not the file's
    except DatabaseError as error:
        cause = str(error.orig)
        if "not a database" in cause:
            raise LibnerError(f"{path} is not a libner index: give --db another file.") from error
        if "is locked" in cause:
            raise IndexBusyError(f"Another program is writing to {path}: close it.") from error
        remedy = "restore it from a backup" if "malformed" in cause else "check its disk and rights"
        raise LibnerError(f"Cannot use the index {path} ({cause}): {remedy}.") from error


@contextmanager
def open_for_reading(db: str) -> Iterator[Connection]:
    path = index_path(db)
    if not path.is_file():
        raise LibnerError(f"There is no index at {path}: check --db, or run `libner annotate`.")
    with _connect(path, writing=False) as connection:
        yield connection


@contextmanager
def open_for_writing(db: str) -> Iterator[Connection]:
    from filelock import FileLock, Timeout

    path = index_path(db)
    if path.is_dir() or not path.parent.is_dir():
        raise LibnerError(f"Cannot make an index at {path}: give a file in a folder that exists.")
    lock = FileLock(f"{path}.lock")  # the system frees it when its holder dies
    try:
        lock.acquire(blocking=False)
    except Timeout as error:
        raise IndexBusyError(f"Another run is writing to {path}: wait for it to end.") from error
    except OSError as error:
        raise LibnerError(
            f"Cannot write beside {path} ({error.strerror}): give --db a place that you can."
        ) from error
    try:
        with _connect(path, writing=True) as connection:
            yield connection
    finally:
        lock.release()
