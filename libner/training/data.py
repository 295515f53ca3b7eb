"""The labelled files of a run, as documents to learn from and documents to score on."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from libner.errors import LibnerError
from libner.tagger.text import Cutter, english_sentences
from libner.training.corpora import FromIndex, read_corpus
from libner.training.corpora.labelled import LabelledDocument, type_name
from libner.training.settings import TrainingSettings

_ONE_IN = 7  # is held out
_MOST_HELD_SENTENCES = 1000  # they are tagged after every epoch
_FEWEST_PARTS = 40
_CHANCE_REPEATS = 0.1  # datelines and greetings


class Labelled(NamedTuple):
    document: LabelledDocument
    types: frozenset[str]  # those that its file labels; of any other, its O says nothing
    path: Path

    @property
    def named_types(self) -> frozenset[str]:
        return self.types & {span.type for span in self.document.spans}

    @property
    def text(self) -> str:
        return " ".join(word for sentence in self.document.sentences for word in sentence)


class Data(NamedTuple):
    train: list[Labelled]  # a file that was named twice is here twice
    dev: list[Labelled]


class Cluster(NamedTuple):
    route: dict[str, float]
    members: list[int]  # the training documents that its model learns from


def _read(
    path: Path,
    cutter: Cutter,
    from_index: FromIndex | None,
    ignored: Sequence[tuple[Path, str]] = (),
) -> list[Labelled]:
    if path.is_dir():
        raise LibnerError(f"{path} is a folder: name the files in it, as in {path / '*'}.")
    corpus = read_corpus(path, from_index).cut_by(cutter)
    unsound = {type_name(kind) for file, kind in ignored if file.resolve() == path.resolve()}
    if absent := ", ".join(sorted(unsound - corpus.types)):
        raise LibnerError(f"--ignore-labels: {path} has no {absent} labels.")
    if not (types := corpus.types - unsound):
        raise LibnerError(f"--ignore-labels leaves no labels in {path}: leave the file out.")
    return [Labelled(document, types, path) for document in corpus.documents]


def _in_enough_parts(file: list[Labelled]) -> list[Labelled]:
    if len(file) >= _FEWEST_PARTS:
        return file
    size = max(1, sum(len(each.document.sentences) for each in file) // _FEWEST_PARTS)
    return [each._replace(document=part) for each in file for part in each.document.in_parts(size)]


def _sentences(part: Iterable[Labelled]) -> set[tuple[str, ...]]:
    return {tuple(sentence) for each in part for sentence in each.document.sentences}


def _held_out(pool: list[Labelled], seed: int) -> list[Labelled]:
    """Each type's fair share. It goes by the text, so a file that grows keeps most of it."""
    pool = list({each.text: each for each in pool}.values())
    one_in = max(_ONE_IN, len(_sentences(pool)) // _MOST_HELD_SENTENCES)
    counts = Counter(span.type for each in pool for span in each.document.spans)
    by_rarest_type: dict[str, list[Labelled]] = {}
    for each in sorted(pool, key=lambda each: blake2b(ascii((seed, each.text)).encode()).digest()):
        rarest = min(sorted(each.named_types), key=counts.__getitem__, default="")
        by_rarest_type.setdefault(rarest, []).append(each)
    return [
        each
        for group in by_rarest_type.values()
        for each in group[: max(len(group) > 2, round(len(group) / one_in))]
    ]


def read_data(
    settings: TrainingSettings,
    cutter: Cutter = english_sentences,
    from_index: FromIndex | None = None,
) -> Data:
    files = {
        path.resolve(): _read(path, cutter, from_index, settings.ignore_labels)
        for path in settings.train
    }
    for path, _ in settings.ignore_labels:
        if path.resolve() not in files:
            raise LibnerError(f"--ignore-labels: {path} is not one of the --train files.")
    if not (settings.dev or settings.top_k or settings.clusters):  # those choose whole documents
        files = {path: _in_enough_parts(file) for path, file in files.items()}
    everything = [each for path in settings.train for each in files[path.resolve()]]
    if settings.dev:
        return Data(everything, _read(settings.dev, cutter, from_index))
    dev = _held_out(everything, settings.seed)
    held = _sentences(dev)  # a second export of a labelling project repeats the first
    train = [each for each in everything if not _sentences([each]) <= held]
    if not all(any(each.named_types for each in part) for part in (train, dev)):
        raise LibnerError(
            f"{settings.train[0]} has too few names to hold some out for scoring: "
            "label more, or give --dev."
        )
    return Data(train, dev)


def doubts(data: Data) -> Iterator[str]:
    """What will make the scores say less than they seem to."""
    taught, scored = ({kind for each in part for kind in each.named_types} for part in data)
    if unscored := ", ".join(sorted(taught - scored)):
        yield f"nothing to score on is labelled {unscored}, which so has no say in the epoch kept."
    if untaught := ", ".join(sorted(scored - taught)):
        yield f"nothing to learn from is labelled {untaught}."
    sentences = _sentences(data.dev)
    if (seen := len(sentences & _sentences(data.train))) > len(sentences) * _CHANCE_REPEATS:
        yield f"{seen} of the sentences to score on are also learned, which flatters the scores."
