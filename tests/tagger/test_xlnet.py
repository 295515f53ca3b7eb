import copy

import numpy as np
import onnx
import torch
from transformers import XLNetConfig, XLNetModel

from libner.tagger.config import ModelConfig
from libner.tagger.folder import build_model, load_network, load_tokenizer, save_model
from libner.tagger.int8 import export_int8
from libner.tagger.joint import JointModel, collate
from libner.tagger.loading import OnnxBackend
from libner.tagger.windows import Sentence, WindowMaker
from libner.tagger.xlnet import make_attention_linear

CPU = torch.device("cpu")
SENTENCES = [Sentence(["Ada", "met", "Ada", "'s", "son"], [1, 1, 4, 2, 1]), Sentence(["Rome"], [0])]


def windows_of(tokenizer):
    maker = WindowMaker(tokenizer)
    return maker.windows(SENTENCES * 10, 256) + maker.windows(SENTENCES[1:], 256)


def test_linear_attention_gives_what_transformers_gives_with_padding_too(tiny_xlnet):
    theirs = XLNetModel.from_pretrained(tiny_xlnet, use_mems_eval=False).requires_grad_(False)
    torch.manual_seed(0)
    for tensor in theirs.parameters():  # new attention is even
        tensor.add_(0.3 * torch.randn_like(tensor))
    make_attention_linear(ours := copy.deepcopy(theirs))
    batch = collate(windows_of(load_tokenizer(tiny_xlnet)), CPU)

    states = [model(batch.pieces, attention_mask=batch.mask)[0] for model in (ours, theirs)]

    torch.testing.assert_close(*states, atol=1e-4, rtol=0)


def test_deltas_on_the_attention_learn_and_are_kept(tiny_xlnet, tmp_path):
    config = ModelConfig(str(tiny_xlnet), None, ("PER",), lora_rank=2, linear_attention=True)
    model = build_model(config, tiny_xlnet).eval()
    batch = collate(windows_of(load_tokenizer(tiny_xlnet)), CPU)
    deltas = [t for name, t in model.named_parameters() if "rel_attn" in name and t.requires_grad]
    before = model(*batch)

    before.square().sum().backward()
    torch.optim.Adam(deltas, lr=0.5, eps=1e-20).step()
    save_model(model, config, tmp_path)

    assert sum(bool(tensor.grad.any()) for tensor in deltas) == 2 * 5  # layers, projections
    assert (model(*batch) - before).abs().max() > 0.1
    torch.testing.assert_close(load_network(tmp_path)(*batch), model(*batch), atol=0.02, rtol=0)


def test_int8_has_the_attention_and_follows_fp32_at_the_pretrained_shape(tiny_xlnet, tmp_path):
    tokenizer, graph = load_tokenizer(tiny_xlnet), tmp_path / "model.onnx"
    torch.manual_seed(0)
    shape = {"d_model": 768, "n_layer": 12, "n_head": 12, "d_inner": 3072}
    encoder = XLNetModel(
        XLNetConfig(vocab_size=tokenizer.get_vocab_size(), use_mems_eval=False, **shape)
    )
    make_attention_linear(encoder)
    model = JointModel(encoder, ModelConfig("", None, ("LOC", "PER"))).eval().requires_grad_(False)
    windows = windows_of(tokenizer)
    expected = np.concatenate([model(*collate([one], CPU)) for one in windows])

    export_int8(model, tokenizer, graph, full_range=False)

    errors = OnnxBackend(graph, 1)(windows) - expected
    assert errors.std() < 0.1 * expected.std()
    stored = map(onnx.numpy_helper.to_array, onnx.load(graph).graph.initializer)
    assert sum(a.size for a in stored if a.dtype == np.int8) == 12 * 768 * (5 * 768 + 2 * 3072)
