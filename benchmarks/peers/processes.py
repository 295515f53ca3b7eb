"""The time and memory of a whole command, on a given number of cores (Linux)."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import psutil

from benchmarks.holdings import _megabytes

CORES = 2
_SECONDS_BETWEEN_SAMPLES = 1


@dataclass(frozen=True)
class Cost:
    """Memory is the peak of the whole process tree, in MB."""

    seconds: float
    summed_rss: float
    pss: float


def first_cores(count: int) -> list[int]:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < count:
        raise SystemExit(f"The benchmark needs {count} cores.")
    return cores[:count]


def timed(
    command: Sequence[object], cores: int = CORES, environment: Mapping[str, str] | None = None
) -> Cost:
    arguments = list(map(str, command))
    pin = partial(os.sched_setaffinity, 0, first_cores(cores))
    no_gpu = {**os.environ, **(environment or {}), "CUDA_VISIBLE_DEVICES": ""}
    resident = proportional = 0.0
    started = time.monotonic()
    with subprocess.Popen(arguments, env=no_gpu, stdout=sys.stderr, preexec_fn=pin) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                now = _megabytes(psutil.Process(run.pid))
                resident, proportional = max(resident, now[0]), max(proportional, now[1])
            with suppress(subprocess.TimeoutExpired):
                run.wait(_SECONDS_BETWEEN_SAMPLES)
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, arguments)
    return Cost(time.monotonic() - started, resident, proportional)
