"""What identifying adds to a run with `base`, and to a night with nothing new.

Usage, from the checkout: python -m benchmarks.identifying FOLDER [OTHER_LIBNER]

FOLDER is a collection. OTHER_LIBNER is the `libner` command of a version to compare with.
"""

import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks.runs import LIBNER

_NIGHTS = 5
_FORGETTING = """
DELETE FROM clues; DELETE FROM document_clues; DELETE FROM consulted; DELETE FROM linker_version;
"""


def _seconds(libner: str, folder: str, db: Path) -> float:
    began = time.monotonic()
    subprocess.run([libner, "annotate", folder, "--db", db, "--quiet"], check=True)
    return time.monotonic() - began


def main(folder: str, *others: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        indexes = {one: Path(scratch, f"{n}.sqlite") for n, one in enumerate((LIBNER, *others))}
        runs = {libner: _seconds(libner, folder, db) for libner, db in indexes.items()}
        turns = [[_seconds(one, folder, db) for one, db in indexes.items()] for _ in range(_NIGHTS)]
        nights = dict(zip(indexes, map(median, zip(*turns, strict=True)), strict=True))
        with closing(sqlite3.connect(indexes[LIBNER])) as index:
            [(words,)] = index.execute("SELECT sum(words) FROM documents")
            index.executescript(_FORGETTING)  # so the next run identifies every document again
        alone = _seconds(LIBNER, folder, indexes[LIBNER]) - nights[LIBNER]
    print(f"{words:,} words: the run takes {runs[LIBNER]:.1f} s, a night {nights[LIBNER]:.2f} s")
    print(f"identifying alone: {alone:.1f} s, {alone / (runs[LIBNER] - alone):.1%} of the rest")
    for other in others:
        run, night = runs[LIBNER] / runs[other], nights[LIBNER] / nights[other]
        print(f"in times {other}: the run {run:.2f}, a night {night:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
