import numpy as np
import onnx
import pytest
import torch
from transformers import AutoConfig, AutoModel

from libner.tagger.config import ModelConfig
from libner.tagger.folder import load_tokenizer
from libner.tagger.int8 import export_int8
from libner.tagger.joint import JointModel, collate
from libner.tagger.loading import OnnxBackend
from libner.tagger.windows import Sentence, WindowMaker

SENTENCES = [Sentence(["Ada", "met", "Ada", "'s", "son"], [1, 1, 4, 2, 1]), Sentence(["Rome"], [0])]


def random_model(kind, vocabulary_size, config, layers=2):
    torch.manual_seed(0)
    settings = AutoConfig.for_model(
        kind,
        vocab_size=vocabulary_size,
        hidden_size=48,
        num_hidden_layers=layers,
        num_attention_heads=3,
        intermediate_size=96,
        pad_token_id=1,
    )
    model = JointModel(AutoModel.from_config(settings), config).eval().requires_grad_(False)
    for tensor in model.parameters():  # new biases are zero and new attention is even
        tensor.add_(0.1 * torch.randn_like(tensor))
    return model


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("bert", {"arcs": "rich", "shapes_in_encoder": True}),
        ("roberta", {"arcs": "none"}),
        ("roberta", {"shapes_in_encoder": True}),
        ("electra", {"shapes_in_encoder": True}),
        ("modernbert", {}),
        ("bert", {"arcs": "rich", "branches": "gcn"}),
    ],
)
def test_the_encoder_is_kept_in_int8_and_the_logits_follow_torch(
    tiny_xlnet, tmp_path, kind, options
):
    tokenizer, graph = load_tokenizer(tiny_xlnet), tmp_path / "model.onnx"
    config = ModelConfig("", None, ("LOC", "PER"), **options)
    model = random_model(kind, tokenizer.get_vocab_size(), config)
    maker = WindowMaker(tokenizer, config)
    windows = maker.windows(SENTENCES * 20, 200) + maker.windows(SENTENCES[1:], 200)
    expected = np.concatenate([model(*collate([one], torch.device("cpu"))) for one in windows])
    weights = sum(
        layer.weight.numel()
        for name, layer in model.encoder.named_modules()
        if isinstance(layer, torch.nn.Linear) and config.has_encoder and "pooler" not in name
    )

    export_int8(model, tokenizer, graph, full_range=False)

    errors = OnnxBackend(graph, 1)(windows) - expected
    assert np.abs(errors).max() < (0.1 if config.has_encoder else 0.002) * expected.std()
    stored = map(onnx.numpy_helper.to_array, onnx.load(graph).graph.initializer)
    assert sum(array.size for array in stored if array.dtype == np.int8) == weights
