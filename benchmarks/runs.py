"""Made-up collections, and `libner` with a quick stand-in for the model."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

import psutil

from tests.postgres_server import PostgresServer

LIBNER = str(Path(sys.executable).with_name("libner"))
QUICK = os.environ | {"PYTHONPATH": str(Path(__file__).with_name("quick_tagger"))}


def prose(random: Random, words: int) -> str:
    """One word in ten has a capital."""
    drawn = (f"w{int(50_000 ** random.random()):x}" for _ in range(words))
    return " ".join(word.title() if random.random() < 0.1 else word for word in drawn) + "."


def fill(folder: Path, files: int, words: int) -> None:
    random = Random(0)
    for n in range(files):
        path = folder / f"box-{n // 100:04}/item-{n:06}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(prose(random, words))


def start(folder: Path, db: str, *options: str) -> psutil.Popen:
    command = [LIBNER, "annotate", str(folder), "--db", db, "--quiet", *options]
    return psutil.Popen(command, env=QUICK, stderr=subprocess.PIPE, text=True)


def annotate(folder: Path, db: str, *options: str) -> None:
    run = start(folder, db, *options)
    messages = run.communicate()[1]
    if run.returncode or messages:
        raise SystemExit(f"annotate ended with {run.returncode}: {messages}")


@contextmanager
def workplace() -> Iterator[tuple[Path, PostgresServer]]:
    with tempfile.TemporaryDirectory() as scratch, PostgresServer(durable=True) as server:
        yield Path(scratch), server
