"""What this machine has, and the back end that suits it."""

import math
import os
import platform
from importlib.metadata import version
from pathlib import Path

from libner.errors import LibnerError

BACKENDS = ("auto", "int8", "bf16", "fp32", "fp16")
INT8, INT8_FULL_RANGE, GPU = "int8", "int8-full-range", "fp16"
GPU_DEVICE = "cuda"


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


def has_exact_int8() -> bool:
    """Without VNNI, x86 sums pairs of int8 products in 16 bits, which full range overflows."""
    is_arm = platform.machine() in ("arm64", "aarch64")
    return is_arm or bool(cpu_flags() & {"avx512_vnni", "avx_vnni"})


def backend_for(wanted: str, gpus: int, exact_int8: bool) -> str:
    """The name under which the back end is recorded."""
    if wanted in ("auto", GPU) and gpus:
        return GPU
    if wanted == GPU:
        raise LibnerError(
            "--backend fp16 needs a CUDA GPU, and there is none to use: leave it out."
        )
    if wanted not in ("auto", INT8):
        return wanted
    return INT8_FULL_RANGE if exact_int8 else INT8


def choose_backend(wanted: str) -> str:
    """The one for this machine."""
    return backend_for(wanted, gpu_count() if wanted in ("auto", GPU) else 0, has_exact_int8())
