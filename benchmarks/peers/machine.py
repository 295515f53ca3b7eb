"""The processor, as far as it decides the figures."""

import re
from pathlib import Path

from libner.tagger.hardware import cpu_flags

_VNNI = {"avx512_vnni", "avx_vnni", "amx_int8"}
_BF16 = {"avx512_bf16", "amx_bf16", "bf16"}


def has_bf16() -> bool:
    return bool(cpu_flags() & _BF16)


def processor() -> str:
    name = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    vnni, bf16 = (", ".join(sorted(cpu_flags() & flags)) or "none" for flags in (_VNNI, _BF16))
    return f"{name[1] if name else 'unnamed processor'} (VNNI: {vnni}; bf16: {bf16})"
