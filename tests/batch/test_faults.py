"""What goes wrong at night."""

import json
import os
import resource
import shutil
import subprocess
from random import Random

import pytest

from libner.index import mentions
from libner.index.database import open_for_run
from libner.index.holdings import start_run
from tests.batch.samples import DARWIN, counts

pytestmark = pytest.mark.usefixtures("quick")


def status(libner, db):
    return libner.json("status", "--db", db, "--json")


def test_a_file_that_goes_bad_keeps_its_document(libner, db, folder):
    libner.annotate(db, folder)
    before = libner.export(db)
    (folder / "darwin.txt").write_bytes(bytes(range(256)))
    assert counts(libner.annotate(db, folder, status=3)) == {"unchanged": 1, "failed": 1}
    assert libner.export(db) == before


def test_a_deadly_file_fails_alone_and_once(libner, db, folder, quick):
    (folder / "bad.txt").write_text("A deadly text.")
    assert counts(libner.annotate(db, folder, status=3)) == {"added": 2, "failed": 1}
    [failure] = status(libner, db)["failures"]
    assert (failure["path"], failure["reason"]) == ("bad.txt", "a worker crashed on it twice")
    assert "letters/bad.txt: a worker crashed" in libner("status", "--db", db).stdout

    quick.tagged.clear()
    (folder / "bad.txt").touch()
    assert (libner("annotate", folder, "--db", db, "--quiet").output, quick.tagged) == ("", [])
    again = libner("annotate", folder, "--db", db, "--quiet", "--retry-failed", status=3)
    assert again.output.startswith("failed: ")
    (folder / "bad.txt").write_text("A mended text.")
    assert counts(libner.annotate(db, folder)) == {"added": 1, "unchanged": 2}
    assert status(libner, db)["failures"] == []


@pytest.fixture
def long_night(folder):
    for n in range(30):
        (folder / f"log-{n:02}.txt").write_text(f"Day {n}. {DARWIN}\n\n" * 150)
    return folder


def at_the_twentieth_file(quick, act):
    def act_once(text):
        if text.startswith("Day 20."):
            quick.before_each = lambda _: None
            act()

    quick.before_each = act_once


def test_a_stop_keeps_the_finished_work(libner, db, long_night, quick):
    def interrupt():
        raise KeyboardInterrupt

    at_the_twentieth_file(quick, interrupt)
    assert "Stopped" in libner("annotate", long_night, "--db", db, status=1).stderr
    assert status(libner, db)["runs"][0]["state"] == "stopped"
    assert len(libner.export(db)) == 22
    libner.annotate(db, long_night)
    assert len(quick.tagged) == len(libner.export(db)) == 32


def test_queries_work_during_a_run_and_a_second_run_exits_4(libner, db, long_night, quick):
    def meanwhile():
        others = [("status", "--json"), ("entities",), ("annotate", long_night)]
        for other in [libner.start(*command, "--db", db) for command in others]:
            seen.append((other.communicate()[0], other.returncode))

    seen = []
    at_the_twentieth_file(quick, meanwhile)
    libner.annotate(db, long_night)
    assert [code for _, code in seen] == [0, 0, 4]
    assert json.loads(seen[0][0])["runs"][0]["state"] == "running"


def test_a_dead_run_is_seen_as_such_and_holds_no_lock(libner, db, folder):
    with open_for_run(db) as index:
        start_run(index, [], "base")
    assert status(libner, db)["runs"][0]["state"] == "died"
    libner.annotate(db, folder)
    assert [run["state"] for run in status(libner, db)["runs"]] == ["done", "died"]


def test_a_lost_server_leaves_a_valid_index(libner, postgres, long_night, quick, sqlite_db):
    db = postgres.new_database()
    at_the_twentieth_file(quick, postgres.kill)
    try:
        [line] = libner("annotate", long_night, "--db", db, status=1).stderr.splitlines()
    finally:
        postgres.start()
    assert "check the server" in line
    for index in (db, sqlite_db):
        libner.annotate(index, long_night)
    assert libner.export(db) == libner.export(sqlite_db)


def test_a_full_disk_leaves_a_valid_index(libner, sqlite_db, folder, tmp_path):
    libner.annotate(sqlite_db, folder)
    before = libner.export(sqlite_db)
    (folder / "sums.txt").write_text(" ".join(map(str, Random(0).choices(range(10**9), k=99_000))))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, limits[1]))  # writes past it fail
    try:
        [line] = libner("annotate", folder, "--db", sqlite_db, status=1).stderr.splitlines()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "make room" in line
    assert libner.export(sqlite_db) == before
    assert counts(libner.annotate(sqlite_db, folder)) == {"added": 1, "unchanged": 2}


def test_the_crontab_line_is_silent_in_a_bare_environment(libner, root, folder, tmp_path, tagger):
    lines = (root / "examples/nightly/crontab").read_text().splitlines()
    command = lines[-1].split(maxsplit=5)[5].replace("/opt/libner/bin/libner", libner.program)
    shutil.copytree(folder, tmp_path / "holdings/été")
    caches = ("HOME", "HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME", "LIBNER_CACHE")
    bare = {name: os.environ[name] for name in caches if name in os.environ}
    run = subprocess.run(
        ["/bin/sh", "-c", command.replace("/srv/library", str(tmp_path))],
        env=bare | {"PATH": "/usr/bin:/bin"},
        cwd="/",
        capture_output=True,
    )
    assert (run.returncode, run.stdout + run.stderr) == (0, b"")
    assert len(libner.export(tmp_path / "index.sqlite")) == 2


@pytest.mark.parametrize("missing", [(), ("--model",), ("--metadata",)])
def test_a_night_that_cannot_start_is_logged(libner, db, folder, missing):
    arguments = [folder, *missing] * bool(missing) + [folder / "absent"]
    libner("annotate", *arguments, "--db", db, status=1)
    assert "no index" in libner("status", "--db", db, status=1).stderr
    libner.annotate(db, folder)
    libner("annotate", *arguments, "--db", db, status=1)
    last = status(libner, db)["runs"][0]
    assert (last["state"], "absent" in last["message"]) == ("failed", True)


def test_a_run_s_counts_are_what_the_index_holds(libner, db, long_night, quick, monkeypatch):
    """At any moment, as a kill would find them, and after a stop in the middle of a commit."""

    def compare():
        found = status(libner, db)
        [held], report = found["collections"], found["runs"][0]["report"]
        assert (report["added"], report["documents"], report["words"]) == (
            held["indexed"],
            held["documents"],
            held["words"],
        )
        compared.append(held["documents"])

    def stop_once(*_):
        monkeypatch.setattr(mentions, "_add", _add)
        raise KeyboardInterrupt

    def stop_the_next_commit():
        compare()
        monkeypatch.setattr(mentions, "_add", stop_once)

    compared, _add = [], mentions._add
    monkeypatch.setattr("libner.batch.recorder._SECONDS_BETWEEN_COMMITS", -1)
    at_the_twentieth_file(quick, stop_the_next_commit)
    libner("annotate", long_night, "--db", db, status=1)
    compare()
    assert compared == [22, 23]
