"""The methods of the two papers, on a tiny real XLNet."""

import json
import re

import jsonschema
import numpy as np
import pytest
from safetensors.torch import load_file
from torch.nn.modules.module import register_module_forward_pre_hook
from torch.optim.optimizer import register_optimizer_step_pre_hook

from libner.errors import LibnerError
from libner.tagger.config import ModelConfig, read_config
from libner.tagger.decoding import nearest
from libner.tagger.folder import load_model, load_tokenizer
from libner.tagger.int8 import export_int8
from libner.tagger.joint import JointModel, TorchBackend
from libner.tagger.loading import OnnxBackend
from libner.tagger.windows import Sentence, WindowMaker
from libner.training.similarity import TermSpace
from libner.training.start import read_vectors

SENTENCES = [
    Sentence(["Ada", "met", "Babbage"], [1, 1, 1], ["nsubj", "ROOT", "obj"]),
    Sentence(["Ada", "left"], [1, 1], ["nsubj", "ROOT"]),
]
SEA = ["sails and ropes", "ropes and anchors", "anchors and sails"]
LAND = ["wheat or barley", "barley or oats", "oats or wheat"]


@pytest.fixture(scope="module")
def command(root, tiny_xlnet):
    file = root / "examples/training/train.conll"
    return ["train", "--train", file, "--dev", file, "--encoder", tiny_xlnet, "--json"]


@pytest.fixture(scope="module")
def glove(root, tmp_path_factory):
    lines = (root / "examples/training/train.conll").read_text().lower().splitlines()
    words = sorted({line.split()[0] for line in lines if line} | {"ada"})
    numbers = np.random.default_rng(0).normal(size=(len(words), 12)).round(2)
    path = tmp_path_factory.mktemp("glove") / "vectors.txt"
    rows = (" ".join([word, *map(str, row)]) for word, row in zip(words, numbers, strict=True))
    path.write_text("\n".join(rows))
    return path


def assert_int8_follows_torch(folder):
    model, tokenizer = load_model(folder)
    windows = WindowMaker(tokenizer, read_config(folder)).windows(SENTENCES * 5, 64)
    expected = TorchBackend(model)(windows)
    export_int8(model, tokenizer, folder / "model.onnx", full_range=False)
    found = OnnxBackend(folder / "model.onnx", 1)(windows)
    assert np.corrcoef(found.ravel(), expected.ravel())[0, 1] > 0.99


@pytest.fixture
def steps():
    """Of each step as PyTorch sees it: whether a graph learned, from how many windows, how fast."""
    taken, passes = [], []

    def note_pass(module, inputs):
        if isinstance(module, JointModel) and module.training:
            passes.append((bool(module.graph), len(inputs[0])))

    def note_step(optimizer, *_):
        if not passes:  # an output layer is being fitted alone
            return
        [has_graph] = {graph for graph, _ in passes}
        taken.append((has_graph, sum(size for _, size in passes), optimizer.param_groups[0]["lr"]))
        passes.clear()

    with register_module_forward_pre_hook(note_pass), register_optimizer_step_pre_hook(note_step):
        yield taken


def test_the_recipe_trains_the_branches_and_then_the_joint_layer(
    libner, root, command, glove, tiny_xlnet, tmp_path, steps
):
    result = libner(*command, "--recipe", "paper", "--vectors", glove, "--out", tmp_path)
    assert re.findall(r"Training (.*)\.", result.stderr) == [
        "the gcn branch",
        "the encoder branch",
        "the joint layer",
    ]
    scores = json.loads(result.stdout)
    assert (list(scores["curves"]), scores["before"]) == (["gcn", "encoder"], None)
    assert [size for _, size, _ in steps] == [16, 3] * 4 * 2
    assert [graph for graph, _, _ in steps] == [True] * 8 + [False] * 8
    assert 4e-5 < max(rate for *_, rate in steps) <= 5e-5

    config, tensors = read_config(tmp_path), load_file(tmp_path / "weights.safetensors")
    assert (config.branches, config.lora_rank, config.context) == ("joint", 0, False)
    assert tensors["output.weight"].shape == (9, 32 + 256)
    assert tensors["output.weight"][:, 32:].any()
    row = 1 + config.vocabulary.index("ada")
    np.testing.assert_allclose(tensors["graph.vectors"][row], read_vectors(glove)["ada"], atol=0.01)
    pretrained = load_file(tiny_xlnet / "model.safetensors")["layer.0.rel_attn.q"].half()
    trained = tensors["encoder.layer.0.rel_attn.query.weight"].T.reshape(pretrained.shape)
    assert 0 < (trained - pretrained).abs().max() < 0.005
    schema = json.loads((root / "schemas/model-config.schema.json").read_text())
    jsonschema.validate(json.loads((tmp_path / "config.json").read_text()), schema)
    assert_int8_follows_torch(tmp_path)


@pytest.mark.parametrize("arcs", ["parse", "none", "rich"])
def test_the_graph_learns_alone(libner, command, glove, tmp_path, arcs):
    options = ["--branches", "gcn", "--arcs", arcs, "--vectors", glove, "--learning-rate", 0.02]
    scores = libner.json(*command, *options, "--epochs", 15, "--patience", 15, "--out", tmp_path)
    assert scores["strict"]["f1"] > 30
    assert not any(key.startswith("encoder") for key in load_file(tmp_path / "weights.safetensors"))
    assert_int8_follows_torch(tmp_path)


def test_the_edges_of_each_graph(tiny_xlnet):
    def edges(arcs):
        maker = WindowMaker(load_tokenizer(tiny_xlnet), ModelConfig("", None, (), arcs=arcs))
        [window] = maker.windows(SENTENCES, 64)
        return {(one, other) for one, other in window.arcs.T.tolist() if one < other}

    assert edges("none") == set()
    assert edges("parse") == {(0, 1), (1, 2), (3, 4)}
    assert edges("rich") == edges("parse") | {(0, 3)}


def test_only_two_different_branches_join(libner, root, tmp_path):
    options = ["--train", root / "examples/training/train.conll", "--out", tmp_path]
    refused = libner("train", *options, "--from", "base", "--from", "base", status=1)
    assert "one of --branches gcn" in refused.stderr


@pytest.mark.parametrize("head", ["", "2 2\n", "\ufeff"])
def test_vectors_as_they_are_published(tmp_path, head):
    (path := tmp_path / "v.txt").write_bytes(f"{head}the 1 2 \r\n. . . 3 4e0\r\n".encode())
    assert {w: list(v) for w, v in read_vectors(path).items()} == {"the": [1, 2], ". . .": [3, 4]}


def test_a_bad_vector_is_named_by_its_line(tmp_path):
    (path := tmp_path / "v.txt").write_text("the 1 2\nof 3\n")
    with pytest.raises(LibnerError, match=r"v\.txt, line 2"):
        read_vectors(path)


@pytest.mark.parametrize("method", ["flat", "hierarchical"])
def test_clusters_and_their_routes(method):
    space = TermSpace(SEA + LAND)
    assert space.nearest(space.targets(["Oats, wheat and more barley"]), 3) == [3, 4, 5]
    targets = space.targets(["ropes, sails", "anchors, sails", "oats, barley", "wheat, oats"])
    for clusters in (
        space.training_clusters(2, method, 0),
        space.target_clusters(targets, 2, method, 0, top_k=3),
    ):
        routes = [cluster.route for cluster in clusters]
        assert clusters[nearest(routes, "Ropes!")].members == [0, 1, 2]
        assert clusters[nearest(routes, "some wheat")].members == [3, 4, 5]


@pytest.fixture
def two_worlds(tiny_xlnet, tmp_path):
    """Victoria is a ship at sea and a place on land; and a collection with a text of each."""
    file, collection = tmp_path / "worlds.conll", tmp_path / "collection"
    file.write_text(
        "".join(
            f"-DOCSTART- O\n\nVictoria B-{kind}\n"
            + "".join(f"{w} O\n" for w in text.split())
            + "\n"
            for kind, texts in (("SHIP", SEA), ("LOC", LAND))
            for text in texts
        )
    )
    collection.mkdir()
    (collection / "land.txt").write_text(f"Victoria {LAND[0]}")
    (collection / "sea.txt").write_text(f"Victoria {SEA[0]}")
    options = ["--encoder", tiny_xlnet, "--learning-rate", 0.05, "--out", tmp_path / "model"]
    return ["train", "--train", file, "--dev", file, *options], collection


@pytest.mark.parametrize("of_targets", [False, True])
def test_annotate_routes_each_document(libner, two_worlds, tmp_path, sqlite_db, of_targets):
    command, collection = two_worlds
    options = ["--similar-to", collection, "--top-k", 3] * of_targets
    assert "each cluster: 3, 3." in libner(*command, "--clusters", 2, *options).stderr
    libner.annotate(sqlite_db, collection, "--model", tmp_path / "model", "--backend", "fp32")
    found = [[(m["text"], m["type"]) for m in d["mentions"]] for d in libner.export(sqlite_db)]
    assert found == [[("Victoria", "LOC")], [("Victoria", "SHIP")]]
    assert_int8_follows_torch(tmp_path / "model")


def test_only_the_similar_documents_are_learned(libner, two_worlds):
    command, collection = two_worlds
    options = ["--similar-to", collection / "sea.txt", "--top-k", 3, "--only-output", "--json"]
    by_type = libner.json(*command, *options)["by_type"]
    assert (by_type["SHIP"]["recall"], by_type["LOC"]["recall"]) == (100, 0)
