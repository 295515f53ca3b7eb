"""`--ray-address`, on a real cluster of several nodes on loopback. Its GPUs are only declared."""

import json
import os
import secrets
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from libner.batch.pool.tagging import InProcess, start_pool
from libner.batch.pool.worker import Failure
from libner.batch.report import Report
from libner.batch.settings import RunSettings
from libner.errors import LibnerError, RayStoppedError
from libner.readers.ocr import Unread
from libner.tagger.config import BUNDLED_MODELS
from libner.tagger.prepare import prepare
from libner.tagger.text import mend
from tests.batch.pool.helpers import PRETEND, files_holding, wait_until
from tests.models import TEXT, converting_here, make_tiny_model
from tests.postgres_server import PASSWORD
from tests.readers.scans import scan

QUICK_TO_MISS_A_NODE = {
    "RAY_health_check_period_ms": "300",
    "RAY_health_check_initial_delay_ms": "0",
}
JOB_NAMES = """
import sys
from libner.batch.pool.connecting import join_ray
join_ray(sys.argv[1])
import ray
print({job["Entrypoint"] for job in ray._private.state.jobs()})
"""


class Cluster:
    """Its workers can open nothing in `private`, where the driver has all its files."""

    def __init__(self, root, folder):
        self.program = [sys.executable, root / "examples/cluster/loopback_node.py"]
        self.private, self.home, self.log = folder / "driver", folder / "home", folder / "log"
        self.private.mkdir()
        self.home.mkdir()
        self.address, self.nodes = None, []

    def add(self, name, cpus=0, gpus=0, is_lean=True, **pretended):
        """A lean node starts sooner, being without the programs that a private Ray leaves out."""
        pretended |= {"lean": True} if is_lean else {}
        hidden = f"{self.private}:{BUNDLED_MODELS}"
        pretended |= {"name": name, "log": self.log, "hidden": hidden}
        variables = {f"PRETEND_{key.upper()}": str(value) for key, value in pretended.items()}
        variables |= dict.fromkeys(["HOME", "HF_HOME", "LIBNER_CACHE"], str(self.home))
        variables |= {"PYTHONPATH": str(PRETEND), "HF_HUB_OFFLINE": "1", **QUICK_TO_MISS_A_NODE}
        options = [f"--num-cpus={cpus}", f"--num-gpus={gpus}"]
        options += [f"--address={self.address}"] if self.address else []
        node = psutil.Popen(
            self.program + options, env=os.environ | variables, stdout=subprocess.PIPE, text=True
        )
        self.nodes.append(node)
        with node.stdout:
            self.address = node.stdout.readline().strip()
        assert self.address.startswith("127.0.0.1:")
        return node

    def shrink_to(self, size):
        while len(self.nodes) > size:
            if (node := self.nodes.pop()).poll() is None:
                node.terminate()
            node.wait()

    def raylet(self, node):
        return next(child for child in node.children() if child.name() == "raylet")

    def workers(self):
        titles, found = ("ray::Worker", "ray::Parser", "ray::GpuWorker"), []
        for node in self.nodes:
            with suppress(psutil.NoSuchProcess):
                for process in node.children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        found += [process] * "".join(process.cmdline()).startswith(titles)
        return found

    def events(self):
        return self.log.read_text().splitlines()


@pytest.fixture(scope="module")
def head(root, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        cluster = Cluster(root, tmp_path_factory.mktemp("cluster"))
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        patch.setenv("LIBNER_CACHE", str(cluster.private / "cache"))
        patch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        try:
            cluster.add("head")
            yield cluster
        finally:
            cluster.shrink_to(0)


@pytest.fixture
def cluster(head):
    head.log.write_text("")
    yield head
    head.shrink_to(1)


@pytest.fixture(scope="module")
def model(head, tiny_xlnet):
    folder = make_tiny_model(tiny_xlnet, head.private / "model", arcs="none")
    with converting_here():
        prepare(folder, "int8", print)
    return folder


@pytest.fixture(scope="module")
def parsing_model(head, tiny_xlnet):
    return make_tiny_model(tiny_xlnet, head.private / "parsing-model")


@pytest.fixture
def letters(cluster, request):
    folder = cluster.private / request.node.name
    folder.mkdir()
    for number in range(8):
        (folder / f"{number}.txt").write_text(f"Letter {number}. {TEXT}\n\n{'-' * 5000} So on.")
    return folder


@contextmanager
def pool_on(cluster, model, **options):
    report = Report()
    with ExitStack() as cleanup:
        settings = RunSettings(ray_address=cluster.address, **options)
        yield start_pool(model, settings, report, cleanup), report.backend


def tagged(pool, *texts):
    pool.submit(list(texts))
    return pool.next_results()


def test_gpu_nodes_serve_a_driver_without_one(cluster, parsing_model, tiny_xlnet):
    cluster.add("cpus", cpus=1)
    cluster.add("gpus", gpus=2, cuda=True)
    [expected] = tagged(InProcess(prepare(parsing_model, "fp32", print)), TEXT)
    multi = make_tiny_model(
        tiny_xlnet, cluster.private / "multi", "nearby", multilingual_words=True
    )
    [other] = tagged(InProcess(prepare(multi, "fp32", print)), TEXT)
    with pool_on(cluster, parsing_model) as (pool, backend):

        def both_gpus_worked(tasks=2):
            for _ in range(tasks):
                pool.submit([TEXT, "...", TEXT])
            for _ in range(tasks):
                first, wordless, last = pool.next_results()
                assert wordless == []
                for mentions in (first, last):
                    assert [(m.start, m.end) for m in mentions] == [
                        (m.start, m.end) for m in expected
                    ]
            return pool.workers == 3

        both_gpus_worked(pool.capacity)
        wait_until(both_gpus_worked)
        for folder in (multi, parsing_model, multi):
            pool.submit([TEXT], folder)
        by_turns = [[(m.start, m.end) for m in pool.next_results()[0]] for _ in range(3)]
    spans = [[(m.start, m.end) for m in mentions] for mentions in (other, expected, other)]
    assert by_turns == spans != spans[:1] * 3
    assert expected
    assert backend == "fp16"
    assert set(cluster.events()) == {"scored gpus 0", "scored gpus 1"}


def test_a_passage_that_ends_or_hangs_a_worker_fails_alone(cluster, model, monkeypatch):
    cluster.add("new", cpus=1, vnni=True)
    cluster.add("old", cpus=1, gpus=1, cuda=True)
    [expected] = tagged(InProcess(prepare(model, "int8", print)), TEXT)
    monkeypatch.setenv("PYTHONPATH", str(PRETEND))
    monkeypatch.setenv("PRETEND_SECONDS_PER_CALL", "4")
    with pool_on(cluster, model, gpus=0) as (pool, backend):
        crashed = Failure("a worker crashed on it twice; try fewer --workers")
        assert tagged(pool, TEXT, "deadly", TEXT) == [expected, crashed, expected]
        assert "hung" in tagged(pool, "endless")[0].cause
    assert expected
    assert backend == "int8"


def test_pages_travel_to_the_nodes_that_have_tesseract(cluster, model, monkeypatch, capsys):
    cluster.add("able", cpus=1)
    with monkeypatch.context() as patch:
        patch.setenv("TESSDATA_PREFIX", str(cluster.home))  # where there is no language
        cluster.add("unable", cpus=1)
    names, answers = ["Jamaica", "London", "Crimea"], {}
    with pool_on(cluster, model) as (pool, _):
        assert [pool.submit_page(name, scan(name), "eng") for name in names] == [2, 2, 2]
        pool.submit_page("Latin", scan("Roma"), "no_such_model")
        while len(answers) < 4:
            answers |= pool.pages_read(1)
    assert [answers[name].rpartition("\t")[2] for name in names] == names
    assert isinstance(answers["Latin"], Unread)
    assert "does no OCR in eng: install Tesseract's language eng" in capsys.readouterr().err


def test_a_failing_device_fails_no_file(libner, cluster, model, letters, sqlite_db):
    cluster.add("faulty", cpus=1, fault=True)
    (letters / "3.txt").write_text("word " * 13)
    options = ("--db", sqlite_db, "--model", model, "--ray-address", cluster.address)
    assert "the device has failed" in libner("annotate", letters, *options, status=1).stderr
    assert libner.json("status", "--db", sqlite_db, "--json")["failures"] == []


def test_losing_nodes_loses_no_file_and_nothing_is_left(libner, cluster, model, letters, postgres):
    (letters / "3.txt").write_text(f"{TEXT} stall-first stall-second")
    db = postgres.new_database()
    node = cluster.add("first", cpus=1)
    run = libner.start(
        "annotate",
        letters,
        "--db",
        db,
        "--model",
        model,
        "--ray-address",
        cluster.address,
        "--json",
    )
    try:
        for name, successor in (("first", "second"), ("second", "third")):
            stalled = f"stalled {name} -"
            wait_until(lambda event=stalled: event in cluster.events() or run.poll() is not None)
            for process in [node, *node.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    if "libner.batch.pool.janitor" not in process.cmdline():
                        process.kill()
            node = cluster.add(successor, cpus=1)
        output, messages = run.communicate(timeout=300)
    finally:
        run.kill()

    assert run.returncode == 0, messages
    assert json.loads(output)["added"] == 8
    assert messages.count("has left the cluster") == 2
    alone = InProcess(prepare(model, "int8", print))
    for document in libner.export(db):
        expected = mend(document["text"], *tagged(alone, document["text"]))
        assert [m["score"] for m in document["mentions"]] == [m.score for m in expected]

    wait_until(lambda: not cluster.workers())
    assert not list(cluster.home.iterdir())
    for still_up in (cluster.nodes[0], node):
        scratch = Path(cluster.raylet(still_up).environ()["LIBNER_RAY_FOLDER"])
        assert files_holding(PASSWORD, scratch) + files_holding("Seacole", scratch) == []
    jobs = subprocess.check_output([sys.executable, "-c", JOB_NAMES, cluster.address], text=True)
    assert jobs.splitlines()[-1] == "{'libner annotate'}"


def test_unfit_nodes_are_named_and_left_out(cluster, parsing_model, capsys):
    with (
        pytest.raises(LibnerError, match="No node of the cluster offers a CPU"),
        pool_on(cluster, parsing_model),
    ):
        pass
    cluster.add("newer", cpus=1, newer=True)
    with (
        pytest.raises(LibnerError, match=r"127.0.0.1\) has libner .*: install libner"),
        pool_on(cluster, parsing_model),
    ):
        pass
    cluster.add("no cuda", cpus=1, gpus=1, vnni=True)
    with pool_on(cluster, parsing_model) as (pool, backend):
        assert tagged(pool, TEXT)[0]
        assert (backend, pool.workers, pool.capacity) == ("int8-full-range", 1, 4)
    messages = capsys.readouterr().err
    assert "install libner" in messages
    assert "offers a GPU that its PyTorch cannot use" in messages


@pytest.mark.parametrize(
    "variables",
    [
        {"RAY_AUTH_TOKEN": "wrong"},
        {},
        {"RAY_AUTH_TOKEN_PATH": "/no/such/file"},
        {"RAY_AUTH_TOKEN_PATH": "/dev/null"},
    ],
)
def test_a_wrong_or_missing_token_is_explained(
    libner, cluster, letters, sqlite_db, monkeypatch, variables
):
    monkeypatch.delenv("RAY_AUTH_TOKEN")
    options = ("--db", sqlite_db, "--ray-address", cluster.address)
    run = libner.start("annotate", letters, *options, **variables)
    [message] = run.communicate()[1].splitlines()
    assert (run.returncode, "wants its token" in message) == (1, True)


def test_the_death_of_the_head_is_explained(root, tmp_path, model, monkeypatch):
    monkeypatch.setenv("RAY_gcs_rpc_server_reconnect_timeout_s", "3")
    doomed = Cluster(root, tmp_path)
    try:
        head = doomed.add("head", cpus=1, is_lean=False)
        with pytest.raises(LibnerError) as refusal, pool_on(doomed, model) as (pool, _):
            assert tagged(pool, TEXT)[0]
            next(child for child in head.children() if child.name() == "gcs_server").kill()
            tagged(pool, "endless")
    finally:
        doomed.shrink_to(0)
    assert str(refusal.value) == str(RayStoppedError())


@pytest.mark.parametrize(
    ("address", "is_listening", "cause"),
    [
        ("127.0.0.1:{}", False, "No Ray cluster answers at 127.0.0.1"),
        ("127.0.0.1:{}", True, "is not a working Ray head"),
        ("ray://127.0.0.1:{}", False, "with no ray://"),
        ("127.0.0.1:99999", False, "takes the HOST:PORT"),
    ],
)
def test_a_wrong_address_is_explained(libner, tmp_path, sqlite_db, address, is_listening, cause):
    (tmp_path / "letter.txt").write_text(TEXT)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if is_listening:
            ours.listen()
        options = ("--db", sqlite_db, "--ray-address", address.format(ours.getsockname()[1]))
        run = libner.start("annotate", tmp_path / "letter.txt", *options)
        [message] = run.communicate()[1].splitlines()
    assert (run.returncode, cause in message) == (1, True), message
