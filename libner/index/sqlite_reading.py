"""Read a SQLite index as a user who may not write to it or beside it.

SQLite would make its two log files for a reader too. Where it may not, it fails; where it may,
they belong to the reader and lock the nightly job out. So a log that has content is read without
being touched, and otherwise the index is read as a plain file.
"""

import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, event

from libner.errors import IndexBusyError
from libner.stamps import joint_stamp

_PAUSE = 0.05  # seconds


def may_only_read(path: Path) -> bool:
    return path.exists() and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))


def is_locked(lock: Path) -> bool:
    """`FileLock` would make the file, and need the right to write to it."""
    try:
        with lock.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except OSError:  # it is held, or not even to be read
        return True
    return False


class ReadOnlyFile:
    def __init__(self, path: Path, patience: float) -> None:
        self._path, self._patience = path, patience
        self._stamp: str | None = None  # while it is read as a plain file, which takes no lock

    def _stamp_now(self) -> str:
        return joint_stamp([str(self._path)])[0]

    def _has_log(self) -> bool:
        return joint_stamp([f"{self._path}-wal"])[1] > 0

    def open(self) -> sqlite3.Connection:
        """A writer that is closing removes its log, so each attempt looks for it anew."""
        deadline = time.monotonic() + self._patience
        while True:
            stamp = self._stamp_now()
            self._stamp = None if self._has_log() else stamp
            manner = "immutable=1" if self._stamp else "readonly_shm=1"
            driver = sqlite3.connect(
                f"{self._path.as_uri()}?mode=ro&{manner}",
                uri=True,
                timeout=0,
                isolation_level=None,
                check_same_thread=False,
            )
            try:
                driver.execute("PRAGMA schema_version")
            except sqlite3.OperationalError as error:
                driver.close()
                is_passing = "is locked" in str(error) or self._has_log() == bool(self._stamp)
                if not is_passing or time.monotonic() > deadline:
                    raise
                time.sleep(_PAUSE)
            else:
                driver.execute(f"PRAGMA busy_timeout = {1000 * self._patience:.0f}")
                return driver

    @contextmanager
    def unchanged(self, connection: Connection) -> Iterator[None]:
        """What was read while a writer changed the file may be of two states, or look damaged."""
        if self._stamp:
            event.listen(connection, "after_cursor_execute", self._refuse_if_changed)
        try:
            yield
        except Exception:
            self._refuse_if_changed()
            raise
        self._refuse_if_changed()

    def _refuse_if_changed(self, *_: object) -> None:
        if self._stamp and self._stamp != self._stamp_now():
            raise IndexBusyError(f"{self._path} changed while it was read: try again.")
