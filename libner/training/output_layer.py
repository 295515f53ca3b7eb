"""Fit only the output layer, over features that the rest of the network gives once."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import torch
from torch import Tensor, nn

from libner.tagger.joint import JointModel, collate
from libner.tagger.windows import Window
from libner.training.loop import partial_label_loss
from libner.training.settings import Schedule

_FEWEST_STEPS = 300  # or a few documents would be undertrained, and lose for that alone


class Encoded(NamedTuple):
    """One document's words."""

    features: Tensor  # in half precision: 1.8 kB a word
    allowed: Tensor


@torch.no_grad()
def features_of(model: JointModel, windows: Sequence[Window]) -> Tensor:
    device = model.eval().output.weight.device
    return torch.cat([model.features(collate([w], device)).half().cpu() for w in windows])


def fit_output(
    start: nn.Linear, documents: Sequence[Encoded], schedule: Schedule, seed: int
) -> nn.Linear:
    features, allowed = map(torch.cat, zip(*documents, strict=True))
    layer = nn.Linear(start.in_features, start.out_features)
    layer.load_state_dict(start.state_dict())
    optimizer = torch.optim.Adam(layer.parameters(), fused=True)
    steps = max(_FEWEST_STEPS, schedule.epochs * ceil(len(features) / schedule.batch_subwords))
    generator = torch.Generator().manual_seed(seed)
    waiting: list[Tensor] = []
    for step in range(steps):
        if not waiting:
            order = torch.randperm(len(features), generator=generator)
            waiting = list(order.split(schedule.batch_subwords))
        words = waiting.pop()
        optimizer.param_groups[0]["lr"] = schedule.learning_rate * (1 - step / steps)
        optimizer.zero_grad()
        loss = partial_label_loss(layer(features[words].float()), allowed[words])
        (loss / schedule.batch_subwords).backward()
        optimizer.step()
    return layer


def side_by_side(layers: Sequence[nn.Linear]) -> nn.Linear:
    whole = nn.Linear(layers[0].in_features, sum(layer.out_features for layer in layers))
    whole.weight.data = torch.cat([layer.weight.data for layer in layers])
    whole.bias.data = torch.cat([layer.bias.data for layer in layers])
    return whole
