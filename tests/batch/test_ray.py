"""The default path, on a real Ray."""

import ipaddress
import json
import os
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from libner.batch.local_ray import local_ray
from libner.batch.worker import Failure
from libner.documents import Mention
from libner.tagger.prepare import PreparedModel


@pytest.fixture
def folder(tmp_path, tagger):
    folder = tmp_path / "books"
    folder.mkdir()
    (folder / "a-note.txt").write_text("Marie Curie moved to Paris.")
    rule = "-" * 4000  # fills passages at no cost
    chapters = (
        f"On day {n} Charles Darwin wrote to Kew. " * 8 + f"\n\nSo {rule} ends.\n\n"
        for n in range(40)
    )
    (folder / "book.txt").write_text("".join(chapters))
    return folder


def watch(run, each_moment):
    """Every process that the run starts, and every address that they use."""
    driver, processes, addresses = psutil.Process(run.pid), set(), set()
    while run.poll() is None:
        with suppress(psutil.Error):
            processes.update(driver.children(recursive=True))
        for process in [driver, *processes]:
            with suppress(psutil.Error):
                sockets = process.net_connections("inet")
                addresses.update(end.ip for s in sockets for end in (s.laddr, s.raddr) if end)
                each_moment(process)
        time.sleep(0.2)
    return processes, addresses


def assert_nothing_is_left(run, processes):
    psutil.wait_procs(processes, timeout=10)
    assert not [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
    assert not list(Path("/tmp").glob(f"libner-ray-{run.pid}-*"))


def is_tagging(process):
    return process.cmdline()[:1] == ["ray::Worker.tag"]


def test_workers_equal_one_process_on_loopback_even_if_one_dies(libner, db, folder, tmp_path):
    killed = []

    def kill_one_worker(process):
        if not killed and is_tagging(process):
            process.kill()
            killed.append(process)

    run = libner.start("annotate", folder, "--db", db, "--workers", 2, "--json")
    processes, addresses = watch(run, kill_one_worker)
    output, messages = run.communicate()

    assert (run.returncode, messages, len(killed)) == (0, "", 1)
    assert json.loads(output)["workers"] in (1, 2)
    assert addresses
    assert all(ipaddress.ip_address(a.removeprefix("::ffff:")).is_loopback for a in addresses)
    assert_nothing_is_left(run, processes)
    libner.annotate(tmp_path / "alone.sqlite", folder)
    assert libner.export(db) == libner.export(tmp_path / "alone.sqlite")


def test_sigterm_stops_the_run_cleanly(libner, db, folder):
    sent = []

    def stop_once(process):
        if not sent and is_tagging(process):
            sent.append(run.terminate())

    run = libner.start("annotate", folder, "--db", db, "--workers", 1)
    processes, _ = watch(run, stop_once)
    assert run.communicate()[1].startswith("libner: Stopped.")
    assert run.returncode == 1
    assert_nothing_is_left(run, processes)
    assert "book.txt" not in [document["path"] for document in libner.export(db)]


def test_each_worker_takes_a_gpu_and_a_deadly_passage_fails_alone(monkeypatch):
    class Brittle:
        def load(self, model, threads):
            return None

        def tag(self, task):
            if any(text == "deadly" for _, text in task):
                os._exit(1)
            time.sleep(0.5)
            return [[Mention(at, at + 1, os.environ["CUDA_VISIBLE_DEVICES"])] for at, _ in task]

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    with local_ray(cpus=2, gpus=2):  # declared only: this tests scheduling
        from libner.batch import pool

        monkeypatch.setattr(pool, "Worker", Brittle)
        workers = pool.RayPool(PreparedModel(Path(), "fp16"), size=2, threads=1)
        for at in range(16):
            workers.submit([(at, "fine")])
        gpus = {workers.next_results()[0][0].type for _ in range(16)}
        assert (gpus, workers.workers) == ({"0", "1"}, 2)

        workers.submit([(1, "fine"), (2, "deadly"), (3, "fine")])
        before, deadly, after = workers.next_results()
    assert (before[0].start, after[0].start) == (1, 3)
    assert deadly == Failure("a worker crashed on it twice; try fewer --workers")
