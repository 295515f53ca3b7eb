"""Annotate real files: peak memory, whether workers grow, and reading's share of the time.

Usage: python benchmarks/holdings.py INDEX PATH...   (Linux; `libner` must be on PATH)
"""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

_SECONDS_BETWEEN_SAMPLES = 1


def _megabytes(driver: psutil.Process) -> tuple[float, float, float]:
    """Resident memory: summed, with shared pages counted once (PSS), and the largest worker's."""
    resident = proportional = worker = 0
    for process in [driver, *driver.children(recursive=True)]:
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            resident += memory.rss
            proportional += memory.pss
            if process.name().startswith("ray::Worker"):
                worker = max(worker, memory.rss)
    return resident / 1e6, proportional / 1e6, worker / 1e6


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

    resident, proportional, _ = map(max, zip(*samples, strict=True))
    print(f"reading {reading:.1f} s, annotating {annotating:.1f} s: {reading / annotating:.1%}")
    print(f"peak memory: {resident:.0f} MB summed RSS, {proportional:.0f} MB PSS")
    fifths = [samples[len(samples) * n // 5 : len(samples) * (n + 1) // 5] for n in range(5)]
    largest = [f"{max((worker for *_, worker in fifth), default=0):.0f}" for fifth in fifths]
    print(f"largest worker in each fifth of the run: {', '.join(largest)} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
