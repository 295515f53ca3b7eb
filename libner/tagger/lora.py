"""Low-rank deltas (Hu et al., 2021) on an encoder's linear layers."""

import re

import torch
from torch import Tensor, nn

_SCALE = 2.0
_LAYER_NUMBER = re.compile(r"\.(\d+)\.")


class LowRankLinear(nn.Module):
    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Linear(base.in_features, rank, bias=False)
        self.up = nn.Linear(rank, base.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        flat = inputs.flatten(0, -2)
        # One fused pass: a separate delta and sum would each cost a trip through memory.
        outputs = torch.addmm(self.base(flat), self.down(flat), self.up.weight.T, alpha=_SCALE)
        return outputs.view(*inputs.shape[:-1], -1)


def add_deltas(encoder: nn.Module, rank: int, frozen_layers: int) -> None:
    encoder.requires_grad_(False)
    for name, module in list(encoder.named_modules()):
        layer = _LAYER_NUMBER.search(name)
        if isinstance(module, nn.Linear) and layer and int(layer[1]) >= frozen_layers:
            encoder.set_submodule(name, LowRankLinear(module, rank))


@torch.no_grad()
def merge_deltas(encoder: nn.Module) -> None:
    for name, module in list(encoder.named_modules()):
        if isinstance(module, LowRankLinear):
            module.base.weight += _SCALE * module.up.weight @ module.down.weight
            encoder.set_submodule(name, module.base)
