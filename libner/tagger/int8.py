"""Write the joint model as one ONNX graph whose encoder multiplies in int8.

ONNX Runtime's fused MultiHeadAttention, BiasGelu and SkipLayerNormalization are slower on a CPU.
"""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.lib.format import write_array_header_1_0
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch_geometric.nn import GCNConv

from libner.tagger.int8_layers import (
    AfterGeluLinear,
    RowScaledLinear,
    SmoothedLinear,
    joined_projections,
)
from libner.tagger.int8_settling import SettlingModel
from libner.tagger.joint import JointModel, collate
from libner.tagger.prepare import TABLE_INPUT
from libner.tagger.settling import Settling
from libner.tagger.windows import Sentence, Window, WindowMaker

_MOST_PIECES_IN_THE_GRAPH = 100_000
_ROWS_AT_A_TIME = 4096

_SAMPLE = (
    "In March 1855 Mary Seacole , who was born at Kingston in Jamaica , opened the British Hotel "
    "near Balaclava ; The Times praised her , and officers raised a fund when the war was over ."
)


class _HalfEmbedding(nn.Module):
    """The vocabulary's table is a third of the encoder; each worker holds it in half the room."""

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        self.weight = nn.Buffer(embedding.weight.half())

    def forward(self, pieces: Tensor) -> Tensor:
        return nn.functional.embedding(pieces, self.weight).float()


class _SharedEmbedding(nn.Module):
    """A multilingual table is most of the encoder. It is kept in bytes, in a file of its own.

    The graph takes it as an input, so that a machine's workers can all map the one copy.
    """

    def __init__(self, embedding: nn.Embedding, path: Path) -> None:
        super().__init__()
        self.scales = nn.Buffer(embedding.weight.norm(torch.inf, dim=1, keepdim=True) / 127 + 1e-12)
        with path.open("wb") as file:
            shape = tuple(embedding.weight.shape)
            write_array_header_1_0(file, {"descr": "|i1", "fortran_order": False, "shape": shape})
            parts = (tensor.split(_ROWS_AT_A_TIME) for tensor in (embedding.weight, self.scales))
            for rows, scales in zip(*parts, strict=True):
                file.write((rows / scales).round().to(torch.int8).numpy())
        self.table = torch.from_numpy(np.load(path, mmap_mode="c"))

    def forward(self, pieces: Tensor) -> Tensor:
        look_up = nn.functional.embedding
        return look_up(pieces, self.table).float() * look_up(pieces, self.scales)


class _GivenItsTable(nn.Module):
    def __init__(self, model: nn.Module, embedding: _SharedEmbedding) -> None:
        super().__init__()
        self.model, self.embedding = model, embedding

    def forward(self, *inputs: Tensor) -> Tensor:
        *batch, self.embedding.table = inputs
        logits: Tensor = self.model(*batch)
        return logits


def _is_bert(settings: Any) -> bool:
    is_known = settings.model_type in ("bert", "roberta", "xlm-roberta")
    return is_known and settings.hidden_act == "gelu" and not settings.is_decoder


class _Int8BertLayer(nn.Module):
    def __init__(self, layer: Any, sizes: Mapping[nn.Module, Tensor], largest_weight: int) -> None:
        super().__init__()
        attention, merge, widen = layer.attention.self, layer.attention.output, layer.intermediate
        self.head_width = attention.attention_head_size
        self.heads = attention.num_attention_heads
        joined = joined_projections(attention)
        self.project = SmoothedLinear(joined, sizes[attention.query], largest_weight)
        self.merge = SmoothedLinear(merge.dense, sizes[merge.dense], largest_weight)
        self.widen = SmoothedLinear(widen.dense, sizes[widen.dense], largest_weight)
        self.narrow = AfterGeluLinear(layer.output.dense, largest_weight)
        self.first_norm, self.second_norm = merge.LayerNorm, layer.output.LayerNorm

    def _attend(self, states: Tensor) -> Tensor:
        """Head by head, so that the scores stay in the CPU's cache and nothing is transposed."""
        parts = self.project(states).split([self.head_width] * 3 * self.heads, dim=1)
        heads = (parts[head :: self.heads] for head in range(self.heads))
        return torch.cat([(q @ k.T).softmax(dim=1) @ v for q, k, v in heads], dim=1)

    def forward(self, window: Tensor, *_: Any, **__: Any) -> Tensor:
        states = window[0]
        states = self.first_norm(states + self.merge(self._attend(states)))
        outputs: Tensor = self.second_norm(
            states + self.narrow(nn.functional.gelu(self.widen(states)))
        )
        return outputs.unsqueeze(0)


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
    if sizes and _is_bert(encoder.config):
        layers = (_Int8BertLayer(layer, sizes, largest_weight) for layer in encoder.encoder.layer)
        encoder.encoder.layer = nn.ModuleList(layers)
    for name, module in list(encoder.named_modules()):
        if module in sizes and module.in_features > module.out_features:
            encoder.set_submodule(name, RowScaledLinear(module, largest_weight))
        elif module in sizes:
            encoder.set_submodule(name, SmoothedLinear(module, sizes[module], largest_weight))


@torch.no_grad()
def move_out_large_embeddings(model: JointModel, table_file: Path) -> None:
    embedding = model.encoder.get_input_embeddings()
    if embedding.num_embeddings > _MOST_PIECES_IN_THE_GRAPH:
        model.encoder.set_input_embeddings(_SharedEmbedding(embedding, table_file))
        for tensor in model.parameters():  # or they would keep the encoder's whole file mapped
            tensor.data = tensor.data.clone()


@torch.no_grad()
def export_int8(
    model: JointModel,
    tokenizer: Tokenizer,
    graph: Path,
    full_range: bool,
    settling: Settling | None = None,
) -> None:
    """Uses up `model`, whose layers are replaced."""
    words = _SAMPLE.split()
    windows = WindowMaker(tokenizer).windows([Sentence(words, [0] * len(words))], 256)[:1]
    sample: tuple[Any, ...] = tuple(collate(windows, torch.device("cpu")))[:-1]
    model.encoder.set_attn_implementation("eager")
    largest_weight = 127 if full_range else 63
    traced: nn.Module = model
    if settling:
        traced = SettlingModel(model, settling, largest_weight)
    else:
        _quantise(model.encoder, _channel_sizes(model, sample), largest_weight)
    for name, module in list(model.named_modules()):
        if isinstance(module, GCNConv):
            model.set_submodule(name, _DenseConvolution(module))
    named = zip(Window._fields, sample, strict=True)
    last_axes = {name: {tensor.dim() - 1: f"{name}_size"} for name, tensor in named}
    if settling and model.graph is None:  # a convolution's sums would depend on the batch
        last_axes["pieces"][0] = "windows"
    names = list(Window._fields)
    if isinstance(embedding := model.encoder.get_input_embeddings(), _SharedEmbedding):
        traced, sample = _GivenItsTable(traced, embedding), (*sample, embedding.table)
        names.append(TABLE_INPUT)
    else:
        model.encoder.set_input_embeddings(_HalfEmbedding(embedding))
    with warnings.catch_warnings(action="ignore"):  # tracing warns of each Python condition
        torch.onnx.export(
            traced.eval(),
            sample,
            graph,
            input_names=names,
            output_names=["logits"],
            dynamic_axes={**last_axes, "logits": {0: "words"}},
            opset_version=17,
            custom_opsets={"com.microsoft": 1},
            dynamo=False,
        )
