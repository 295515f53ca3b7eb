"""What the whole encoder does with a sample of windows."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import torch
from torch import Tensor

from libner.tagger.joint import JointModel, collate
from libner.tagger.settling import Sizes
from libner.tagger.windows import Window


class Observed(NamedTuple):
    windows: list[Window]
    states: list[Tensor]  # for each layer, what it read of every piece, in half precision
    chances: Tensor  # for each piece, that its word is in a name; NaN for one of no word
    sizes: dict[int, Sizes]


def by_piece(window: Window, of_words: Tensor, elsewhere: float) -> Tensor:
    values = torch.full((len(window.pieces),), elsewhere, dtype=of_words.dtype)
    values[window.piece_positions] = of_words[window.piece_words]
    return values


def _length(window: Window) -> int:
    return len(window.pieces)


@torch.no_grad()
def observe(model: JointModel, windows: Sequence[Window]) -> Observed:
    layers, windows = model.encoder.encoder.layer, sorted(windows, key=_length)
    states: list[list[Tensor]] = [[] for _ in layers]
    sizes = torch.zeros(len(layers), len(Sizes._fields), model.contextual_width)

    def note(layer: int, product: int, _: Any, inputs: tuple[Tensor, ...]) -> None:
        rows = inputs[0].flatten(0, 1)
        sizes[layer, product] = sizes[layer, product].maximum(rows.abs().amax(dim=0))
        if not product:
            states[layer].append(rows.half())

    hooks = [
        linear.register_forward_pre_hook(partial(note, number, product))
        for number, layer in enumerate(layers)
        for product, linear in enumerate(
            (layer.attention.self.query, layer.attention.output.dense, layer.intermediate.dense)
        )
    ]
    chances = []
    for alike in (list(group) for _, group in groupby(windows, _length)):
        logits = model(*collate(alike, torch.device("cpu")))
        each = (1 - logits.softmax(dim=1)[:, 0]).split([len(window.shapes) for window in alike])
        chances += [by_piece(*pair, torch.nan) for pair in zip(alike, each, strict=True)]
    for hook in hooks:
        hook.remove()
    by_layer = {number: Sizes(*rows) for number, rows in enumerate(sizes)}
    return Observed(windows, list(map(torch.cat, states)), torch.cat(chances), by_layer)
