"""Peak memory as a collection grows tenfold, a night with nothing new, and one new page.

Usage, from the checkout: python -m benchmarks.nightly [FILES]
"""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.runs import LIBNER, fill, start, workplace


def _peak_megabytes(folder: Path, db: str) -> tuple[float, float]:
    """Of the run's own process and of all processes, with shared pages counted once."""
    run, samples = start(folder, db), []
    while run.poll() is None:
        with suppress(psutil.Error):
            sizes = [p.memory_full_info().pss for p in (run, *run.children(recursive=True))]
            samples.append((sizes[0] / 1e6, sum(sizes) / 1e6))
        time.sleep(0.5)
    if run.returncode:
        raise SystemExit(run.communicate()[1])
    own, everything = map(max, zip(*samples, strict=True))
    return own, everything


def _seconds(*command: str) -> float:
    began = time.monotonic()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - began


def _nights(folder: Path, db: str) -> None:
    night = (LIBNER, "annotate", str(folder), "--db", db, "--quiet")
    peer = ("find", str(folder), "-printf", r"%p %s %T@\n")
    pairs = [(_seconds(*night), _seconds(*peer)) for _ in range(7)]
    ours, theirs = map(median, zip(*pairs, strict=True))
    print(f"  nothing new: {ours:.2f} s, find {theirs:.2f} s: {ours / theirs:.1f} times")
    traced = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    imported = subprocess.run(night, env=traced, capture_output=True, text=True).stderr.split()
    heavy = {"torch", "ray", "libner.batch.pool.ray_driver"}  # whose child's imports are not seen
    print(f"  loads torch or Ray: {not heavy.isdisjoint(imported)}")
    (page := folder / "new.txt").write_text("Marie Curie moved from Warsaw to Paris in 1891. " * 40)
    print(f"  one new page, with the real model: {_seconds(*night):.1f} s")
    page.unlink()


def main(files: str = "100000") -> None:
    with workplace() as (scratch, server):
        sizes = int(files) // 10, int(files)
        for size in sizes:
            fill(scratch / str(size), size, words=40)
        for kind in ("sqlite", "postgres"):
            print(kind)
            for size in sizes:
                db = server.new_database() if kind == "postgres" else f"{scratch}/{size}.sqlite"
                own, everything = _peak_megabytes(scratch / str(size), db)
                print(f"  {size:,} files: peak {everything:.0f} MB, the run's own {own:.0f} MB")
            _nights(scratch / files, db)


if __name__ == "__main__":
    main(*sys.argv[1:])
