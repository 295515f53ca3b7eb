"""The folder: files appear whole, go only when a harvest has ended, and are only ever our own."""

import hashlib
import os
import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePosixPath

from filelock import FileLock, Timeout

from libner.errors import IndexBusyError, LibnerError
from libner.fetching import FetchError, NotAllowedError, TooLargeError, UnavailableError
from libner.harvest import FEW_ITEMS, STATE
from libner.harvest.ledger import File, Ledger
from libner.harvest.report import Report
from libner.harvest.settings import Settings


class BrokenOffError(LibnerError):
    """The server has failed too often for the harvest to go on."""


class InTheWayError(LibnerError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is not as a harvest wrote it, so it was left alone: "
            "move it away to have the repository's."
        )


def with_remedy(error: FetchError) -> str:
    if isinstance(error, NotAllowedError) and error.host:
        return f"{error} If you trust it, give --allow-host {error.host}."
    return f"{error}{' See --max-size.' * isinstance(error, TooLargeError)}"


@contextmanager
def open_mirror(
    folder: Path, source: str, settings: Settings, report: Report
) -> Iterator["Mirror"]:
    """`source` says in words, and without credentials, what is mirrored."""
    folder = folder.expanduser()
    (folder / STATE / "arriving").mkdir(parents=True, exist_ok=True)
    try:
        with (
            FileLock(folder / STATE / "lock", timeout=0),
            closing(Ledger(folder / STATE / "ledger")) as ledger,
        ):
            known = ledger.fact("source")
            if known and _plain(known) != _plain(source):
                if ledger.has_files():
                    raise LibnerError(f"{folder} mirrors {known}: give {source} another folder.")
                ledger.clear()  # the first address was mistyped
            ledger.set_fact("source", source)
            try:
                yield Mirror(folder, ledger, settings, report)
            except (UnavailableError, BrokenOffError) as error:
                raise LibnerError(
                    f"{error} Nothing was removed, and the same command goes on from here."
                ) from None
            except FetchError as error:
                raise LibnerError(with_remedy(error)) from None
    except Timeout:
        raise IndexBusyError(f"Another harvest is writing to {folder}: let it finish.") from None
    except sqlite3.DatabaseError as error:
        raise LibnerError(
            f"Cannot use {folder / STATE / 'ledger'} ({error}): check its disk and its rights, "
            "or harvest into a new folder."
        ) from error


def _plain(source: str) -> list[str]:
    return [word.replace("https://", "http://").rstrip("/") for word in source.split()]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Mirror:
    def __init__(self, folder: Path, ledger: Ledger, settings: Settings, report: Report) -> None:
        self.folder, self.ledger, self.settings, self.report = folder, ledger, settings, report
        self.arriving = folder / STATE / "arriving"
        self.harvest: int = (ledger.fact("harvests") or 0) + 1
        ledger.set_fact("harvests", self.harvest)

    def files_of(self, key: str) -> list[File]:
        return [file for file in self.ledger.files_of(key) if (self.folder / file.path).is_file()]

    def is_intact(self, key: str) -> bool:
        return all((self.folder / file.path).is_file() for file in self.ledger.files_of(key))

    def misses_files(self) -> bool:
        return not all((self.folder / path).is_file() for path in self.ledger.paths())

    def write(self, key: str, path: str, content: bytes) -> bool:
        (arrived := self.arriving / "written").write_bytes(content)
        return self.place(arrived, File(path, "", key))

    def place(self, arrived: Path, file: File) -> bool:
        """Whether anything changed: a file that is the same keeps its modification time."""
        file = file._replace(digest=_digest(arrived))
        target, ours = self.folder / file.path, self.ledger.files_at(file.path)
        if obstacle := self._obstacle(file.path):
            raise InTheWayError(obstacle)
        there = _digest(target) if target.exists() else None
        is_ours = there is None or any(known.digest == there for known in ours)
        if not is_ours and there != file.digest:
            raise InTheWayError(target)
        if is_ours:  # noted first, or a crash would leave a file that seems another's
            self.ledger.add_file(file)
        if there == file.digest:
            arrived.unlink()
        else:
            with arrived.open("rb+") as content:
                os.fsync(content.fileno())
            target.parent.mkdir(parents=True, exist_ok=True)
            arrived.replace(target)
        self.ledger.forget_file(file.path, but_digest=file.digest)
        return there != file.digest

    def _obstacle(self, path: str) -> Path | None:
        """A link might lead out of the folder."""
        for inner in (path, *map(str, PurePosixPath(path).parents[:-1])):
            step = self.folder / inner
            is_right = step.is_file() if inner == path else step.is_dir()
            if step.is_symlink() or (step.exists() and not is_right):
                return step
        return None

    def keep_only(self, key: str, paths: Collection[str]) -> None:
        """The item's other files go when the harvest ends."""
        for file in self.ledger.files_of(key):
            if not (self.folder / file.path).exists():
                self.ledger.forget_file(file.path)
            elif file.path in paths:
                self.ledger.keep_file(file.path)
            else:
                self.ledger.drop_file(file.path, self.harvest)

    def drop(self, paths: Collection[str]) -> None:
        for path in paths:
            self.ledger.drop_file(path, self.harvest)

    def withdraw(self, key: str) -> None:
        self.keep_only(key, ())
        self.ledger.forget_item(key)

    def withdraw_unlisted(self) -> None:
        """A server that has lost its database lists nothing, and says that all is well."""
        held, (lost, keys) = self.ledger.count_items(), self.ledger.unlisted()
        is_mass = 2 * lost > held and (lost > FEW_ITEMS or lost == held)
        if is_mass and not self.settings.allow_mass_removal:
            raise LibnerError(
                f"{lost:,} of the {held:,} items in {self.folder} are no longer listed, so nothing "
                "was removed: check the repository, or give --allow-mass-removal."
            )
        for key in keys:
            self.withdraw(key)

    def finish(self) -> None:
        """After a fault only what an earlier harvest dropped goes, or it might stay for ever."""
        last_key = None
        for path, key, dropped in self.ledger.dropped():
            if self.report.met_passing_fault and dropped == self.harvest:
                self.report.counts["kept"] += 1
                continue
            self._remove(path)
            self.report.counts["removed"] += key != last_key and not self.ledger.item(key).version
            last_key = key
        if not self.report.met_passing_fault:
            shutil.rmtree(self.arriving)
        has_passed_over = self.report.other_hosts or self.report.counts["refused_before"]
        if has_passed_over and not self.ledger.has_files():
            self.report.fail("nothing could be mirrored: all is refused, or needs --allow-host.")

    def _remove(self, path: str) -> None:
        target, ours = self.folder / path, {file.digest for file in self.ledger.files_at(path)}
        if self._obstacle(path) or (target.exists() and _digest(target) not in ours):
            self.report.fail(f"{target} has left the repository, but was changed here and stays.")
        else:
            target.unlink(missing_ok=True)
            with suppress(OSError):  # at the first that is not empty
                for parent in PurePosixPath(path).parents[:-1]:
                    (self.folder / parent).rmdir()
        self.ledger.forget_file(path)
