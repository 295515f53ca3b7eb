import numpy as np
import onnx
import pytest
import torch
from transformers import AutoConfig, AutoModel

from libner.tagger.config import ModelConfig
from libner.tagger.folder import load_tokenizer
from libner.tagger.int8 import export_int8
from libner.tagger.joint import JointModel, collate
from libner.tagger.onnx_backend import OnnxBackend
from libner.tagger.windows import Sentence, WindowMaker

SENTENCES = [Sentence(["Ada", "met", "Ada", "'s", "son"], [1, 1, 4, 2, 1]), Sentence(["Rome"], [0])]


def random_model(kind, vocabulary_size, config):
    torch.manual_seed(0)
    settings = AutoConfig.for_model(
        kind,
        vocab_size=vocabulary_size,
        hidden_size=48,
        num_hidden_layers=2,
        num_attention_heads=3,
        intermediate_size=96,
        pad_token_id=1,
    )
    model = JointModel(AutoModel.from_config(settings), config).eval().requires_grad_(False)
    for tensor in model.parameters():  # new biases are zero and new attention is even
        tensor.add_(0.1 * torch.randn_like(tensor))
    return model


@pytest.mark.parametrize(
    ("kind", "options", "products"),
    [
        ("bert", {"arcs": "rich", "shapes_in_encoder": True}, 8),
        ("roberta", {"arcs": "none"}, 8),
        ("roberta", {"shapes_in_encoder": True}, 8),
        ("electra", {"shapes_in_encoder": True}, 13),
        ("modernbert", {}, 8),
        ("bert", {"arcs": "rich", "branches": "gcn"}, 0),
    ],
)
def test_every_product_is_int8_and_the_logits_follow_torch(
    tiny_xlnet, tmp_path, kind, options, products
):
    tokenizer, graph = load_tokenizer(tiny_xlnet), tmp_path / "model.onnx"
    config = ModelConfig("", None, ("LOC", "PER"), **options)
    model = random_model(kind, tokenizer.get_vocab_size(), config)
    maker = WindowMaker(tokenizer, config)
    windows = maker.windows(SENTENCES * 20, 200) + maker.windows(SENTENCES[1:], 200)
    expected = np.concatenate([model(*collate([one], torch.device("cpu"))) for one in windows])

    export_int8(model, tokenizer, graph, full_range=False)

    errors = OnnxBackend(graph, 1)(windows) - expected
    assert np.abs(errors).max() < (0.1 if products else 0.002) * expected.std()
    assert sum(node.domain == "com.microsoft" for node in onnx.load(graph).graph.node) == products
