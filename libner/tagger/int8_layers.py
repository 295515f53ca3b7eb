"""Linear layers that multiply in int8 once they are exported.

They exist to be traced: in PyTorch they give the right shapes, but do not round their inputs.
"""

from typing import Any

import torch
from torch import Tensor, nn

_GELU_FLOOR = 0.17  # no GELU is below minus this
_GELU_ZERO = 16  # of the 255 steps, those left for values below zero


def _typed(product: Any, inputs: Any, weights: Any) -> Any:
    rows = [None] * (inputs.type().dim() - 1)
    return product.setType(inputs.type().with_sizes([*rows, weights.type().sizes()[1]]))


class _Product(torch.autograd.Function):
    """All the inputs share one scale, which is found at run time."""

    @staticmethod
    def forward(_: Any, inputs: Tensor, weights: Tensor, scales: Tensor, bias: Tensor) -> Tensor:
        return inputs @ (weights * scales) + bias

    @staticmethod
    def symbolic(graph: Any, inputs: Any, weights: Any, scales: Any, bias: Any) -> Any:
        zero = graph.op("Constant", value_t=torch.tensor(0, dtype=torch.int8))
        operands = inputs, weights, scales, zero, bias
        return _typed(graph.op("com.microsoft::DynamicQuantizeMatMul", *operands), inputs, weights)


class _RowProduct(torch.autograd.Function):
    """Each row is counted in its own step, and so is its result."""

    @staticmethod
    def forward(_: Any, inputs: Tensor, steps: Tensor, weights: Tensor, scales: Tensor) -> Tensor:
        return (inputs / steps[:, None]) @ (weights * scales)

    @staticmethod
    def symbolic(graph: Any, inputs: Any, steps: Any, weights: Any, scales: Any) -> Any:
        zero = graph.op("Constant", value_t=torch.tensor(_GELU_ZERO, dtype=torch.uint8))
        zeros = graph.op("Expand", zero, graph.op("Shape", steps))
        counts = graph.op("QuantizeLinear", inputs, steps, zeros, axis_i=-2)
        one = graph.op("Constant", value_t=torch.tensor(1.0))
        operands = counts, weights, one, scales, zero
        return _typed(graph.op("com.microsoft::MatMulIntegerToFloat", *operands), inputs, weights)


class Int8Weights(nn.Module):
    def __init__(self, weights: Tensor, bias: Tensor | None, largest_weight: int) -> None:
        super().__init__()
        scales = weights.abs().amax(dim=0).clamp(min=1e-12) / largest_weight
        self.weights = nn.Buffer((weights / scales).round().to(torch.int8).contiguous())
        self.scales = nn.Buffer(scales)
        self.bias = nn.Buffer(torch.zeros_like(scales) if bias is None else bias.detach())


class SmoothedLinear(Int8Weights):
    """For the residual stream, which has a few channels that are always large.

    Half of each channel's size moves into the weights (SmoothQuant, Xiao et al., 2023).
    """

    def __init__(self, linear: nn.Linear, channel_sizes: Tensor, largest_weight: int) -> None:
        moved = channel_sizes.clamp(min=1e-3).sqrt()
        super().__init__(linear.weight.T * moved[:, None], linear.bias, largest_weight)
        self.evening = nn.Buffer(1 / moved)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = _Product.apply(
            inputs * self.evening, self.weights, self.scales, self.bias
        )
        return outputs


class RowScaledLinear(Int8Weights):
    """For the inside of a feed-forward block, where a few subwords are large instead."""

    def __init__(self, linear: nn.Linear, largest_weight: int) -> None:
        super().__init__(linear.weight.T, linear.bias, largest_weight)
        self.no_bias = nn.Buffer(torch.zeros_like(self.scales))

    def forward(self, inputs: Tensor) -> Tensor:
        sizes = inputs.amax(dim=-1, keepdim=True).clamp(min=1.0)
        outputs: Tensor = _Product.apply(inputs / sizes, self.weights, self.scales, self.no_bias)
        return outputs * sizes + self.bias


class AfterGeluLinear(Int8Weights):
    """The same for one window's GELUs: their floor is known, which spares two passes over them."""

    def __init__(self, linear: nn.Linear, largest_weight: int) -> None:
        super().__init__(linear.weight.T, linear.bias, largest_weight)

    def forward(self, inputs: Tensor) -> Tensor:
        steps = inputs.amax(dim=-1).flatten() / (255 - _GELU_ZERO)
        steps = steps.clamp(min=_GELU_FLOOR / _GELU_ZERO)
        outputs: Tensor = _RowProduct.apply(inputs, steps, self.weights, self.scales)
        return outputs * steps[:, None] + self.bias


def joined_projections(attention: Any) -> nn.Linear:
    """Queries, already scaled, then keys and values."""
    parts = [(attention.query, attention.scaling), (attention.key, 1), (attention.value, 1)]
    joined = nn.Linear(attention.query.in_features, 3 * attention.query.out_features)
    joined.weight.copy_(torch.cat([linear.weight * factor for linear, factor in parts]))
    joined.bias.copy_(torch.cat([linear.bias * factor for linear, factor in parts]))
    return joined
