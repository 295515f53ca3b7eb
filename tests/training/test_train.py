import json
import shutil

import jsonschema
import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from libner.tagger.config import ModelConfig
from libner.tagger.folder import build_model, load_model, save_model, trained_tensors
from libner.tagger.int8 import export_int8
from libner.tagger.joint import TorchBackend, collate
from libner.tagger.loading import OnnxBackend
from libner.tagger.windows import Sentence, WindowMaker
from libner.training import loop

SENTENCES = [Sentence(["Ada", "met", "Babbage", "."], [1, 1, 1, 1]), Sentence(["Rome"], [0])]
LONG = ["--epochs", 30, "--patience", 30]


@pytest.fixture(scope="module")
def command(root, tiny_xlnet):
    train, dev = (root / f"examples/training/{name}.conll" for name in ("train", "dev"))
    options = ["--encoder", tiny_xlnet, "--learning-rate", 0.01, "--json"]
    return ["train", "--train", train, dev, "--dev", dev, *options]


@pytest.fixture(scope="module")
def trained(libner, command, tmp_path_factory):
    out = tmp_path_factory.mktemp("trained") / "model"
    scores = libner.json(*command, "--out", out, "--lora-rank", 0, *LONG)
    return shutil.move(out, out.with_name("moved")), scores


def test_xlnet_learns_and_its_folder_scores_the_same(libner, root, trained):
    folder, scores = trained
    dev = root / "examples/training/dev.conll"
    assert scores["strict"]["f1"] > 50
    again = libner.json("evaluate", dev, "--model", folder, "--backend", "fp32", "--json")
    assert again["strict"] == scores["strict"]
    card = (folder / "CARD.md").read_text()
    assert "--lora-rank 0" in card
    assert card.partition("## Learning curve")[2].count("\n| ") == 2 + 30
    schema = json.loads((root / "schemas/model-config.schema.json").read_text())
    jsonschema.validate(json.loads((folder / "config.json").read_text()), schema)


def test_two_first_runs_at_once_annotate_with_xlnet(libner, trained, tmp_path):
    (tmp_path / "a.txt").write_text("Marie Curie left Warsaw for Paris in 1891.")
    cache, indexes = tmp_path / "cache", [tmp_path / "1.sqlite", tmp_path / "2.sqlite"]
    options = ["--model", trained[0], "--workers", 0]
    runs = [
        libner.start("annotate", tmp_path / "a.txt", "--db", db, *options, LIBNER_CACHE=cache)
        for db in indexes
    ]
    for run in runs:
        assert "int8" in run.communicate()[1]
        assert run.returncode == 0
    assert len([path for path in cache.iterdir() if path.is_dir()]) == 1
    assert libner.export(indexes[0]) == libner.export(indexes[1])
    assert libner.export(indexes[0])[0]["mentions"]


@pytest.mark.parametrize("full_range", [False, True])
def test_the_exported_graph_follows_torch_at_other_shapes(trained, tmp_path, full_range):
    model, tokenizer = load_model(trained[0])
    maker = WindowMaker(tokenizer)
    windows = maker.windows(SENTENCES * 9, 64) + maker.windows(SENTENCES[1:], 64)
    expected = TorchBackend(model)(windows)
    export_int8(model, tokenizer, tmp_path / "model.onnx", full_range)
    found = OnnxBackend(tmp_path / "model.onnx", 1)(windows)
    assert np.corrcoef(found.ravel(), expected.ravel())[0, 1] > 0.99


def test_padding_changes_no_logits(trained):
    model, tokenizer = load_model(trained[0])
    windows = [WindowMaker(tokenizer).windows([sentence], 64)[0] for sentence in SENTENCES]
    padded = model(*collate(windows, torch.device("cpu")))
    np.testing.assert_allclose(padded, TorchBackend(model)(windows), atol=1e-4)


def test_a_saved_delta_merges_to_the_same_model(tiny_xlnet, tmp_path):
    config = ModelConfig(str(tiny_xlnet), None, ("PER",), lora_rank=4)
    model = build_model(config, tiny_xlnet).eval()
    for tensor in trained_tensors(model).values():
        tensor.data = (0.3 * torch.randn_like(tensor)).half().float()
    save_model(model, config, tmp_path)
    merged, tokenizer = load_model(tmp_path)
    windows = WindowMaker(tokenizer).windows(SENTENCES, 64)
    np.testing.assert_allclose(
        TorchBackend(merged)(windows), TorchBackend(model)(windows), atol=1e-3
    )


@pytest.mark.parametrize("killed_at", [3, 7])
def test_a_resumed_run_ends_like_an_unbroken_one(libner, command, tmp_path, monkeypatch, killed_at):
    command = [*command, "--epochs", 3, "--out"]
    unbroken = libner(*command, tmp_path / "unbroken")
    save = loop.Trainer.save_checkpoint

    def save_and_die(trainer):
        save(trainer)
        if trainer.steps_done == killed_at:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(loop.Trainer, "save_checkpoint", save_and_die)
    libner(*command, tmp_path / "broken", status=1)
    resumed = libner(*command, tmp_path / "broken")
    assert f"Resuming from step {killed_at}" in resumed.stderr
    assert resumed.stdout == unbroken.stdout
    weights = [(tmp_path / n / "weights.safetensors").read_bytes() for n in ("unbroken", "broken")]
    assert weights[0] == weights[1]
    assert not list(tmp_path.glob("*/.libner*"))


def test_it_stops_early_and_keeps_the_best(libner, command, tmp_path, monkeypatch):
    marks, weights = iter([0, 0, 0, 30, 30, 20, 99]), []
    end_epoch = loop.Trainer.end_epoch

    def with_given_score(trainer, _):
        weights.append(trainer.model.output.weight.detach().half())
        return end_epoch(trainer, next(marks))

    monkeypatch.setattr(loop.Trainer, "end_epoch", with_given_score)
    result = libner(*command, "--epochs", 9, "--patience", 2, "--out", tmp_path)
    assert "Stopped early: no gain since epoch 4." in result.stderr
    assert len(weights) == 6
    assert torch.equal(load_file(tmp_path / "weights.safetensors")["output.weight"], weights[4])


def test_a_few_held_out_names_choose_no_epoch(libner, root, tiny_xlnet, tmp_path, monkeypatch):
    marks, end = iter([90, 10, 10]), loop.Trainer.end_epoch
    monkeypatch.setattr(loop.Trainer, "end_epoch", lambda trainer, _: end(trainer, next(marks)))
    options = ["--train", root / "examples/training/train.conll", "--encoder", tiny_xlnet, "--json"]
    scores = libner.json("train", *options, "--epochs", 3, "--patience", 1, "--out", tmp_path)
    assert scores["best_epoch"] == 3
    assert "chose the epoch" not in (tmp_path / "CARD.md").read_text()


def test_it_says_when_the_new_model_is_worse(libner, root, trained, tmp_path):
    dev = root / "examples/training/dev.conll"
    wrong = tmp_path / "wrong.conll"
    wrong.write_text(dev.read_text().replace("PER", "#").replace("LOC", "PER").replace("#", "LOC"))
    options = ["--train", wrong, "--dev", dev, "--from", trained[0], "--learning-rate", 0.01]
    result = libner("train", *options, "--patience", 1, "--out", tmp_path / "worse", "--json")
    assert "The new model is worse" in result.stderr
    assert json.loads(result.stdout)["before"]["strict"] == trained[1]["strict"]
    assert "give another --out" in libner("train", *options, "--out", trained[0], status=1).stderr


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--from", "base"], "cannot go with --from"),
        (["--top-k", 3], "go together"),
        (["--clusters", 2, "--branches", "joint"], "graph untrained"),
        (["--branches", "encoder", "--arcs", "rich"], "for the graph"),
    ],
)
def test_options_that_conflict(libner, command, tmp_path, options, complaint):
    assert complaint in libner(*command, "--out", tmp_path, *options, status=2).stderr


def test_a_folder_of_something_else_is_not_overwritten(libner, command, tiny_xlnet):
    assert "give another --out" in libner(*command, "--out", tiny_xlnet, status=1).stderr


def test_a_model_is_replaced_only_on_request_and_its_neighbours_never(libner, command, tmp_path):
    (neighbour := tmp_path / "unfinished/letters.conll").parent.mkdir()
    neighbour.touch()
    command, weights = (
        [*command, "--epochs", 1, "--out", tmp_path],
        tmp_path / "weights.safetensors",
    )
    assert "are also learned" in libner(*command).stderr
    first = weights.read_bytes()
    assert "--replace" in libner(*command, "--seed", 1, status=1).stderr
    assert weights.read_bytes() == first
    libner(*command, "--seed", 1, "--replace")
    assert weights.read_bytes() != first
    assert neighbour.exists()
    assert "give another --out" in libner(*command, "--out", neighbour, status=1).stderr


def test_a_parser_learns_a_small_treebank(libner, tmp_path):
    rows = [("Ships", 2, "nsubj"), ("left", 0, "root"), ("the", 4, "det"), ("port", 2, "obj")]
    lines = [f"{n}\t{w}\t_\t_\t_\t_\t{h}\t{d}\t_\t_\n" for n, (w, h, d) in enumerate(rows, 1)]
    treebank = tmp_path / "small.conllu"
    treebank.write_text(("# a comment\n" + "".join(lines) + "\n") * 100)
    options = ["--train", treebank, "--dev", treebank, "--out", tmp_path / "parser"]
    assert libner.json("train-parser", *options) == {"uas": 100, "las": 100}
