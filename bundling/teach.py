"""Step 2: fine-tune a large encoder on the labelled texts, and let it label all of them."""

import argparse
from pathlib import Path

import numpy as np
import torch

from bundling.fitting import by_text, fit, logits_of, print_scores
from bundling.lessons import Lesson, Lessons
from bundling.material import TYPES, Text, read_material
from libner.tagger.config import ModelConfig
from libner.tagger.decoding import Floats
from libner.tagger.folder import build_model, load_tokenizer
from libner.tagger.gate import Gate
from libner.tagger.windows import WindowMaker
from libner.training.batches import Flags, allowed_tags
from libner.training.corpora import LabelledDocument
from libner.training.loop import partial_label_loss

SOFTENING = 2.0  # the temperature at which a student matches the teacher
_RULED_OUT = 8.0  # taken from the logit of a tag that the labels exclude
_TEACHER = ModelConfig("", None, TYPES, lora_rank=0, branches="encoder", shapes_in_encoder=True)


def _allowed(text: Text) -> Flags:
    document = LabelledDocument([list(sentence.words) for sentence in text.sentences], text.spans)
    return allowed_tags(document, frozenset(text.types), _TEACHER.tags)


def _write_labels(texts: list[Text], logits: list[Floats], path: Path) -> None:
    heeded = [
        rows - _RULED_OUT * ~_allowed(text) if text.types else rows
        for text, rows in zip(texts, logits, strict=True)
    ]
    shares = (torch.from_numpy(np.concatenate(heeded)) / SOFTENING).softmax(dim=1)
    np.savez_compressed(path, shares=(255 * shares).round().byte().numpy())


def read_labels(texts: list[Text], path: Path) -> list[Floats]:
    """For each text that is learned from, its words' softened probabilities."""
    shares = np.load(path)["shares"].astype(np.float32)
    return by_text(shares / shares.sum(axis=1, keepdims=True), texts)


def main() -> None:
    parser = argparse.ArgumentParser("python -m bundling.teach", description=__doc__)
    parser.add_argument("material", type=Path)
    parser.add_argument("encoder", type=Path, help="a folder")
    parser.add_argument("labels", type=Path, help="the .npz file to write")
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--feeders", type=int, default=6, help="processes that make batches")
    asked = parser.parse_args()
    texts, names = read_material(asked.material)
    train, dev = [text for text in texts if text.weight], [t for t in texts if not t.weight]
    torch.manual_seed(0)
    model, maker = build_model(_TEACHER, asked.encoder), WindowMaker(load_tokenizer(asked.encoder))
    labelled = [Lesson(text, text.spans, _allowed(text)) for text in train if text.types]
    lessons = Lessons(labelled, names, maker, Gate(()), batch_pieces=4096)
    fit(model, lessons, partial_label_loss, 2e-5, asked.seconds, asked.feeders)
    print_scores(dev, logits_of(model, maker, Gate(()), dev))
    _write_labels(train, logits_of(model, maker, Gate(()), train), asked.labels)


if __name__ == "__main__":
    main()
