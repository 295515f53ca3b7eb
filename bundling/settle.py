"""Let a model's int8 form settle, after its first layers, the words that are surely no name.

A probe learns the model's own last word on each subword, and a ridge regression forecasts the
states that later layers would have read of the settled ones. Run it again if the encoder changes.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from bundling.settle_states import Observed, observe
from bundling.settle_text import pastiche_sentences, read_sentences, sample_windows
from libner.tagger.config import FORMAT_VERSION, read_config, write_config
from libner.tagger.folder import load_model
from libner.tagger.joint import JointModel
from libner.tagger.settling import SETTLING_FILE, Exit, Forecast, Settling, Sizes, digest_of
from libner.tagger.tagger import WordParser
from libner.tagger.windows import SHAPES

_PIECES = 100_000
_TURNS_OF_PASTICHE = 2  # against one of each file
_RANK = 64
_DECAY, _RIDGE = 3e-3, 0.03
_CAUTION = 3  # a word with one chance in this many of being a name is learned as one
_DOUBT, _DOUBT_OF_A_CAPITAL, _LIKELY = 0.1, 0.01, 0.5  # by the probe
_CAPITALISED = slice(6, 14)  # of the shapes
_HEADROOM = 1.1
_HEED = (0.015, 0.03)  # at the first exit, and at later ones


def fit_probe(states: Tensor, chances: Tensor) -> tuple[Tensor, float]:
    rows, chances = states[~chances.isnan()].float(), chances[~chances.isnan()]
    centre, spread = rows.mean(dim=0), rows.std(dim=0)
    regression = LogisticRegression(C=1 / (_DECAY * len(rows)), tol=1e-3)
    regression.fit(((rows - centre) / spread).numpy(), (chances > 1 / _CAUTION).numpy())
    probe = torch.from_numpy(regression.coef_[0]).float() / spread
    return probe, float(regression.intercept_[0] - probe @ centre)


def _exit(probe: Tensor, bias: float, heed: float) -> Exit:
    doubts = torch.full((SHAPES,), _DOUBT)
    doubts[_CAPITALISED] = _DOUBT_OF_A_CAPITAL
    return Exit(probe, doubts.logit() - bias, torch.tensor(heed))


def _what_attention_reads(layer: Any) -> Tensor:
    """A forecast's error matters only as far as it reaches the keys and values."""
    attention = layer.attention.self
    weights = torch.cat([w / w.norm() for w in (attention.key.weight, attention.value.weight)])
    return weights.T @ weights


def _forecasts(
    last: Tensor, later: Iterator[tuple[Tensor, Tensor]], rank: int
) -> Iterator[Forecast]:
    """Each is the diagonal and low-rank map that comes nearest to the ridge regression's."""
    centre = last.mean(dim=0)
    last = last - centre
    spread = last.T @ last / len(last)
    spread += _RIDGE * spread.diag().median() * torch.eye(len(spread))
    root = torch.linalg.cholesky(spread).T
    for states, metric in later:
        shared = last.T @ states / len(last)
        whole, scale = torch.linalg.solve(spread, shared), shared.diag() / spread.diag()
        for _ in range(2):
            rest = root @ (whole - torch.diag(scale))
            axes = torch.linalg.eigh(rest @ metric @ rest.T).eigenvectors[:, -rank:]
            down, up = torch.linalg.solve_triangular(root, axes, upper=True), axes.T @ rest
            missing = spread @ (whole - down @ up) @ metric
            scale = torch.linalg.solve(spread * metric, missing.diag())
        shift = states.mean(dim=0) - centre @ (torch.diag(scale) + down @ up)
        yield Forecast(scale, down, up, shift)


@torch.no_grad()
def fit_settling(
    model: JointModel, seen: Observed, exits: Sequence[int], heed: Sequence[float] = _HEED
) -> Settling:
    sizes = {at: Sizes(*(_HEADROOM * size for size in own)) for at, own in seen.sizes.items()}
    settling, layers = Settling(sizes, {}, {}), model.encoder.encoder.layer
    first_heed, later_heed = heed
    for left in exits:
        probe, bias = fit_probe(seen.states[left], seen.chances)
        settling.exits[left] = _exit(probe, bias, first_heed if left == exits[0] else later_heed)
        states = seen.states[left].float()
        may_settle = seen.chances.isnan() | ((states @ probe + bias).sigmoid() < _LIKELY)
        above = range(left + 1, len(layers))
        later = (
            (seen.states[n][may_settle].float(), _what_attention_reads(layers[n])) for n in above
        )
        forecasts = _forecasts(states[may_settle], later, _RANK)
        settling.forecasts.update(zip(((left, n) for n in above), forecasts, strict=True))
    return settling


def write_settling(settling: Settling, folder: Path) -> None:
    content = save({name: tensor.contiguous() for name, tensor in settling.tensors().items()})
    (folder / SETTLING_FILE).write_bytes(content)
    changes: dict[str, Any] = {"settling": digest_of(content), "format_version": FORMAT_VERSION}
    write_config(replace(read_config(folder), **changes), folder)


def main() -> None:
    parser = argparse.ArgumentParser("python -m bundling.settle", description=__doc__)
    parser.add_argument("model", type=Path, help="a folder, which is changed")
    parser.add_argument("texts", type=Path, nargs="+", help=".conll files, or what libner reads")
    parser.add_argument("--after", type=int, nargs="+", required=True, help="numbers of layers")
    parser.add_argument("--heed", type=float, nargs=2, default=_HEED, help="lower: fewer settle")
    asked = parser.parse_args()
    model, tokenizer = load_model(asked.model)
    cutter = WordParser(read_config(asked.model), tokenizer)
    files = [*map(read_sentences, asked.texts), *[pastiche_sentences()] * _TURNS_OF_PASTICHE]
    seen = observe(model, sample_windows(cutter, files, _PIECES))
    write_settling(fit_settling(model, seen, sorted(asked.after), asked.heed), asked.model)


if __name__ == "__main__":
    main()
