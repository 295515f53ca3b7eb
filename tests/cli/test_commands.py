import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from libner_cli.main import libner as group

from libner.tagger.config import ModelConfig, find_model, read_config, write_config
from libner.tagger.download import fetch_encoder


@pytest.fixture
def refusing_hub():
    class Refuser(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_error(403)

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Refuser) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_tag_takes_an_argument_or_standard_input(libner):
    text = "Marie\nCurie left Warsaw."
    found = libner.json("tag", text, "--format", "json")
    assert [(m["name"], m["type"]) for m in found] == [("Marie Curie", "PER"), ("Warsaw", "LOC")]
    assert libner.json("tag", "--format", "json", input=text.encode("utf-16")) == found


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("annotate nowhere --db i.sqlite", "check the path"),
        ("extract nowhere", "check the path"),
        ("annotate . --db no/folder.sqlite", "a folder that exists"),
        ("annotate . --db i.sqlite --model none", "use base"),
        ("annotate . --db mysql://me:secret@localhost/x", "a postgresql:// URL"),
        ("status --db postgresql://me:my@secret@localhost/x", "write @ as %40"),
        ("annotate postgresql://me:secret@localhost/x --db i.sqlite", "check the path"),
        ("entities --db i.sqlite", "run `libner annotate`"),
        ("evaluate nowhere.conll", "No such file"),
    ],
)
def test_a_mistake_gets_one_line(libner, tmp_path, monkeypatch, arguments, remedy):
    monkeypatch.chdir(tmp_path)
    [line] = libner(*arguments.split(), status=1).stderr.splitlines()
    assert remedy in line
    assert "secret" not in line
    assert not list(tmp_path.iterdir())


def test_a_failed_download_gets_a_remedy(libner, refusing_hub, tmp_path):
    empty = {"HF_HUB_CACHE": tmp_path / "hub", "HF_ENDPOINT": refusing_hub.url}
    run = libner.start("tag", "Paris", LIBNER_CACHE=tmp_path / "cache", **empty)
    messages = run.communicate()[1].splitlines()
    assert run.returncode == 1
    assert messages[-1].startswith("libner: Could not download")
    assert len(messages) <= 2


def test_nothing_is_fetched_after_the_first_download(libner, refusing_hub, tmp_path):
    config = read_config(find_model("fast"))
    fetch_encoder(config.encoder, config.revision)
    variables = {"LIBNER_CACHE": tmp_path, "HF_ENDPOINT": refusing_hub.url}
    run = libner.start("tag", "We left Paris.", "--model", "fast", **variables)
    assert "LOC" in run.communicate()[0]
    assert refusing_hub.asked == []


def test_help_queries_and_a_quiet_night_load_nothing_heavy(libner, db, tmp_path):
    (tmp_path / "a.txt").write_text("Marie Curie left Warsaw.")
    libner.annotate(db, tmp_path)
    for arguments in (["--help"], ["entities", "--db", db], ["annotate", tmp_path, "--db", db]):
        run = libner.start(*arguments, PYTHONPROFILEIMPORTTIME=1)
        imported = set(re.findall(r"\| +(\w+)$", run.communicate()[1], re.MULTILINE))
        assert (run.returncode, "click" in imported) == (0, True)
        assert not imported & {"torch", "spacy", "ray", "transformers", "onnxruntime", "alembic"}


def test_the_manual_names_every_command_and_option(root):
    manual = "".join(page.read_text() for page in (root / "docs").glob("*.md"))
    for name, command in group.commands.items():
        assert f"libner {name}" in manual
        flags = [flag for option in command.params for flag in option.opts if flag[:2] == "--"]
        assert [flag for flag in flags if flag not in manual] == []


def test_the_model_schema_has_the_fields_of_the_config(root, tmp_path):
    schema = json.loads((root / "schemas/model-config.schema.json").read_text())
    write_config(ModelConfig("encoder", None, ("PER",)), tmp_path)
    assert schema["properties"].keys() == json.loads((tmp_path / "config.json").read_text()).keys()


def test_a_second_dev_file_is_not_trained_on(libner):
    result = libner("train", "--train", "a", "b", "--dev", "c", "d", "--out", "e", status=2)
    assert "extra argument (d)" in result.stderr
