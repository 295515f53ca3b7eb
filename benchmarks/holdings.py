"""Annotate real files: peak memory of all the run's processes, and reading's share of the time.

Usage: python benchmarks/holdings.py INDEX PATH...   (Linux; `libner` must be on PATH)
"""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

_SECONDS_BETWEEN_SAMPLES = 1


def _megabytes(driver: psutil.Process) -> tuple[float, float]:
    """Resident memory summed as it stands, and with shared pages counted once (PSS)."""
    resident = proportional = 0
    for process in [driver, *driver.children(recursive=True)]:
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            resident += memory.rss
            proportional += memory.pss
    return resident / 1e6, proportional / 1e6


def main(index: str, *paths: str) -> None:
    started = time.monotonic()
    subprocess.run(
        ["libner", "extract", *paths], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    reading = time.monotonic() - started

    started = time.monotonic()
    run = psutil.Popen(["libner", "annotate", *paths, "--db", index])
    samples = []
    while run.poll() is None:
        samples.append(_megabytes(run))
        time.sleep(_SECONDS_BETWEEN_SAMPLES)
    annotating = time.monotonic() - started

    resident, proportional = map(max, zip(*samples, strict=True))
    print(f"reading {reading:.1f} s, annotating {annotating:.1f} s: {reading / annotating:.1%}")
    print(f"peak memory: {resident:.0f} MB summed RSS, {proportional:.0f} MB PSS")


if __name__ == "__main__":
    main(*sys.argv[1:])
