"""An index in a Postgres database, or in the schema that the connection's search path names."""

import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, NullPool, create_engine, event, text
from sqlalchemy.exc import DBAPIError, IntegrityError

from libner.errors import IndexBusyError, LibnerError

_RUN_LOCK, _WRITE_LOCK = (f"{0x6C6E0000 + n}, hashtext(current_schema())" for n in (1, 2))
# Without these, either side would wait for hours on a peer that has lost power.
_DEFAULTS = {"connect_timeout": 15, "keepalives_idle": 30, "application_name": "libner"}
_SESSION = (
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET jit = off; "
    "SET work_mem = '32MB'"  # with less, the documents of a common word are grouped on disk
)


def _parameters(url: str) -> dict[str, Any]:
    """A URL that can be read two ways is refused, or part of a password might pass for a host."""
    address = url.partition("://")[2]
    try:
        if re.search(r"[@/?].*@", address):
            raise psycopg.ProgrammingError
        found = conninfo_to_dict(f"postgresql://{address}")
        if not re.fullmatch(r"[\d,]*", str(found.get("port", ""))):
            raise psycopg.ProgrammingError
    except psycopg.ProgrammingError:
        raise LibnerError(
            "That is not a Postgres URL such as postgresql://user:password@host:5432/name: in a "
            "password write @ as %40, / as %2F, ? as %3F and % as %25, or use a .pgpass file."
        ) from None
    return _DEFAULTS | {"keepalives_interval": 10} | found | {"client_encoding": "utf8"}


def _begin(connection: Connection) -> None:
    if connection.info.get("writing"):  # writers take turns, as on SQLite
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})")
        # They find rows by key, in tables that grow faster than the server's statistics follow.
        connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
    else:  # and a reader sees one state of the index
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")


class PostgresDatabase:
    def __init__(self, url: str, patience: int | None = None) -> None:
        self._patience = patience
        self._parameters = _parameters(url)
        host, port, name = (self._parameters.get(key, "") for key in ("host", "port", "dbname"))
        self.name = f"postgresql://{host}{port and f':{port}'}/{name}"

    def files(self) -> set[Path]:
        return set()

    def _open(self) -> psycopg.Connection[Any]:
        # A prepared statement would keep the plan that suited the tables while they were empty.
        driver = psycopg.connect(prepare_threshold=None, **self._parameters)
        if driver.info.parameter_status("server_encoding") != "UTF8":
            driver.close()
            raise LibnerError(f"{self.name} is not in UTF-8: make it with `createdb -E UTF8`.")
        driver.execute(_SESSION)
        if self._patience:
            driver.execute(f"SET lock_timeout = '{self._patience}s'")
        driver.commit()
        return driver

    @contextmanager
    def connect(self, create: bool) -> Iterator[Connection]:
        engine = create_engine(
            "postgresql+psycopg://", creator=self._open, poolclass=NullPool, hide_parameters=True
        )
        event.listen(engine, "begin", _begin)
        # The pool logs a traceback when a connection is lost.
        logging.getLogger("sqlalchemy.pool.impl.NullPool").disabled = True
        try:
            with engine.connect() as connection:
                yield connection
        except IntegrityError:
            raise  # our own fault, not the server's
        except (DBAPIError, psycopg.Error) as error:
            raise self._explained(error) from error

    def _explained(self, error: BaseException) -> LibnerError:
        # A lost connection fails again as it is rolled back; the first error has the cause.
        while isinstance(error.__context__, DBAPIError | psycopg.Error):
            error = error.__context__
        cause = str(error).strip().partition("\n")[0]
        if isinstance(error, psycopg.errors.LockNotAvailable):
            return IndexBusyError(f"Another program is writing to {self.name}: wait for it to end.")
        if isinstance(error, psycopg.errors.DiskFull):
            remedy = "make room on the server's disk; what was finished is kept"
        elif isinstance(error, psycopg.OperationalError):
            remedy = "check the server, the URL and the password; what was finished is kept"
        else:
            remedy = "check that this role may create and write tables there"
        return LibnerError(f"Cannot use the index {self.name} ({cause}): {remedy}.")

    def prepare_for_writing(self, connection: Connection) -> None:
        """Postgres needs nothing."""

    @contextmanager
    def run_lock(self, connection: Connection, seconds: float) -> Iterator[bool]:
        """Held by the writing connection itself, and freed as that closes: never one alone."""
        deadline = time.monotonic() + seconds
        attempt = text(f"SELECT pg_try_advisory_lock({_RUN_LOCK})")
        while (taken := connection.scalar(attempt)) is False and time.monotonic() < deadline:
            time.sleep(0.1)
        connection.rollback()
        if taken is None:
            raise LibnerError(f"{self.name} has no schema on this role's search path: create one.")
        yield taken
