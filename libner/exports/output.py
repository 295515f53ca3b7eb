"""Where an export goes."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO


@contextmanager
def output_file(path: Path | None) -> Iterator[TextIO]:
    """Last night's export is replaced only by a whole one."""
    if path is None or str(path) == "-":
        yield sys.stdout
    elif path.exists() and not path.is_file():  # a pipe or device is not to be renamed over
        with path.open("w", encoding="utf-8") as file:
            yield file
    else:
        target = path.resolve()
        partial = target.with_name(f"{target.name}.partial")
        try:
            with partial.open("w", encoding="utf-8") as file:
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
