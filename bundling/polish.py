"""Train an English model further, on pastiche and on its corpora. Run it again to resume."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from math import ceil
from pathlib import Path
from random import Random
from typing import NamedTuple

from safetensors.torch import load_file
from tqdm import tqdm

from benchmarks.steps import extracted
from bundling import pastiche
from bundling.fitting import train_once
from bundling.graph.disguise import StandIns, badly_printed, disguised
from bundling.graph.encoded import gated
from bundling.graph.notices import column
from bundling.graph.texts import Text, read_texts
from bundling.teach import chances
from libner.tagger.config import WEIGHTS_FILE, read_config
from libner.tagger.folder import load_trainable, tokenizer_of, write_tensors
from libner.tagger.loading import open_tagger
from libner.tagger.tagger import WordParser, WordTagger
from libner.tagger.text import passage_bounds
from libner.training.batches import TrainingDocument, epoch_batches


class Source(NamedTuple):
    texts: Sequence[Text]
    passes: float
    changed: float  # the share of passes in bad print, half of them with other names too


_CORPORA = {
    ("conll2003", "train"): (1.5, 0.2),
    ("litbank", "train"): (1.5, 0.4),
    ("gum", "train"): (0.7, 0.3),
    ("wikigold", "train"): (1, 0.4),
    ("crossner", "train"): (1, 0.3),
    ("uner-ewt", "dev"): (1, 0.1),
}
_PASTICHE, _NOTICES, _UNLABELLED = (1.5, 0.6), (1, 0.9), (0.6, 0.3)
_COLUMNS = 150
_BATCH_PIECES = 1024


def unlabelled(folder: Path) -> Iterator[Text]:
    for document in extracted(folder):
        whole = document["text"]
        yield from (Text(whole[start:end], [], frozenset()) for start, end in passage_bounds(whole))


def _changed(text: Text, share: float, stand_ins: StandIns, random: Random) -> Text:
    if (choice := random.random()) >= share:
        return text
    return disguised(text, stand_ins, random) if choice < share / 2 else badly_printed(text, random)


def lessons(
    sources: Sequence[Source], stand_ins: StandIns, parser: WordParser, random: Random
) -> Iterator[TrainingDocument]:
    for texts, passes, share in sources:
        for text, done in product(texts, range(ceil(passes))):
            if random.random() < passes - done:
                for _, words, allowed in gated(_changed(text, share, stand_ins, random), parser):
                    yield TrainingDocument(parser.parsed(words), allowed)


def _taught(document: TrainingDocument, teacher: WordTagger) -> TrainingDocument:
    sentences = [sentence.words for sentence in document.sentences]
    return replace(document, allowed=chances(teacher, sentences, document.allowed))


def draw_back(trained: Path, start: Path, share: float) -> None:
    """Part of the way to the weights that it started with, which restores what it has forgotten."""
    new, old = (load_file(folder / WEIGHTS_FILE) for folder in (trained, start))
    mixed = {name: new[name].float().lerp(old[name].float(), share).half() for name in new}
    write_tensors(mixed, trained / WEIGHTS_FILE)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bundling.polish", description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("model", type=Path, help="a folder, with the types of `base`")
    parser.add_argument("out", type=Path, help="a folder; its graph must then be fitted again")
    parser.add_argument("--teacher", help="a model whose chances are learned, within the labels")
    parser.add_argument("--unlabelled", type=Path, help="a folder of more text for the teacher")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--kept", type=float, default=0, help="the old weights' share in the new")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--learning-rate", type=float, default=4e-4)
    return parser.parse_args()


def main() -> None:
    from bundling.graph.stand_ins import gather_stand_ins  # it needs Faker

    asked, stand_ins = _arguments(), gather_stand_ins()
    random = Random(asked.seed)
    config = replace(read_config(asked.model), settling="")
    parser = WordParser(config, tokenizer_of(asked.model))
    sources = [Source(read_texts(asked.corpora, *name), *use) for name, use in _CORPORA.items()]
    sources.append(Source(pastiche.for_the_encoder(), *_PASTICHE))
    sources.append(Source([column(stand_ins, random) for _ in range(_COLUMNS)], *_NOTICES))
    if asked.unlabelled:
        sources.append(Source(list(unlabelled(asked.unlabelled)), *_UNLABELLED))
    batches, teacher = [], asked.teacher and open_tagger(asked.teacher, "auto", print)
    for _ in range(asked.rounds):
        documents = list(lessons(sources, stand_ins, parser, random))
        if teacher:
            documents = [_taught(one, teacher) for one in tqdm(documents, unit="text")]
        batches += epoch_batches(
            documents, parser.window_maker, config.window, _BATCH_PIECES, random
        )
    train_once(load_trainable(asked.model), config, batches, asked.learning_rate, asked.out)
    draw_back(asked.out, asked.model, asked.kept)


if __name__ == "__main__":
    main()
