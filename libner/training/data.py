"""The labelled files of a run, as documents to learn from and documents to score on."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

from libner.errors import LibnerError
from libner.training.corpora import LabelledDocument, read_corpus
from libner.training.settings import TrainingSettings

_ONE_IN = 7  # is held out
_MOST_HELD_SENTENCES = 1000  # they are tagged after every epoch
_FEWEST_PARTS = 40


class Labelled(NamedTuple):
    document: LabelledDocument
    types: frozenset[str]  # those that its file labels; of any other, its O says nothing
    path: Path

    @property
    def text(self) -> str:
        return " ".join(word for sentence in self.document.sentences for word in sentence)


class Data(NamedTuple):
    train: list[Labelled]  # a file that was named twice is here twice
    dev: list[Labelled]


def _read(path: Path, ignored: Sequence[tuple[Path, str]] = ()) -> list[Labelled]:
    corpus = read_corpus(path)
    types = corpus.types - {kind for file, kind in ignored if file.resolve() == path.resolve()}
    return [Labelled(document, types, path) for document in corpus.documents]


def _parts(whole: Labelled, size: int) -> list[Labelled]:
    sentences, spans = whole.document.sentences, whole.document.spans
    words_before = [0, *accumulate(map(len, sentences))]
    parts = []
    for at in range(0, len(sentences), size):
        start, end = words_before[at], words_before[min(at + size, len(sentences))]
        inside = [span for span in spans if start <= span.start < end]
        moved = [span._replace(start=span.start - start, end=span.end - start) for span in inside]
        parts.append(whole._replace(document=LabelledDocument(sentences[at : at + size], moved)))
    return parts


def _hold_out(file: list[Labelled], one_in: int, random: Random) -> Data:
    """Whole documents where there are enough, and each type's fair share of them."""
    if len(file) < _FEWEST_PARTS:
        size = max(1, sum(len(each.document.sentences) for each in file) // _FEWEST_PARTS)
        file = [part for whole in file for part in _parts(whole, size)]
    counts = Counter(span.type for each in file for span in each.document.spans)
    by_rarest_type: dict[str, list[int]] = {}
    for at, each in enumerate(file):
        types = sorted({span.type for span in each.document.spans} & each.types)
        by_rarest_type.setdefault(min(types, key=counts.__getitem__, default=""), []).append(at)
    held: set[int] = set()
    for group in by_rarest_type.values():
        held.update(random.sample(group, max(len(group) > 2, round(len(group) / one_in))))
    return Data(
        [each for at, each in enumerate(file) if at not in held], [file[at] for at in sorted(held)]
    )


def read_data(settings: TrainingSettings) -> Data:
    files = {path.resolve(): _read(path, settings.ignore_labels) for path in settings.train}
    for path, kind in settings.ignore_labels:
        documents = (each.document for each in files.get(path.resolve(), []))
        if not any(span.type == kind for document in documents for span in document.spans):
            raise LibnerError(f"--ignore-labels: {path} is no training file with {kind} labels.")
    if settings.dev:
        train = [each for path in settings.train for each in files[path.resolve()]]
        return Data(train, _read(settings.dev))
    sentences = sum(len(each.document.sentences) for file in files.values() for each in file)
    one_in, random = max(_ONE_IN, sentences // _MOST_HELD_SENTENCES), Random(settings.seed)
    splits = {path: _hold_out(file, one_in, random) for path, file in files.items()}
    dev = [each for split in splits.values() for each in split.dev]
    if not any(span.type in each.types for each in dev for span in each.document.spans):
        raise LibnerError(
            f"{settings.train[0]} has too few names to hold some out for scoring: "
            "label more sentences, or give --dev."
        )
    return Data([each for path in settings.train for each in splits[path.resolve()].train], dev)
