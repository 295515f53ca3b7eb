"""Train and score the compact dependency parser on a Universal Dependencies treebank."""

import gzip
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch
from thinc.api import Adam

from libner.errors import LibnerError
from libner.tagger.parser import blank_parser, load_pipeline, save_parser

_SETTINGS: dict[str, Any] = {
    "min_action_freq": 30,
    "model": {
        "@architectures": "spacy.TransitionBasedParser.v2",
        "state_type": "parser",
        "extra_state_tokens": False,
        "hidden_width": 64,
        "maxout_pieces": 2,
        "use_upper": True,
        "tok2vec": {
            "@architectures": "spacy.HashEmbedCNN.v2",
            "pretrained_vectors": None,
            "width": 64,
            "depth": 4,
            "embed_size": 4000,
            "window_size": 1,
            "maxout_pieces": 2,
            "subword_features": True,
        },
    },
}
_SENTENCES_PER_STEP = 48
_LEARNING_RATE = 0.003


def _read_treebank(path: Path, pipeline: Language) -> list[Example]:
    examples = []
    try:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for sentence in data.decode("utf-8-sig").replace("\r\n", "\n").strip().split("\n\n"):
            lines = (line.split("\t") for line in sentence.split("\n"))
            rows = [row for row in lines if row[0].isdigit()]
            words = [row[1] for row in rows]
            gold = Doc(
                pipeline.vocab,
                words=words,
                heads=[int(row[6]) - 1 if row[6] != "0" else at for at, row in enumerate(rows)],
                deps=["ROOT" if row[6] == "0" else row[7].split(":")[0] for row in rows],
            )
            opens = [at == 0 for at in range(len(words))]
            examples.append(Example(Doc(pipeline.vocab, words, sent_starts=list(opens)), gold))
    except (OSError, ValueError, IndexError) as error:
        raise LibnerError(f"{path} is not a CoNLL-U treebank ({error}).") from error
    return examples


def _attachment_scores(pipeline: Language, examples: list[Example]) -> dict[str, float]:
    """UAS and LAS in percent, on gold words and sentences, punctuation left out."""
    scores = pipeline.evaluate(examples)
    return {"uas": round(100 * scores["dep_uas"], 2), "las": round(100 * scores["dep_las"], 2)}


def score_parser(name: str, treebank: Path) -> dict[str, float]:
    pipeline = load_pipeline(name)
    return _attachment_scores(pipeline, _read_treebank(treebank, pipeline))


def train_parser(
    train: Path, dev: Path, out: Path, epochs: int, seed: int, report: Callable[[str], None]
) -> None:
    fix_random_seed(seed)
    pipeline, parser = blank_parser(_SETTINGS)
    examples, held_out = _read_treebank(train, pipeline), _read_treebank(dev, pipeline)
    pipeline.initialize(lambda: examples)
    optimizer = Adam(_LEARNING_RATE, L2=0.01, grad_clip=1.0, use_averages=False)
    for epoch in range(epochs):
        random.shuffle(examples)
        for step, batch in enumerate(minibatch(examples, _SENTENCES_PER_STEP)):
            done = (epoch + step * _SENTENCES_PER_STEP / len(examples)) / epochs
            optimizer.learn_rate = _LEARNING_RATE * (1 - done)
            pipeline.update(batch, sgd=optimizer, drop=0.1)
        scores = _attachment_scores(pipeline, held_out)
        report(f"epoch {epoch + 1} of {epochs}: dev UAS {scores['uas']}, LAS {scores['las']}")
        save_parser(parser, _SETTINGS, out)
