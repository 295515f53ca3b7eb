"""Train `multi`: python -m bundling.multi CORPORA OUT. Run it again to resume."""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import ceil
from pathlib import Path
from random import Random

import numpy as np
import torch
from opencc import OpenCC

from bundling.fitting import train_once
from bundling.multi_corpora import SOURCES, Cut, Source, read_source
from bundling.variation import damaged
from libner.tagger.config import ANY_LANGUAGE, ModelConfig
from libner.tagger.download import fetch_encoder
from libner.tagger.folder import build_model, load_tokenizer
from libner.tagger.tagger import WordParser
from libner.training.batches import Flags, TrainingDocument, allowed_tags, epoch_batches

CONFIG = ModelConfig(
    "FacebookAI/xlm-roberta-base",
    "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    ("LOC", "MISC", "ORG", "PER"),
    layers=10,
    frozen_layers=2,
    lora_rank=32,
    arcs="nearby",
    languages=(ANY_LANGUAGE,),
    multilingual_words=True,
)
_LEARNING_RATE, _BATCH_PIECES = 5e-4, 1024

# Of the sentences without a name. Those with a capital inside teach what is not one.
_KEPT_WITH_CAPITAL, _KEPT_WITHOUT = 0.6, 0.2
_SURELY_COMMON = 3, 0.9  # uses outside any name, and their share of all its uses
_NOISY_TEXTS, _SHOUTED_NAMES, _HEADLINES, _SIMPLIFIED_TEXTS = 0.15, 0.03, 0.03, 0.5
_simplified = OpenCC("t2s").convert


def _common_words(cuts: Sequence[Cut]) -> set[str]:
    uses, in_names = Counter[str](), Counter[str]()
    for cut in cuts:
        words = [word.lower() for sentence in cut.document.sentences for word in sentence]
        uses.update(words)
        in_names.update(word for s in cut.document.spans for word in words[s.start : s.end])
    fewest, share = _SURELY_COMMON
    return {word for word, n in uses.items() if n - in_names[word] >= max(fewest, share * n)}


def _allowed(cut: Cut, source: Source, common: set[str]) -> Flags:
    allowed = allowed_tags(cut.document, source.types, CONFIG.tags)
    words = [word for sentence in cut.document.sentences for word in sentence]
    for at, word in enumerate(words):
        may_be_missed = source.misses_names and word.istitle() and word.lower() not in common
        if allowed[at, 0] and (may_be_missed or at in cut.doubtful):
            allowed[at] = True
    return allowed


def _varied_words(cut: Cut, source: Source, random: Random) -> list[str]:
    words = [word for sentence in cut.document.sentences for word in sentence]
    if "-zh/" in source.file:
        return list(map(_simplified, words)) if random.random() < _SIMPLIFIED_TEXTS else words
    if not source.is_ocr and random.random() < _NOISY_TEXTS:
        rate = random.uniform(0.03, 0.2)
        words = [damaged(word, random) if random.random() < rate else word for word in words]
    for span in cut.document.spans:
        if random.random() < _SHOUTED_NAMES:
            words[span.start : span.end] = map(str.upper, words[span.start : span.end])
    return words


def _lesson(
    cut: Cut, source: Source, allowed: Flags, parser: WordParser, random: Random
) -> Iterator[TrainingDocument]:
    """The sentences that are worth their cost, a little changed each time."""
    words, start = _varied_words(cut, source, random), 0
    sentences, rows = [], []
    for end in accumulate(map(len, cut.document.sentences)):
        own, flags, start = words[start:end], allowed[start:end], end
        if flags[:, 0].all():
            has_capital = any(word[0].isupper() for word in own[1:])
            kept = _KEPT_WITH_CAPITAL if has_capital and not source.misses_names else _KEPT_WITHOUT
            if random.random() > kept:
                continue
        if len(own) > 1 and own[-1] == "." and flags[-1, 0] and random.random() < _HEADLINES:
            own, flags = own[:-1], flags[:-1]
        sentences.append(own)
        rows.append(flags)
    if sentences:
        yield TrainingDocument(parser.parsed(sentences), np.concatenate(rows))


def _lessons(corpora: Path, parser: WordParser, random: Random) -> Iterator[TrainingDocument]:
    cuts = {source: list(read_source(corpora, source, random)) for source in SOURCES}
    common = _common_words([cut for own in cuts.values() for cut in own])
    for source, own in cuts.items():
        for cut in own:
            allowed = _allowed(cut, source, common)
            for done in range(ceil(source.passes)):
                if random.random() < source.passes - done:
                    yield from _lesson(cut, source, allowed, parser, random)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("corpora", type=Path)
    options.add_argument("out", type=Path)
    given = options.parse_args()
    torch.manual_seed(0)
    files, random = fetch_encoder(CONFIG.encoder, CONFIG.revision), Random(0)
    parser = WordParser(CONFIG, load_tokenizer(files))
    lessons = list(_lessons(given.corpora, parser, random))
    batches = epoch_batches(lessons, parser.window_maker, CONFIG.window, _BATCH_PIECES, random)
    train_once(build_model(CONFIG, files), CONFIG, batches, _LEARNING_RATE, given.out)


if __name__ == "__main__":
    main()
