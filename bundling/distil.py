"""Step 3: train a small joint model on the teacher's labels, and calibrate its scores."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from bundling.common_words import common_words
from bundling.fitting import fit, logits_of, print_scores, spans_in
from bundling.lessons import Lesson, Lessons
from bundling.material import TYPES, Text, read_material
from bundling.teach import SOFTENING, read_labels
from libner.tagger.config import ModelConfig
from libner.tagger.decoding import Floats
from libner.tagger.folder import build_model, load_tokenizer, save_model
from libner.tagger.gate import Gate
from libner.tagger.windows import WindowMaker

_ONLY_SCORED = ("hipe2020", "topres19th")  # their licences keep them out of bundled weights


def _loss(logits: Tensor, shares: Tensor) -> Tensor:
    softened = (logits / SOFTENING).log_softmax(dim=1)
    return SOFTENING**2 * torch.nn.functional.kl_div(softened, shares, reduction="sum")


def _temperature(texts: Sequence[Text], logits: Sequence[Floats]) -> float:
    """The one at which a mention's score best foretells whether it is exactly right."""

    def surprise(temperature: float) -> float:
        chances = []
        for text, rows in zip(texts, logits, strict=True):
            if not text.source.startswith(_ONLY_SCORED):
                gold = {span[:3] for span in text.spans}
                found = (s for s in spans_in(text, rows / temperature) if s.type in text.types)
                chances += [span.score if span[:3] in gold else 1 - span.score for span in found]
        return float(-np.log(np.clip(chances, 1e-4, 1)).mean())

    return min((tenths / 10 for tenths in range(8, 31)), key=surprise)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bundling.distil", description=__doc__)
    parser.add_argument("material", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("encoder", help="its name on the hub")
    parser.add_argument("files", type=Path, help="its download, which is named after the commit")
    parser.add_argument("out", type=Path)
    parser.add_argument("--layers", type=int)
    parser.add_argument("--lora-rank", type=int, default=64)
    parser.add_argument("--learning-rate", type=float, default=6e-4)
    parser.add_argument("--seconds", type=float, default=420)
    parser.add_argument("--feeders", type=int, default=4, help="processes that make batches")
    return parser.parse_args()


def main() -> None:
    asked = _arguments()
    texts, names = read_material(asked.material)
    train, dev = [text for text in texts if text.weight], [t for t in texts if not t.weight]
    labelled = [
        Lesson(text, spans_in(text, np.log(shares + 1e-4)), shares)
        for text, shares in zip(train, read_labels(train, asked.labels), strict=True)
    ]
    config = ModelConfig(
        asked.encoder,
        asked.files.name,
        TYPES,
        asked.layers,
        lora_rank=asked.lora_rank,
        shapes_in_encoder=True,
        common_words=common_words(labelled),
    )
    torch.manual_seed(0)
    model, gate = build_model(config, asked.files), Gate(config.common_words)
    maker = WindowMaker(load_tokenizer(asked.files), config)
    lessons = Lessons(labelled, names, maker, gate, batch_pieces=8192)
    fit(model, lessons, _loss, asked.learning_rate, asked.seconds, asked.feeders)
    logits = logits_of(model, maker, gate, dev)
    print_scores(dev, logits)
    print(f"temperature {(temperature := _temperature(dev, logits))}")
    model.output.weight.data /= temperature
    model.output.bias.data /= temperature
    asked.out.mkdir(parents=True, exist_ok=True)
    save_model(model, config, asked.out)


if __name__ == "__main__":
    main()
