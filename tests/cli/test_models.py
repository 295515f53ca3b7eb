import json
import os
import shutil
import subprocess
import sys

import pytest
from huggingface_hub import constants

from libner.tagger import catalogue, download
from libner.tagger.config import BUNDLED_MODELS, ModelConfig


@pytest.fixture
def empty_caches(tmp_path, monkeypatch):
    monkeypatch.setenv("LIBNER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)


def test_a_new_machine_has_nothing_downloaded(libner, empty_caches):
    listed = {model["name"]: model for model in libner.json("models", "--format", "json")}
    assert "parser" not in listed
    assert listed["base"]["types"] == ["LOC", "MISC", "ORG", "PER"]
    assert listed["base"]["downloaded"] is listed["base"]["prepared"] is False
    heading, base, *_ = libner("models", "--format", "csv").stdout.splitlines()
    assert heading == "name,encoder,types,megabytes,downloaded,prepared,languages"
    assert base.startswith("base,FacebookAI/roberta-base,LOC MISC ORG PER,")
    assert base.endswith(",no,no,en")


@pytest.mark.parametrize("arguments", [["models"], ["models", "show", "base"]])
def test_listing_and_showing_need_neither_torch_nor_a_network(arguments, empty_caches):
    program = (
        "import socket, sys; sys.modules.update(torch=None, spacy=None, ray=None); "
        "socket.socket.connect = socket.getaddrinfo = lambda *_: sys.exit('network'); "
        "from libner_cli.main import main; main()"
    )
    environment = {**os.environ, "HF_HUB_OFFLINE": "0"}
    command = [sys.executable, "-c", program, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert (done.returncode, done.stderr) == (0, "")
    assert "roberta-base" in done.stdout


def test_show_prints_the_card(libner, tmp_path):
    assert libner("models", "show", "base").stdout == (BUNDLED_MODELS / "base/CARD.md").read_text()
    assert "no model" in libner("models", "show", tmp_path, status=1).stderr
    (tmp_path / "weights.safetensors").touch()
    assert "has no CARD.md" in libner("models", "show", tmp_path, status=1).stderr
    (tmp_path / "CARD.md").write_text("# ships\n")
    assert libner("models", "show", tmp_path).stdout == "# ships\n"


def test_download_says_why_it_could_not(libner, empty_caches):
    assert "Could not download" in libner("models", "download", status=1).stderr
    misspelt = libner("models", "download", "base", "bsae", status=1).stderr
    assert "no model 'bsae'" in misspelt
    assert "Downloading" not in misspelt


def test_after_download_a_model_tags_offline(
    libner, tiny_xlnet, tmp_path, empty_caches, converts_here, monkeypatch
):
    from libner.tagger.folder import build_model, save_model

    config = ModelConfig("tests/tiny", "0" * 40, ("SHIP",))
    model = tmp_path / "models/ships"
    model.mkdir(parents=True)
    save_model(build_model(config, tiny_xlnet), config, model)
    snapshot = tmp_path / "hub/models--tests--tiny/snapshots" / config.revision

    def hub(*_, **__):
        return shutil.copytree(tiny_xlnet, snapshot, dirs_exist_ok=True)

    def state():
        [listed] = libner.json("models", "--format", "json")
        return listed["downloaded"], listed["prepared"]

    monkeypatch.setattr(catalogue, "BUNDLED_MODELS", model.parent)
    monkeypatch.setattr(download, "snapshot_download", hub)
    assert state() == (False, False)
    assert not libner("models", "download", model).stdout
    assert state() == (True, True)

    shutil.rmtree(snapshot)
    assert state() == (False, True)
    assert "Preparing" not in libner("models", "download", model).stderr
    assert state() == (True, True)

    monkeypatch.setattr(download, "snapshot_download", None)
    for backend in ("int8", "fp32"):
        result = libner("tag", "Petrel", "--model", model, "--backend", backend, "--format", "json")
        assert isinstance(json.loads(result.stdout), list)
        assert not result.stderr
