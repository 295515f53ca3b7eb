"""Write the joint model as one ONNX graph whose encoder multiplies in int8."""

import warnings
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch_geometric.nn import GCNConv

from libner.tagger.int8_bert import Int8BertLayer, is_bert
from libner.tagger.int8_layers import HalfEmbedding, RowScaledLinear, SmoothedLinear
from libner.tagger.joint import JointModel, collate
from libner.tagger.windows import Sentence, Window, WindowMaker

_SAMPLE = (
    "In March 1855 Mary Seacole , who was born at Kingston in Jamaica , opened the British Hotel "
    "near Balaclava ; The Times praised her , and officers raised a fund when the war was over ."
)


class _DenseConvolution(nn.Module):
    """A window's graph is small, and ONNX Runtime multiplies much faster than it scatters."""

    def __init__(self, convolution: GCNConv) -> None:
        super().__init__()
        self.linear, self.bias = convolution.lin, convolution.bias

    def forward(self, nodes: Tensor, arcs: Tensor) -> Tensor:
        words = nodes.size(0)
        places = torch.cat([arcs[1] * words + arcs[0], torch.arange(words) * (words + 1)])
        links = torch.zeros(words * words).scatter_add(0, places, torch.ones_like(places).float())
        links = links.view(words, words)
        shares = links.sum(dim=1, keepdim=True).rsqrt()
        mixed: Tensor = shares * (links @ (shares * self.linear(nodes))) + self.bias
        return mixed


def _channel_sizes(model: JointModel, sample: tuple[Any, ...]) -> dict[nn.Module, Tensor]:
    """For each linear layer of the encoder, how large each channel of its input gets."""
    sizes = {}

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        sizes[layer] = inputs[0].flatten(0, -2).abs().amax(dim=0)

    for module in model.encoder.modules():
        if isinstance(module, nn.Linear):
            module.register_forward_pre_hook(note)
    model(*sample)
    return sizes


def _quantise(encoder: Any, sizes: dict[nn.Module, Tensor], largest_weight: int) -> None:
    if sizes and is_bert(encoder.config):
        layers = (Int8BertLayer(layer, sizes, largest_weight) for layer in encoder.encoder.layer)
        encoder.encoder.layer = nn.ModuleList(layers)
    for name, module in list(encoder.named_modules()):
        if module in sizes and module.in_features > module.out_features:
            encoder.set_submodule(name, RowScaledLinear(module, largest_weight))
        elif module in sizes:
            encoder.set_submodule(name, SmoothedLinear(module, sizes[module], largest_weight))
    encoder.set_input_embeddings(HalfEmbedding(encoder.get_input_embeddings()))


@torch.no_grad()
def export_int8(model: JointModel, tokenizer: Tokenizer, graph: Path, full_range: bool) -> None:
    """Uses up `model`, whose layers are replaced."""
    words = _SAMPLE.split()
    windows = WindowMaker(tokenizer).windows([Sentence(words, [0] * len(words))], 256)[:1]
    sample: tuple[Any, ...] = tuple(collate(windows, torch.device("cpu")))[:-1]
    model.encoder.set_attn_implementation("eager")
    _quantise(model.encoder, _channel_sizes(model, sample), 127 if full_range else 63)
    for name, module in list(model.named_modules()):
        if isinstance(module, GCNConv):
            model.set_submodule(name, _DenseConvolution(module))
    named = zip(Window._fields, sample, strict=True)
    last_axes = {name: {tensor.dim() - 1: f"{name}_size"} for name, tensor in named}
    with warnings.catch_warnings(action="ignore"):  # tracing warns of each Python condition
        torch.onnx.export(
            model.eval(),
            sample,
            graph,
            input_names=list(Window._fields),
            output_names=["logits"],
            dynamic_axes={**last_axes, "logits": {0: "words"}},
            opset_version=17,
            custom_opsets={"com.microsoft": 1},
            dynamo=False,
        )
