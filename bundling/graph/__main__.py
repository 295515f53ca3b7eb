"""Give a trained model a new passage graph, in place of the graph that it has."""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save

from bundling.graph.fitting import Design, Output, corrected, fitted, refitted
from bundling.graph.workshop import Workshop
from libner.tagger.config import FORMAT_VERSION, WEIGHTS_FILE, read_config, write_config
from libner.tagger.folder import write_tensors

_CALIBRATING = ("conll2003", "litbank", "gum")
_TEMPERATURES = (0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.3, 1.4)


def fit(shop: Workshop) -> tuple[Output, dict[str, torch.Tensor]]:
    output = refitted(shop.start, shop.encoder_width, shop.lessons, seed=0)
    weights = fitted(shop.lesson_graphs(shop.lessons, output, seed=0), Design(), seed=0)
    logits = {n: corrected(shop.dev_graphs(n, output), weights, Design()) for n in _CALIBRATING}

    def surprise(temperature: float) -> float:
        scaled = {name: [rows / temperature for rows in own] for name, own in logits.items()}
        each = [shop.dev[name].surprises(shop.decoder, own) for name, own in scaled.items()]
        return float(np.concatenate(each).mean())

    return output, weights | {"temperature": torch.tensor([min(_TEMPERATURES, key=surprise)])}


def write_into(folder: Path, output: Output, weights: dict[str, torch.Tensor]) -> None:
    tensors = {k: t for k, t in load_file(folder / WEIGHTS_FILE).items() if k[:6] != "graph."}
    tensors |= {f"output.{k}": torch.from_numpy(t).half() for k, t in output._asdict().items()}
    write_tensors(tensors, folder / WEIGHTS_FILE)
    graph = save({name: tensor.half() for name, tensor in weights.items()})
    config = replace(read_config(folder), branches="joint", arcs="passage", passage_graph=graph)
    write_config(replace(config, format_version=FORMAT_VERSION), folder)


def main() -> None:
    parser = argparse.ArgumentParser("python -m bundling.graph", description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("model", type=Path, help="a folder, with the types of `base`")
    parser.add_argument("work", type=Path, help="a folder for the encoder's states")
    parser.add_argument("out", type=Path)
    asked = parser.parse_args()
    output, weights = fit(Workshop(asked.corpora, asked.model, asked.work))
    write_into(shutil.copytree(asked.model, asked.out), output, weights)
    print(f"The logits are divided by {weights['temperature'].item():.1f}.")


if __name__ == "__main__":
    main()
