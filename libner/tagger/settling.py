"""A model folder's `settling.safetensors`: which words may leave the encoder early, and when.

`python -m bundling.settle` fits it, and only the int8 back ends use it.
"""

import hashlib
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load
from torch import Tensor

from libner.errors import LibnerError

SETTLING_FILE = "settling.safetensors"


class Forecast(NamedTuple):
    """From a settled subword's last state to the one that a later layer would have read."""

    scale: Tensor
    down: Tensor
    up: Tensor
    shift: Tensor

    @property
    def matrix(self) -> Tensor:
        return torch.diag(self.scale) + self.down @ self.up


class Exit(NamedTuple):
    """A word goes on if `probe` scores one of its subwords above a limit."""

    probe: Tensor
    limits: Tensor  # for each shape of word
    heed: Tensor  # so does a subword that gets more than this share of such a word's attention


class Sizes(NamedTuple):
    """How large each channel gets, where a layer's products read it."""

    project: Tensor
    merge: Tensor
    widen: Tensor


class Settling(NamedTuple):
    sizes: dict[int, Sizes]  # by layer
    exits: dict[int, Exit]  # by the first layer that is spared
    forecasts: dict[tuple[int, int], Forecast]  # by exit and later layer

    def tensors(self) -> dict[str, Tensor]:
        parts: dict[str, Sizes | Exit | Forecast] = {
            **{f"sizes.{layer}": part for layer, part in self.sizes.items()},
            **{f"exit.{layer}": part for layer, part in self.exits.items()},
            **{f"forecast.{left}.{layer}": part for (left, layer), part in self.forecasts.items()},
        }
        return {
            f"{prefix}.{name}": tensor.half()
            for prefix, part in parts.items()
            for name, tensor in part._asdict().items()
        }


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def read_settling(folder: Path, digest: str) -> Settling:
    """The config holds the digest, so that the model's fingerprint covers this file too."""
    path = folder / SETTLING_FILE
    content = path.read_bytes() if path.is_file() else b""
    if digest_of(content) != digest:
        raise LibnerError(
            f"{path} is missing, damaged or belongs to another model: "
            "restore it, or empty `settling` in the model's config.json."
        )
    groups: dict[tuple[str, ...], dict[str, Tensor]] = {}
    for key, tensor in sorted(load(content).items()):
        *group, name = key.split(".")
        groups.setdefault(tuple(group), {})[name] = tensor.float()
    settling = Settling({}, {}, {})
    for (kind, *layers), part in groups.items():
        if kind == "sizes":
            settling.sizes[int(layers[0])] = Sizes(**part)
        elif kind == "exit":
            settling.exits[int(layers[0])] = Exit(**part)
        else:
            settling.forecasts[int(layers[0]), int(layers[1])] = Forecast(**part)
    return settling
