"""For benchmarks of many long steps, which go on from the last finished one."""

import json
import subprocess
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from benchmarks.runs import LIBNER


def libner(*arguments: object) -> str:
    done = subprocess.run([LIBNER, *map(str, arguments)], stdout=subprocess.PIPE, encoding="utf-8")
    if done.returncode:
        raise SystemExit(f"libner {arguments[0]} ended with {done.returncode}.")
    return done.stdout


def extracted(*paths: Path) -> list[dict[str, Any]]:
    """The documents that libner reads in these files or folders."""
    return [json.loads(line) for line in libner("extract", *paths).split("\n") if line]


def kept(path: Path, make: Callable[[], str]) -> str:
    if not path.exists():
        unfinished = path.with_name(f".{path.name}")
        unfinished.write_text(make(), encoding="utf-8")
        unfinished.replace(path)
    return path.read_text(encoding="utf-8")


def markdown_table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
