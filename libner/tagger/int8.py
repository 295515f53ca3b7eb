"""Write the joint model as one ONNX graph whose encoder multiplies in int8."""

import warnings
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from libner.tagger.joint import JointModel, collate
from libner.tagger.windows import Sentence, Window, WindowMaker

_SAMPLE = (
    "In March 1855 Mary Seacole , who was born at Kingston in Jamaica , opened the British Hotel "
    "near Balaclava ; The Times praised her , and officers raised a fund when the war was over ."
)


class _Int8Product(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, inputs: Tensor, weights: Tensor, scales: Tensor) -> Tensor:
        return inputs @ (weights * scales)

    @staticmethod
    def symbolic(graph: Any, inputs: Any, weights: Any, scales: Any) -> Any:
        product = graph.op("com.microsoft::DynamicQuantizeMatMul", inputs, weights, scales)
        rows = [None] * (inputs.type().dim() - 1)
        return product.setType(inputs.type().with_sizes([*rows, weights.type().sizes()[1]]))


class _Int8Linear(nn.Module):
    """Inputs share one int8 scale, so their outliers must be tamed first, each kind its own way.

    The residual stream has a few channels that are always large: half of each channel's size
    moves into the weights (SmoothQuant, Xiao et al., 2023). Inside the feed-forward block a few
    subwords are large instead: each row is scaled by itself.
    """

    def __init__(self, linear: nn.Linear, channel_sizes: Tensor, largest_weight: int) -> None:
        super().__init__()
        self.by_row = linear.in_features > linear.out_features
        moved = torch.ones(1) if self.by_row else channel_sizes.clamp(min=1e-3).sqrt()
        weights = linear.weight.T * moved[:, None]
        scales = weights.abs().amax(dim=0).clamp(min=1e-12) / largest_weight
        self.weights = nn.Buffer((weights / scales).round().to(torch.int8).contiguous())
        self.scales = nn.Buffer(scales)
        self.evening = nn.Buffer(1 / moved)
        self.bias = linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor
        if self.by_row:
            sizes = inputs.amax(dim=-1, keepdim=True).clamp(min=1.0)
            outputs = _Int8Product.apply(inputs / sizes, self.weights, self.scales) * sizes
        else:
            outputs = _Int8Product.apply(inputs * self.evening, self.weights, self.scales)
        return outputs if self.bias is None else outputs + self.bias


class _HalfEmbedding(nn.Module):
    """The vocabulary's table is a third of the encoder; each worker holds it in half the room."""

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        self.weight = nn.Buffer(embedding.weight.half())

    def forward(self, pieces: Tensor) -> Tensor:
        return nn.functional.embedding(pieces, self.weight).float()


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


@torch.no_grad()
def export_int8(model: JointModel, tokenizer: Tokenizer, graph: Path, full_range: bool) -> None:
    """Uses up `model`, whose layers are replaced."""
    words = _SAMPLE.split()
    windows = WindowMaker(tokenizer).windows([Sentence(words, [0] * len(words))], 256)[:1]
    sample: tuple[Any, ...] = tuple(collate(windows, torch.device("cpu")))[:-1]
    encoder = model.encoder
    encoder.set_attn_implementation("eager")
    sizes, largest_weight = _channel_sizes(model, sample), 127 if full_range else 63
    for name, module in list(encoder.named_modules()):
        if module in sizes:
            encoder.set_submodule(name, _Int8Linear(module, sizes[module], largest_weight))
    encoder.set_input_embeddings(_HalfEmbedding(encoder.get_input_embeddings()))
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
