"""Queries on a skewed index, against a plain GROUP BY over its mentions.

Usage, from the checkout: python -m benchmarks.search FOLDER [--mentions 5000000] [--peer PYTHON]

The indexes are built in FOLDER, on both databases, at that size and a tenth of it; a later run
uses them again, so empty it when the tables change. Their text is mostly names, so that they are
built in minutes. The size is therefore also given for a name in every 25 words, as in prose.

--peer names a Python that has the checkout of an earlier libner installed (`pip install -e`). That
builds the indexes, at the full size only. This version upgrades copies of them, and the two take
turns at each query.
"""

import argparse
import shutil
import signal
import sqlite3
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import psycopg
from sqlalchemy import text

from benchmarks.search_queries import MOST_RUNS, build, command, timer
from libner.index.bulk import is_postgres
from libner.index.database import open_index
from tests.postgres_server import PostgresServer

_DENSE, _PROSE = 4, 25  # words for each mention
_FEWEST_RUNS, _SECONDS_PER_QUERY = 7, 2
# How many times faster a query should be at the full size: than the GROUP BY, and than the peer.
_AIMS = {"top 20 of a type": 20, "search: commonest name": 1, "search: median name": 20}
_AIMS_AGAINST_PEER = {"search: 100th name": 2, "search: commonest word": 2}


class _KeptServer(PostgresServer):
    """With default settings, and its data in a folder that outlasts it."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        if folder.exists():
            shutil.rmtree(self.folder)
        else:
            shutil.move(self.folder, folder)
            shutil.chown(folder, self._as_owner["user"] or folder.owner())
        self.folder = self._as_owner["cwd"] = folder

    def __enter__(self) -> "_KeptServer":
        self.start() if (self.folder / "data").exists() else super().__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._process.send_signal(signal.SIGINT)
        self._process.wait()


def _is_url(db: str) -> bool:
    return db.startswith("postgresql:")


def _is_built(db: str) -> bool:
    """Asked of the database itself, since libner would upgrade a peer's index."""
    try:
        with closing(psycopg.connect(db) if _is_url(db) else sqlite3.connect(db)) as connection:
            return connection.execute("SELECT state FROM runs").fetchone() == ("done",)
    except (psycopg.Error, sqlite3.Error):
        return False


def _start_afresh(server: _KeptServer, db: str, copy_of: str | None = None) -> None:
    if _is_url(db):
        template = f"TEMPLATE {Path(copy_of).name} STRATEGY FILE_COPY" if copy_of else ""
        server.execute(f"DROP DATABASE IF EXISTS {Path(db).name}")
        server.execute(f"CREATE DATABASE {Path(db).name} {template}")
        return
    for part in Path(db).parent.glob(f"{Path(db).name}*"):
        part.unlink()
    if copy_of:
        shutil.copy(copy_of, db)


def _vacuum(db: str) -> None:
    """As autovacuum would, some minutes later."""
    if _is_url(db):
        with psycopg.connect(db, autocommit=True) as connection:
            connection.execute("VACUUM ANALYZE")


def _build(python: str, db: str, mentions: int, words_per_mention: int) -> None:
    subprocess.run(command(python, build, db, mentions, words_per_mention), check=True)
    _vacuum(db)


def _places(server: _KeptServer, prefix: str, shape: tuple[int, int]) -> dict[tuple, str]:
    """By database, mentions and words for each mention."""
    name = "{}_{}_{}".format(prefix, *shape)
    file = str(server.folder.parent / f"{name}.sqlite")
    return {("SQLite", *shape): file, ("Postgres", *shape): server.url(name)}


def _build_missing(server: _KeptServer, python: str, indexes: dict[tuple, str]) -> None:
    missing = {db: shape for (_, *shape), db in indexes.items() if not _is_built(db)}
    print(f"Building {len(missing)} of {len(indexes)} indexes.", file=sys.stderr)
    for db in missing:
        _start_afresh(server, db)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda db: _build(python, db, *missing[db]), missing))


def _in_turns(*works: Callable[[], tuple]) -> list[list[tuple]]:
    """What each gave, its seconds first, after one turn to warm the caches."""
    turns = [[work() for work in works]]
    while len(turns) <= MOST_RUNS and (
        len(turns) <= _FEWEST_RUNS or sum(turn[0][0] for turn in turns) < _SECONDS_PER_QUERY
    ):
        turns.append([work() for work in works])
    return [list(runs) for runs in zip(*turns[1:], strict=True)]


def _milliseconds(runs: list[tuple]) -> tuple[float, float]:
    """The median and the 95th percentile."""
    times = [1000 * run[0] for run in runs]
    return statistics.median(times), statistics.quantiles(times, n=20, method="inclusive")[-1]


def _verdict(ratio: float, aim: int | None) -> str:
    return f"{aim}: {'met' if ratio >= aim else 'MISSED'}" if aim else ""


def _query_rows(db: str, has_aims: bool) -> Iterator[tuple[object, ...]]:
    with timer(sys.executable, db) as (names, run):
        plain = None
        for name in names:
            median, slow = _milliseconds(*_in_turns(partial(run, name)))
            plain = plain or median
            verdict = _verdict(plain / median, _AIMS.get(name)) if has_aims else ""
            yield name, f"{median:,.1f}", f"{slow:,.1f}", f"{plain / median:,.1f}", verdict


def _peer_rows(db: str, peer: str, peer_db: str) -> Iterator[tuple[object, ...]]:
    with timer(sys.executable, db) as (_, ours), timer(peer, peer_db) as (names, theirs):
        for name in names:
            both = _in_turns(partial(theirs, name), partial(ours, name))
            before, now = map(_milliseconds, both)
            digests = [[digest for _, digest in runs] for runs in both]
            same = "" if not any(digests[0]) else "yes" if digests[0] == digests[1] else "NO"
            ratio = before[0] / now[0]
            times = ("{:,.1f} / {:,.1f}".format(*pair) for pair in (before, now))
            yield name, *times, f"{ratio:.1f}", same, _verdict(ratio, _AIMS_AGAINST_PEER.get(name))


def _size_row(db: str) -> tuple[object, ...]:
    with open_index(db) as connection:
        counts = "SELECT (SELECT count(*) FROM documents), (SELECT count(*) FROM entities)"
        documents, names = connection.execute(text(counts)).one()
        body = "SELECT sum(length(text)) FROM passages WHERE start_offset IS NOT NULL"  # all ASCII
        tables = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
        size = (
            connection.scalar(text(tables)) if is_postgres(connection) else Path(db).stat().st_size
        )
        ratio = size / connection.scalar(text(body))
    return f"{documents:,}", f"{names:,}", f"{size / 10**6:,.0f}", f"{ratio:.1f}"


def _start_row(db: str) -> tuple[object, ...]:
    def once(arguments: tuple) -> tuple[float]:
        start = time.perf_counter()
        subprocess.run(arguments, check=True, capture_output=True)
        return (time.perf_counter() - start,)

    def median(*arguments: object) -> float:
        return _milliseconds(*_in_turns(partial(once, arguments)))[0]

    program = Path(sys.executable).with_name("libner")
    ours = median(program, "entities", "--db", db, "--type", "PER", "--limit", "20")
    bare = median(sys.executable, "-c", "import sqlalchemy.orm")
    return (
        f"{ours:.0f}",
        f"{bare:.0f}",
        f"{ours / bare:.2f}",
        "met" if ours < 3 * bare else "MISSED",
    )


def _line(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def _head(*columns: str) -> None:
    print()
    _line(*columns)
    _line(*["---"] * len(columns))


def _upgraded_copies(server: _KeptServer, full: int, peer: str) -> dict[str, tuple[str, str]]:
    """By database, this version's index and the peer's."""
    theirs, ours = (_places(server, prefix, (full, _DENSE)) for prefix in ("peer", "index"))
    _build_missing(server, peer, theirs)
    for key, db in ours.items():
        if not _is_built(db):
            _start_afresh(server, db, copy_of=theirs[key])
        start = time.perf_counter()
        with open_index(db):
            print(f"{key[0]} took {time.perf_counter() - start:.0f} s to upgrade.", file=sys.stderr)
        _vacuum(db)
    return {key[0]: (db, theirs[key]) for key, db in ours.items()}


def _against_peer(server: _KeptServer, full: int, peer: str) -> None:
    indexes = _upgraded_copies(server, full, peer)
    times = "Peer ms, median / 95th", "This version"
    _head("Database", "Query", *times, "Times faster", "Same results", "Aim")
    for database, (ours, theirs) in indexes.items():
        for row in _peer_rows(ours, peer, theirs):
            _line(database, *row)


def _alone(server: _KeptServer, full: int) -> None:
    shapes = [(full, _DENSE), (full // 10, _DENSE), (full // 20, _PROSE)]
    indexes = {key: db for shape in shapes for key, db in _places(server, "index", shape).items()}
    _build_missing(server, sys.executable, indexes)
    _head("Database", "Mentions", "Query", "Median ms", "95th ms", "Times faster", "Aim")
    for (database, mentions, density), db in indexes.items():
        for row in _query_rows(db, mentions == full) if density == _DENSE else ():
            _line(database, f"{mentions:,}", *row)
    sizes = "Documents", "Names", "MB", "Bytes per byte of text"
    _head("Database", "Mentions", "Words per mention", *sizes)
    for (database, mentions, density), db in indexes.items():
        _line(database, f"{mentions:,}", density, *_size_row(db))
    _head("Database", "`libner entities` ms", "`import sqlalchemy.orm` ms", "Ratio", "Under 3")
    for database in ("SQLite", "Postgres"):
        _line(database, *_start_row(indexes[database, full, _DENSE]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mentions", type=int, default=5_000_000)
    parser.add_argument("--peer", metavar="PYTHON", help="that has an earlier libner")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with _KeptServer(folder / "postgres") as server:
        if arguments.peer:
            _against_peer(server, arguments.mentions, arguments.peer)
        else:
            _alone(server, arguments.mentions)


if __name__ == "__main__":
    main()
