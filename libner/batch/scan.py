"""Find the files under the paths that the user gave."""

import os
from collections.abc import Callable, Container, Iterator, Sequence
from pathlib import Path

from libner.errors import LibnerError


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


def root_of(path: Path) -> Path:
    return path if path.is_dir() else path.parent


def walk(top: Path, on_error: Callable[[Path, str], None]) -> Iterator[Path]:
    """Files in order of name; hidden ones, pipes and devices are passed over."""
    if not top.is_dir():
        if top.is_file():
            yield top
        else:
            on_error(top, "is a pipe or a device; save its content as a file")
        return

    def unreadable(error: OSError) -> None:
        on_error(Path(error.filename), f"cannot list this folder ({error.strerror})")

    visited = {top}

    def is_new(folder: Path) -> bool:
        """A link back into the collection, or to a folder seen before, would read files twice."""
        if not os.path.islink(folder):  # noqa: PTH114 (Path's raises where we may not look)
            return True
        real = folder.resolve()
        if not visited.isdisjoint([real, *real.parents]) or top.is_relative_to(real):
            return False
        visited.add(real)
        return True

    for folder, subfolders, names in os.walk(top, onerror=unreadable, followlinks=True):
        here = Path(folder)
        subfolders[:] = [n for n in sorted(subfolders) if n[0] != "." and is_new(here / n)]
        for path in (here / name for name in sorted(names) if name[0] != "."):
            try:
                if path.is_file():
                    yield path
                elif not path.exists():
                    on_error(path, "is a link to a file that is not there")
            except OSError as error:
                on_error(path, f"cannot open this file ({error.strerror})")
