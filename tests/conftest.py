import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.pop("LIBNER_DB", None)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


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
        return request.getfixturevalue("postgres").new_database()
    return str(tmp_path / "index.sqlite")


@pytest.fixture
def sqlite_db(tmp_path):
    return tmp_path / "index.sqlite"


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
