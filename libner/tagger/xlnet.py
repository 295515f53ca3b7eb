"""XLNet's attention as linear layers, which low-rank deltas and int8 can reach.

transformers keeps its five projections as bare tensors.
"""

from typing import Any

from torch import Tensor, nn


def _linear(weight: Tensor) -> nn.Linear:
    layer = nn.Linear(weight.size(1), weight.size(0), bias=False, device="meta")
    layer.weight = nn.Parameter(weight.detach().contiguous())
    return layer


class _LinearAttention(nn.Module):
    """The content stream alone, with no memory: the rest serves only pretraining."""

    def __init__(self, attention: Any) -> None:
        super().__init__()
        self.query, self.key, self.value, self.position = (
            _linear(getattr(attention, name).flatten(1).T) for name in "qkvr"
        )
        self.merge = _linear(attention.o.flatten(1))
        del attention.q, attention.k, attention.v, attention.r, attention.o
        self.rest = attention

    def _heads(self, states: Tensor) -> Tensor:
        return states.view(states.size(0), states.size(1), self.rest.n_head, self.rest.d_head)

    def forward(self, *given: Any, **_: Any) -> tuple[Tensor, None]:
        states, _query_stream, mask, _query_mask, offsets, _segments = given
        parts = [layer(states) for layer in (self.query, self.key, self.value)]
        parts.append(self.position(offsets.to(states.dtype)))
        mixed = self.rest.rel_attn_core(*map(self._heads, parts), attn_mask=mask)
        merged = self.merge(mixed.reshape(states.shape))
        return self.rest.layer_norm(states + self.rest.dropout(merged)), None


def make_attention_linear(encoder: Any) -> None:
    """Other encoders have it so already."""
    if encoder.config.model_type == "xlnet":
        for layer in encoder.layer:
            layer.rel_attn = _LinearAttention(layer.rel_attn).train(layer.training)
