import gc
import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings
from sqlalchemy import Engine, event

from tests.models import converting_here

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.pop("LIBNER_DB", None)
# Tests run side by side: no idle thread may spin, and Ray's workers must not yield to all others.
os.environ.update(
    OMP_WAIT_POLICY="PASSIVE",
    OPENBLAS_NUM_THREADS="1",
    RAY_worker_niceness="0",
    RAY_raylet_start_wait_time_s="300",
)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
# A worker takes a whole file at a time, and none should be left with a long one at the end.
LONGEST_FIRST = [
    "test_cluster",
    "test_bundled_model",
    "test_bundled_multi",
    "test_ray",
    "test_loop_of_corrections",
    "test_train",
    "test_manual",
    "test_commands",
    "test_papers",
    "test_accessibility",
    "test_identities",
    "test_browser",
    "test_desk_browser",
    "test_behind_a_proxy",
    "test_other_users",
    "test_corrections",
    "test_faults",
    "test_changes",
    "test_search_reference",
    "test_shipping",
    "test_restrictions",
    "test_broken_models",
]


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported stays, and searching it for garbage would take a second each time."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()


def pytest_collection_modifyitems(items):
    places = {name: place for place, name in enumerate(LONGEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))


class Statements(dict):
    """SQL compiled for one index serves all of its kind. Compiling is most of a small test."""

    def get(self, key):
        return super().get((key[0].name, *key[1:]))

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


STATEMENTS = Statements()


@event.listens_for(Engine, "engine_connect")
def share_statements(connection):
    connection.execution_options(compiled_cache=STATEMENTS)


class Libner:
    """The command line, in this process where that is enough and in its own where it is not."""

    program = str(Path(sys.executable).with_name("libner"))

    def __call__(self, *arguments, status=0, **options):
        from libner_cli.main import libner

        result = CliRunner().invoke(
            libner, list(map(str, arguments)), catch_exceptions=False, **options
        )
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, **options).stdout)

    def annotate(self, db, *arguments, **options):
        return self.json("annotate", *arguments, "--db", db, "--workers", 0, "--json", **options)

    def export(self, db):
        return [json.loads(line) for line in self("export", "--db", db).stdout.splitlines()]

    def start(self, *arguments, **environment):
        return subprocess.Popen(
            [self.program, *map(str, arguments)],
            env={**os.environ, **{name: str(value) for name, value in environment.items()}},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )


@pytest.fixture(scope="session")
def libner():
    return Libner()


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def postgres():
    from tests.postgres_server import PostgresServer

    with PostgresServer() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path):
    """Where no index is yet. A test that takes it runs on both databases."""
    if request.param == "postgres":
        server = request.getfixturevalue("postgres")
        yield (url := server.new_database())
        server.drop_database(url)
    else:
        yield str(tmp_path / "index.sqlite")


@pytest.fixture
def sqlite_db(tmp_path):
    return tmp_path / "index.sqlite"


@pytest.fixture(scope="session", autouse=True)
def bundled_models_load_once():
    from libner.tagger import loading
    from libner.tagger.config import BUNDLED_MODELS

    load, load_once = loading.load_tagger, cache(loading.load_tagger)

    def load_tagger(model, threads):
        is_bundled = getattr(model, "int8_folder", None) and model.folder.parent == BUNDLED_MODELS
        return (load_once if is_bundled else load)(model, threads)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loading, "load_tagger", load_tagger)
        yield


@pytest.fixture(scope="session", autouse=True)
def multi_is_out_of_reach():
    """As if it could not be downloaded, so that no test's French costs a gigabyte by accident."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("libner.tagger.choice.find_multilingual", lambda: Path("no-such-model"))
        yield


@pytest.fixture
def converts_here():
    with converting_here():
        yield


@pytest.fixture(scope="session")
def tagger():
    """The bundled model on the tuned path."""
    from libner.tagger.loading import open_tagger

    return open_tagger("base", "auto", print)


@pytest.fixture(scope="session")
def tiny_xlnet(tmp_path_factory):
    """A real XLNet, untrained, that knows letters and little else."""
    import string

    import torch
    from transformers import XLNetConfig, XLNetModel, XLNetTokenizer

    folder = tmp_path_factory.mktemp("xlnet")
    controls = ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>", "<eod>", "<eop>"]
    pieces = ["▁", *string.printable.strip(), *(f"▁{letter}" for letter in string.ascii_letters)]
    tokenizer = XLNetTokenizer(vocab=[(p, 0.0) for p in controls] + [(p, -5.0) for p in pieces])
    torch.manual_seed(0)
    shape = XLNetConfig(vocab_size=len(tokenizer), d_model=32, n_layer=2, n_head=2, d_inner=64)
    XLNetModel(shape).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
