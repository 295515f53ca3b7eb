"""The default path, on a real Ray."""

import ipaddress
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from libner import tag
from libner.batch.pool import growing, tagging
from libner.batch.report import Report
from libner.batch.settings import RunSettings
from libner.errors import LibnerError, RayStoppedError
from libner.tagger import choice
from libner.tagger.hardware import choose_backend
from libner.tagger.prepare import prepare
from tests.batch.pool.helpers import PRETEND, files_holding, wait_until
from tests.languages import ENGLISH, FRENCH, GERMAN
from tests.models import TEXT, converting_here, make_tiny_model
from tests.postgres_server import PASSWORD
from tests.readers.scans import scan

AGENT = "import signal; signal.pause()"  # what stands in for each of Ray's
WITHOUT_RAY = {"PRETEND_WITHOUT_RAY": "too"}


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "books"
    folder.mkdir()
    (folder / "a-note.txt").write_text("Marie Curie moved to Paris.")
    rule = "-" * 4000  # fills passages at no cost
    chapters = (
        f"On day {n} Charles Darwin wrote to Kew. " * 8 + f"\n\nSo {rule} ends.\n\n"
        for n in range(16)
    )
    (folder / "book.txt").write_text("".join(chapters))
    return folder


@pytest.fixture(scope="module")
def tiny(tiny_xlnet, tmp_path_factory):
    """A model, and a cache in which it is prepared."""
    home = tmp_path_factory.mktemp("tiny")
    model = make_tiny_model(tiny_xlnet, home / "model", arcs="none")
    with pytest.MonkeyPatch.context() as patch, converting_here():
        patch.setenv("LIBNER_CACHE", str(home / "cache"))
        prepare(model, choose_backend("auto"), print)
    return model, home / "cache"


@pytest.fixture
def start_stalling(libner, tiny, folder, tmp_path):
    """Starts a run that gets as far as the end of the book. Gives it, and a test of that."""
    with (folder / "book.txt").open("a") as book:
        book.write("It is endless.")
    (model, cache), log = tiny, tmp_path / "log"

    def start(*options, **variables):
        variables |= {"LIBNER_CACHE": cache, "PYTHONPATH": PRETEND, "PRETEND_LOG": log}
        return libner.start("annotate", folder, "--model", model, *options, **variables), log.exists

    return start


def watch(run, each_moment):
    """Every process that the run starts."""
    driver, processes = psutil.Process(run.pid), set()
    while run.poll() is None:
        with suppress(psutil.Error):
            processes.update(driver.children(recursive=True))
        for process in [driver, *processes]:
            with suppress(psutil.Error):
                each_moment(process)
        time.sleep(0.2)
    return processes


def assert_nothing_is_left(run, processes):
    psutil.wait_procs(processes, timeout=10)
    assert not [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
    assert not list(Path("/tmp").glob(f"libner-ray-{run.pid}-*"))


def is_tagging(process):
    return process.cmdline()[:1] == ["ray::Worker.tag"]


def test_workers_equal_one_process_on_loopback_even_if_one_dies(
    libner, tagger, sqlite_db, folder, tmp_path
):
    killed, addresses = [], set()

    def kill_one_worker(process):
        sockets = process.net_connections("inet")
        addresses.update(end.ip for s in sockets for end in (s.laddr, s.raddr) if end)
        if not killed and is_tagging(process):
            process.kill()
            killed.append(process)

    run = libner.start("annotate", folder, "--db", sqlite_db, "--workers", 2, "--json")
    processes = watch(run, kill_one_worker)
    output, messages = run.communicate()

    assert (run.returncode, messages, len(killed)) == (0, "", 1)
    assert json.loads(output)["workers"] in (1, 2)
    assert addresses
    assert all(ipaddress.ip_address(a.removeprefix("::ffff:")).is_loopback for a in addresses)
    assert_nothing_is_left(run, processes)
    libner.annotate(tmp_path / "alone.sqlite", folder)
    assert libner.export(sqlite_db) == libner.export(tmp_path / "alone.sqlite")


@pytest.fixture
def rays(monkeypatch, tiny):
    """Has an entry for each Ray that is started."""
    started, driver = [], growing.Driver

    def counted(start, *arguments):
        started.extend([start] * (start.func is not growing._WithoutRay))
        return driver(start, *arguments)

    monkeypatch.setattr(growing, "Driver", counted)
    monkeypatch.setenv("LIBNER_CACHE", str(tiny[1]))
    return started


def test_ray_is_started_only_for_more_than_a_few_pages(libner, tiny, rays, folder, tmp_path):
    (folder / "page.png").write_bytes(scan("Mary Seacole sailed to Jamaica"))
    db, options = tmp_path / "index.sqlite", ("--model", tiny[0], "--ocr")
    few = libner.json("annotate", folder, "--db", db, "--json", "--exclude", "book.txt", *options)
    assert (few["added"], few["ocr_pages"], few["workers"], rays) == (2, 1, 0, [])
    more = libner.json("annotate", folder, "--db", db, "--json", *options)
    assert (more["added"], more["backend"], len(rays)) == (1, few["backend"], 1)
    assert more["workers"]
    libner.annotate(tmp_path / "alone.sqlite", folder, *options)
    assert libner.export(db) == libner.export(tmp_path / "alone.sqlite")


@pytest.mark.parametrize("trouble", ["deadly", "endless"])
def test_trouble_without_ray_is_handed_to_ray(tiny, rays, monkeypatch, tmp_path, trouble):
    monkeypatch.setenv("PYTHONPATH", str(PRETEND))
    monkeypatch.setenv("PRETEND_WITHOUT_RAY", "only")
    monkeypatch.setenv("PRETEND_LOG", str(tmp_path / "log"))
    with ExitStack() as cleanup:
        pool = tagging.start_pool(tiny[0], RunSettings(), Report(), cleanup)
        for task in ([TEXT], [f"{TEXT} {trouble}"], [TEXT]):
            pool.submit(task)
        before = pool.next_results()
        assert rays == []
        pool._tagger._patience = 1 if trouble == "endless" else None
        [troubled], after = pool.next_results(), pool.next_results()
    assert (len(rays), before) == (1, after)
    assert troubled[0].start == before[0][0].start


@pytest.mark.parametrize("on_ray", [True, False])
def test_sigterm_stops_the_run_cleanly(libner, sqlite_db, start_stalling, folder, on_ray):
    sent = []
    if not on_ray:
        (folder / "book.txt").write_text(f"So {'-' * 9000} ends.\n\n" * 2 + "It is endless.")

    def stop_once(process):
        if not sent and has_stalled():
            sent.append(run.terminate())

    run, has_stalled = start_stalling("--db", sqlite_db, **{} if on_ray else WITHOUT_RAY)
    processes = watch(run, stop_once)
    assert run.communicate()[1].startswith("libner: Stopped.")
    assert run.returncode == 1
    assert_nothing_is_left(run, processes)
    assert [document["path"] for document in libner.export(sqlite_db)] == ["a-note.txt"]


@pytest.mark.parametrize("program", ["raylet", "gcs_server", AGENT])
def test_the_death_of_a_ray_daemon_is_explained(libner, sqlite_db, start_stalling, program):
    killed = []

    def kill_once(process):
        if has_stalled() and program in (process.name(), *process.cmdline()) and not killed:
            killed.append(process.kill())

    run, has_stalled = start_stalling("--db", sqlite_db, "--workers", 1, "--quiet")
    processes = watch(run, kill_once)
    output, messages = run.communicate()
    assert (run.returncode, output, messages) == (1, "", f"libner: {RayStoppedError()}\n")
    status = libner.json("status", "--db", sqlite_db, "--json")
    assert (status["runs"][0]["state"], status["failures"]) == ("failed", [])
    assert libner.export(sqlite_db)
    assert_nothing_is_left(run, processes)


def test_ray_never_sees_the_password_and_goes_with_a_killed_run(postgres, start_stalling):
    db, seen = postgres.new_database(), []

    def look_and_kill(process):
        if not seen and has_stalled():
            driver = psutil.Process(run.pid)
            [scratch] = Path("/tmp").glob(f"libner-ray-{run.pid}-*")
            [raylet] = [p for p in driver.children(recursive=True) if p.name() == "raylet"]
            seen.extend([driver.cmdline(), raylet.environ(), files_holding(PASSWORD, scratch)])
            run.kill()

    run, has_stalled = start_stalling("--db", db, LIBNER_DB=db, PGPASSWORD=PASSWORD)
    processes = watch(run, look_and_kill)
    run.communicate()
    command_line, variables, logs = seen
    assert PASSWORD in db
    assert PASSWORD not in f"{command_line} {variables}"
    assert logs == []
    assert_nothing_is_left(run, processes)


def test_two_models_give_the_same_on_ray_as_in_process(
    libner, tiny, tiny_xlnet, tmp_path, monkeypatch
):
    """The second is prepared in mid-run, for which the workers stop and start again."""
    (english, cache), folder = tiny, tmp_path / "letters"
    fields = {"languages": ("mul",), "multilingual_words": True}
    multi = make_tiny_model(tiny_xlnet, tmp_path / "multi", "nearby", **fields)
    monkeypatch.setenv("LIBNER_CACHE", str(cache))
    monkeypatch.setattr(choice, "find_multilingual", lambda: multi)
    monkeypatch.setattr(choice, "BUNDLED_MODELS", english.parent)
    monkeypatch.setattr(choice, "languages_of", lambda _: ("en",))
    monkeypatch.setattr("libner._api.DEFAULT_MODEL", english)
    folder.mkdir()
    for number, text in enumerate([ENGLISH, GERMAN, ENGLISH, f"{ENGLISH}\n\n{FRENCH}"]):
        (folder / f"{number}.txt").write_text(f"{text} {number}")
    found = []
    for workers in (1, 0):
        db = tmp_path / f"{workers}.sqlite"
        libner("annotate", folder, "--db", db, "--model", english, "--workers", workers)
        found.append(libner.export(db))
    assert found[0] == found[1]
    assert [d["language"] for d in found[0] if d["mentions"]] == ["en", "de", "en", "fr,en"]
    names = [m["text"] for m in libner.export(db)[1]["mentions"]]
    assert names == [m["text"] for m in tag(f"{GERMAN} 1")]
    assert names == [m["text"] for m in tag(f"{GERMAN} 1", model=multi)]


def test_gpus_are_used_unasked_and_a_broken_one_is_left_out(
    monkeypatch, tmp_path, tiny_xlnet, capsys
):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(tagging, "gpu_count", lambda _: 2)
    log = tmp_path / "log"
    for name, value in {"CUDA": 1, "CRASH": 1, "BROKEN_GPU": 0, "LOG": log, "NAME": "here"}.items():
        monkeypatch.setenv(f"PRETEND_{name}", str(value))
    monkeypatch.setenv("PRETEND_SETBACKS_PER_WORKER", "0")  # each new worker is slow to load
    monkeypatch.setenv("PYTHONPATH", str(PRETEND))
    model, report = make_tiny_model(tiny_xlnet, tmp_path / "model", arcs="none"), Report()

    def run():
        with ExitStack() as cleanup:
            pool = tagging.start_pool(model, RunSettings(workers=1), report, cleanup)
            pool.submit([TEXT, " "])
            pool.submit([TEXT])
            found = pool.next_results(), pool.next_results(), pool.workers
            with pytest.raises(LibnerError, match="GPU's worker crashed too often"):
                pool.submit([TEXT, "word " * 13])  # 13 words end a pretended GPU
                pool.next_results()
            return found

    with ThreadPoolExecutor() as thread:
        (before, blank), [after], workers = thread.submit(run).result()
    assert (report.backend, workers) == ("fp16", 2)
    assert (before, blank) == (after, [])
    assert before
    assert set(log.read_text().splitlines()) == {"scored here 1", "crashed here 1", "1 deep here -"}
    assert "Going on with fewer workers" in capsys.readouterr().err


def test_a_gpu_has_calls_waiting_and_its_death_loses_none(monkeypatch, tmp_path, tiny):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(tagging, "gpu_count", lambda _: 1)
    log, held = tmp_path / "log", tmp_path / "log.held"
    for name, value in {"CUDA": 1, "LOG": log, "SETBACKS_PER_WORKER": 1}.items():
        monkeypatch.setenv(f"PRETEND_{name}", str(value))
    monkeypatch.setenv("PYTHONPATH", str(PRETEND))
    log.touch()
    held.touch()
    with ExitStack() as cleanup:
        pool = tagging.start_pool(tiny[0], RunSettings(workers=1), Report(), cleanup)
        for _ in range(60):
            pool.submit(["Word " * 17])  # 17 words wait while a pretended GPU is held
        wait_until(lambda: "3 deep" in log.read_text())  # with no further word from the run
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if "".join(process.cmdline()).startswith("ray::GpuWorker"):
                    process.kill()
        held.unlink()
        found = [[(m.start, m.end) for m in pool.next_results()[0]] for _ in range(60)]
    assert found == found[:1] * 60
    assert log.read_text().count("1 deep") > 1
