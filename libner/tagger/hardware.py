"""What this machine has, and the back end that suits it."""

import math
import os
import platform
from importlib.metadata import version
from pathlib import Path

from libner.errors import LibnerError

BACKENDS = ("auto", "int8", "bf16", "fp32", "fp16")
INT8, INT8_FULL_RANGE, GPU = "int8", "int8-full-range", "fp16"


def _container_limit(name: str) -> list[int]:
    """The numbers in a cgroup file; none if there is no such limit."""
    path = Path("/sys/fs/cgroup", name)
    words = path.read_text().split() if path.exists() else []
    return [] if "max" in words else list(map(int, words))


def cpu_count() -> int:
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = _container_limit("cpu.max")
    return min(cpus, math.ceil(quota[0] / quota[1])) if quota else cpus


def free_bytes() -> int:
    import psutil

    return min([psutil.virtual_memory().available, *_container_limit("memory.max")])


def gpu_count() -> int:
    if version("torch").endswith("+cpu"):  # spares the driver seconds of importing
        return 0
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def cpu_flags() -> set[str]:
    described = Path("/proc/cpuinfo")
    return set(described.read_text().split()) if described.exists() else set()


def choose_backend(wanted: str) -> str:
    """The name under which the back end is recorded."""
    if wanted in ("auto", GPU) and gpu_count():
        return GPU
    if wanted == GPU:
        raise LibnerError("--backend fp16 needs a CUDA GPU, and none was found: leave it out.")
    if wanted not in ("auto", INT8):
        return wanted
    # Without VNNI, x86 sums pairs of int8 products in 16 bits, which full-range weights overflow.
    exact = cpu_flags() & {"avx512_vnni", "avx_vnni"} or platform.machine() in ("arm64", "aarch64")
    return INT8_FULL_RANGE if exact else INT8
