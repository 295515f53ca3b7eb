"""Find the files under the paths that the user gave."""

# ruff: noqa: PTH112, PTH114, PTH116

import os
import stat
from collections.abc import Callable, Container, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from libner.errors import LibnerError
from libner.stamps import stamp_of

_SYSTEM_FOLDERS = {
    *("lost+found", "System Volume Information"),
    *("$RECYCLE.BIN", "$Recycle.Bin", "RECYCLER", "RECYCLED"),  # what its owner threw away
}


class Entry(NamedTuple):
    name: str  # its printable path inside the collection
    path: str
    stamp: str
    size: int
    fault: str | None = None  # why it could not be looked at; then it may be a folder


def printable(path: str | Path) -> str:
    """A path that can be stored and shown even if its bytes are not UTF-8."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def _resolve(path: Path, roots: Container[str]) -> Path:
    """A linked file keeps its name and folder, and so does a folder linked into a collection."""
    real = path.resolve(strict=True)
    absolute = path.absolute()
    for parent in absolute.parents:
        root, inner = parent.resolve(), absolute.relative_to(parent)
        if printable(root) in roots and ".." not in inner.parts and not real.is_relative_to(root):
            return root / inner
    return real if real.is_dir() else path.parent.resolve() / path.name


def resolve_paths(paths: Sequence[Path], roots: Container[str] = ()) -> list[Path]:
    """Absolute, and without those that lie inside another."""
    resolved = set()
    for path in paths:
        try:
            resolved.add(_resolve(path, roots))
        except (OSError, RuntimeError) as error:
            cause = getattr(error, "strerror", "its links form a loop")
            raise LibnerError(
                f"Cannot open {printable(path)} ({cause}): "
                "check the path, and that its disk is mounted."
            ) from error
    return sorted(path for path in resolved if resolved.isdisjoint(path.parents))


def places_of(file: Path | None) -> set[str]:
    """The paths under which a walk may come upon it."""
    if file is None:
        return set()
    return set(map(str, (file.resolve(), file.parent.resolve() / file.name, file.absolute())))


def root_of(path: Path) -> Path:
    return path if path.is_dir() else path.parent


def _faulty(name: str, path: str, cause: str) -> Entry:
    return Entry(name, path, cause, 0, cause)


def file_at(name: str, path: str) -> Entry | None:
    """None for a pipe or a device, and for a file that has just been deleted."""
    try:
        status = os.stat(path)
    except FileNotFoundError:
        is_link = os.path.islink(path)
        return _faulty(name, path, "is a link to a file that is not there") if is_link else None
    except OSError as error:
        return _faulty(name, path, f"cannot open this file ({error.strerror})")
    is_plain = stat.S_ISREG(status.st_mode)
    return Entry(name, path, stamp_of(status), status.st_size) if is_plain else None


def _children(name: str, path: str) -> list[tuple[str, str]]:
    """Each with its name and path, the last first. A folder's name ends in a slash."""
    found = []
    with os.scandir(path) as children:
        for child in children:
            own = child.name if child.name.isascii() else printable(child.name)
            if not own.startswith((".", "~$")) and own not in _SYSTEM_FOLDERS:
                is_folder = os.path.isdir(child) if child.is_symlink() else child.is_dir()
                found.append((f"{name}{own}/" if is_folder else name + own, child.path))
    return sorted(found, reverse=True)


def walk(top: Path, name: str, enters: Callable[[str], bool] = lambda _: True) -> Iterator[Entry]:
    """Files in order of name; hidden ones, pipes and devices are passed over.

    `name` is that of `top`. This runs over every file every night, so it makes no Path objects.
    """
    if not top.is_dir():
        cause = "is a pipe or a device; save its content as a file"
        yield file_at(name, str(top)) or _faulty(name, str(top), cause)
        return
    visited = {top}

    def is_new(folder: str) -> bool:
        """A link back into the collection, or to a folder seen before, would read files twice."""
        if not os.path.islink(folder):
            return True
        real = Path(folder).resolve()
        if not visited.isdisjoint([real, *real.parents]) or top.is_relative_to(real):
            return False
        visited.add(real)
        return True

    try:
        waiting = _children(name, str(top))
    except OSError as error:
        raise LibnerError(
            f"Cannot list {printable(top)} ({error.strerror}): check its rights and its disk."
        ) from error
    while waiting:
        name, path = waiting.pop()
        if name[-1] != "/":
            if entry := file_at(name, path):
                yield entry
        elif enters(name) and is_new(path):
            try:
                waiting += _children(name, path)
            except OSError as error:
                yield _faulty(name, path, f"cannot list this folder ({error.strerror})")
