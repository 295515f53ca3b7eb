"""BERT's and RoBERTa's layer for one unpadded window, in the form that ONNX Runtime runs fastest.

Its fused operators (MultiHeadAttention, BiasGelu, SkipLayerNormalization) are slower on a CPU.
"""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from libner.tagger.int8_layers import AfterGeluLinear, SmoothedLinear


def is_bert(settings: Any) -> bool:
    is_known = settings.model_type in ("bert", "roberta", "xlm-roberta")
    return is_known and settings.hidden_act == "gelu" and not settings.is_decoder


def _joined_projections(attention: Any) -> nn.Linear:
    """Queries, already scaled, then keys and values."""
    parts = [(attention.query, attention.scaling), (attention.key, 1), (attention.value, 1)]
    joined = nn.Linear(attention.query.in_features, 3 * attention.query.out_features)
    joined.weight.copy_(torch.cat([linear.weight * factor for linear, factor in parts]))
    joined.bias.copy_(torch.cat([linear.bias * factor for linear, factor in parts]))
    return joined


class Int8BertLayer(nn.Module):
    def __init__(self, layer: Any, sizes: Mapping[nn.Module, Tensor], largest_weight: int) -> None:
        super().__init__()
        attention, merge, widen = layer.attention.self, layer.attention.output, layer.intermediate
        self.head_width = attention.attention_head_size
        self.heads = attention.num_attention_heads
        joined = _joined_projections(attention)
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
