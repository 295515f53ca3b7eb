"""Step 2: let a larger model label every text that is learned from, labelled or not."""

import argparse
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from bundling.common_words import common_words
from bundling.material import TYPES, Text, read_material
from libner.tagger.decoding import Floats, log_shares
from libner.tagger.loading import open_tagger
from libner.tagger.tagger import Gate, WordTagger
from libner.training.batches import Flags, allowed_tags
from libner.training.corpora.labelled import LabelledDocument

SOFTENING = 2.0  # the temperature at which a student matches the teacher
_RULED_OUT = 8.0  # taken from the logit of a tag that the labels exclude
_NO_NAME = 7.5  # the logit of O in a stopped sentence: a label still outweighs it


def logits_of(tagger: WordTagger, gate: Gate, text: Text) -> Floats:
    passes = [gate.passes(sentence.words) for sentence in text.sentences]
    logits = np.zeros((len(text.words), len(tagger.config.tags)), np.float32)
    logits[:, 0] = _NO_NAME
    if passed := list(compress(text.sentences, passes)):
        rows = np.repeat(passes, [len(sentence.words) for sentence in text.sentences])
        own = tagger.backend(tagger.window_maker.windows(passed, tagger.config.window))
        logits[rows] = tagger.joined([sentence.words for sentence in passed], own)
    return logits


def _heeding_labels(text: Text, logits: Floats, tags: list[str]) -> Floats:
    if not text.types:
        return logits
    document = LabelledDocument([list(sentence.words) for sentence in text.sentences], text.spans)
    return logits - _RULED_OUT * ~allowed_tags(document, frozenset(text.types), tags)


def chances(tagger: WordTagger, sentences: Sequence[Sequence[str]], allowed: Flags) -> Floats:
    """Softened, for sentences that have passed the gate."""
    logits = tagger.joined(sentences, tagger.backend(tagger.windows([[sentences]])))
    return np.exp(log_shares((logits - _RULED_OUT * ~allowed) / SOFTENING), dtype=np.float32)


def read_labels(texts: list[Text], path: Path) -> list[Floats]:
    """For each text that is learned from, its words' softened probabilities."""
    shares = np.load(path)["shares"].astype(np.float32)
    ends = np.cumsum([len(text.words) for text in texts])
    return np.split(shares / shares.sum(axis=1, keepdims=True), ends[:-1])


def main() -> None:
    parser = argparse.ArgumentParser("python -m bundling.teach", description=__doc__)
    parser.add_argument("material", type=Path)
    parser.add_argument("teacher", help=f"a model with the types {', '.join(TYPES)}")
    parser.add_argument("labels", type=Path, help="the .npz file to write")
    asked = parser.parse_args()
    train = [text for text in read_material(asked.material)[0] if text.weight]
    tagger = open_tagger(asked.teacher, "auto", print)
    gate = Gate(common_words((text, text.spans) for text in train if text.types))
    logits = [
        _heeding_labels(text, logits_of(tagger, gate, text), tagger.config.tags)
        for text in tqdm(train, unit="text", disable=None)
    ]
    shares = (torch.from_numpy(np.concatenate(logits)) / SOFTENING).softmax(dim=1)
    np.savez_compressed(asked.labels, shares=(255 * shares).round().byte().numpy())


if __name__ == "__main__":
    main()
