"""`kill -9` a run at random moments; after each rerun the index must equal an undisturbed one.

Usage, from the checkout: python -m benchmarks.kills sqlite|postgres [KILLS]
"""

import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random

import psutil

from benchmarks.runs import LIBNER, annotate, prose, start, workplace
from tests.postgres_server import PostgresServer

_FILES, _WORDS = 60, 3000
# Which Athens or Oxford is meant rests on the other files, so identifying has work to do.
_PLACES = ("Athens", "Oxford", "Ohio", "Greece", "Dayton", "Toledo", "Madrid", "Dublin")


def _change(random: Random, folder: Path) -> None:
    for n in random.sample(range(_FILES), _FILES * 2 // 3):
        places = " or ".join(random.sample(_PLACES, 2))
        text = f"{prose(random, random.randrange(1, _WORDS))} at {places}."
        (folder / f"{n}.txt").write_text(text)
    gone, moved = random.sample(sorted(folder.iterdir()), 2)
    gone.unlink()
    moved.replace(folder / f"{random.randrange(_FILES)}.txt")


def _contents(db: str) -> list[bytes]:
    commands = (["export"], ["entities"], ["search", "w2", "--limit", str(_FILES)])
    return [subprocess.check_output([LIBNER, *command, "--db", db]) for command in commands]


def _workers(run: psutil.Popen) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [p for p in run.children(recursive=True) if p.name().startswith("ray::Worker")]
    return []


def _disturb(
    run: psutil.Popen, victim: str, on_ray: bool, delay: float, server: PostgresServer
) -> bool:
    """Whether the run was still going when the blow fell."""
    while on_ray and run.poll() is None and not _workers(run):
        time.sleep(0.02)
    time.sleep(delay)
    workers = _workers(run)
    if run.poll() is not None or (victim == "worker" and not workers):
        return False
    started = run.children(recursive=True)
    if victim == "server":
        server.kill()
        server.start()
    else:
        with suppress(psutil.NoSuchProcess):
            (workers[0] if victim == "worker" else run).kill()
    if "Traceback" in (messages := run.communicate()[1]):
        raise SystemExit(messages)
    deadline = time.monotonic() + 90
    while left := [p for p in started if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]:
        if time.monotonic() > deadline:
            raise SystemExit(f"Left behind: {[process.cmdline() for process in left]}")
        time.sleep(0.1)
    return True


def main(kind: str, wanted: str = "50") -> None:
    random, kills = Random(0), Counter[str]()
    victims = ["run", "worker", *["server"] * (kind == "postgres")]
    with workplace() as (scratch, server):
        db = server.new_database() if kind == "postgres" else str(scratch / "index.sqlite")
        (folder := scratch / "collection").mkdir()
        for night in count():
            _change(random, folder)
            began, undisturbed = time.monotonic(), scratch / f"{night}.sqlite"
            annotate(folder, str(undisturbed), "--workers", "0")
            delay = random.uniform(0, time.monotonic() - began)
            victim = random.choice(victims)
            on_ray = victim == "worker" or random.random() < 0.25
            run = start(folder, db, "--workers", "2" if on_ray else "0")
            kills[victim] += _disturb(run, victim, on_ray, delay, server)
            run.wait()
            annotate(folder, db, "--workers", "0")
            if _contents(db) != _contents(str(undisturbed)):
                raise SystemExit(f"The index differs after night {night} ({victim}).")
            undisturbed.unlink()
            print(dict(kills), end="\r", file=sys.stderr)
            if kills.total() == int(wanted):
                break
    print(f"{kind}: the same index after each of {kills.total()} kills: {dict(kills)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
