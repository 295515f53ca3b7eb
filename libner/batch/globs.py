"""Which files of a collection `--include` and `--exclude` leave to a run."""

import fnmatch
import re
from collections.abc import Sequence


def _either(globs: Sequence[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, globs)) or "(?!)", re.IGNORECASE)


class _Globs:
    """One with a slash is a path from the collection's root; one without is a name at any depth."""

    def __init__(self, globs: Sequence[str]) -> None:
        tidy = [glob.rstrip("/") for glob in globs]
        paths = [glob.removeprefix(".").lstrip("/") for glob in tidy if "/" in glob]
        paths += [glob.replace("**/", "") for glob in paths if "**/" in glob]
        self._names = _either([glob for glob in tidy if "/" not in glob])
        self._paths = _either([*paths, *(f"{glob}/*" for glob in paths)])

    def cover(self, path: str) -> bool:
        """Whether one matches the path, or a folder that it lies in."""
        return bool(self._paths.match(path)) or any(map(self._names.match, path.split("/")))


class Selection:
    def __init__(self, include: Sequence[str] = (), exclude: Sequence[str] = ()) -> None:
        self._include = _Globs(include) if include else None
        self._exclude = _Globs(exclude) if exclude else None

    def enters(self, folder: str) -> bool:
        return not (self._exclude and self._exclude.cover(folder.rstrip("/")))

    def takes(self, path: str) -> bool:
        if self._exclude and self._exclude.cover(path):
            return False
        return not self._include or path.endswith("/") or self._include.cover(path)
