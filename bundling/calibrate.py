"""Step 4: scale a model's output layer, so that a mention's score is its chance of being right."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.torch import load_file

from bundling.material import Text, read_material, spans_in
from bundling.teach import logits_of
from libner.tagger.config import WEIGHTS_FILE
from libner.tagger.decoding import Floats
from libner.tagger.folder import write_tensors
from libner.tagger.loading import open_tagger


def best_temperature(texts: Sequence[Text], logits: Sequence[Floats]) -> float:
    def surprise(temperature: float) -> float:
        chances = []
        for text, rows in zip(texts, logits, strict=True):
            gold = {span[:3] for span in text.spans}
            found = (s for s in spans_in(text, rows / temperature) if s.type in text.types)
            chances += [span.score if span[:3] in gold else 1 - span.score for span in found]
        return float(-np.log(np.clip(chances, 1e-4, 1)).mean())

    return min((tenths / 10 for tenths in range(8, 31)), key=surprise)


def main() -> None:
    parser = argparse.ArgumentParser("python -m bundling.calibrate", description=__doc__)
    parser.add_argument("material", type=Path)
    parser.add_argument("model", type=Path, help="a folder, which is changed")
    asked = parser.parse_args()
    dev = [text for text in read_material(asked.material)[0] if not text.weight]
    tagger = open_tagger(str(asked.model), "auto", print)
    if tagger.passage_graph:
        raise SystemExit("A passage graph reads the output layer; bundling.graph calibrates both.")
    temperature = best_temperature(dev, [logits_of(tagger, tagger.gate, text) for text in dev])
    tensors = load_file(asked.model / WEIGHTS_FILE)
    scaled = {name: tensors[name] / temperature for name in ("output.weight", "output.bias")}
    write_tensors(tensors | scaled, asked.model / WEIGHTS_FILE)
    print(f"The output layer is divided by {temperature}.")


if __name__ == "__main__":
    main()
