"""Parsed, labelled documents to an epoch's batches, with the noise of old print and OCR."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from libner.tagger.decoding import Span
from libner.tagger.windows import Sentence, Window, WindowMaker
from libner.training.corpora.labelled import LabelledDocument

Flags = NDArray[np.bool_]
Targets = NDArray[Any]  # words x tags: flags, or a teacher's chances

_NAMELESS_WINDOWS_KEPT = 0.3  # most of a novel; they teach little for their cost
_FEW_WORDS = 50_000  # below this all are kept, or the model would expect names everywhere
_WINDOW_SHARES = (0.25, 0.5, 0.5, 1.0)  # short windows stand for short documents
_SURE = 0.8
_PAPER_BATCH = 16

_NOISY_DOCUMENTS = 0.12
_MISREAD_WORDS = 0.1  # within a noisy document
_SHOUTED_SENTENCES = 0.02
_CONFUSIONS = (
    "s>f e>c e>o c>e h>b h>li b>h n>u u>n m>rn m>in i>l l>i l>1 t>l o>0 o>e a>n a>s r>t y>v"
)
_MISREADINGS = [pair.split(">") for pair in _CONFUSIONS.split()]


@dataclass(frozen=True)
class TrainingDocument:
    sentences: list[Sentence]
    allowed: Targets  # the tags that the labels leave possible


class Sample(NamedTuple):
    window: Window
    allowed: Targets


def allowed_tags(
    document: LabelledDocument,
    labelled: frozenset[str],
    tags: list[str],
    remembered: Sequence[Span] = (),
    known: Set[str] = frozenset(),
) -> Flags:
    """An unlabelled word with a capital may be O, or a name of a type that its corpus omits.

    That alone would let those types fade. So where the starting model knows them, what it
    `remembered` in this document stands in for their labels.
    """
    words = [word for sentence in document.sentences for word in sentence]
    open_question = [tag == "O" or tag[2:] not in labelled for tag in tags]
    unknown = [tag == "O" or tag[2:] not in labelled | known for tag in tags]
    allowed = np.zeros((len(words), len(tags)), dtype=bool)
    allowed[:, 0] = True
    allowed[[word != word.lower() for word in words]] = unknown
    given = [span for span in document.spans if span.type in labelled]
    taken = {at for span in given for at in range(span.start, span.end)}
    for span in (*document.spans, *remembered):
        allowed[span.start : span.end] = open_question
    for span in remembered:
        is_free = taken.isdisjoint(range(span.start, span.end))
        if is_free and span.type not in labelled and span.score >= _SURE:
            given.append(span)
    for span in given:
        allowed[span.start : span.end] = False
        allowed[span.start, tags.index(f"B-{span.type}")] = True
        allowed[span.start + 1 : span.end, tags.index(f"I-{span.type}")] = True
    return allowed


def _samples(windows: Sequence[Window], allowed: Targets) -> list[Sample]:
    ends = np.cumsum([len(window.shapes) for window in windows])
    return list(map(Sample, windows, np.split(allowed, ends[:-1])))


def paper_batches(
    documents: Sequence[TrainingDocument], maker: WindowMaker, window: int, random: Random
) -> list[list[Sample]]:
    """Every sentence, as it is."""
    samples = [
        s for d in documents for s in _samples(maker.windows(d.sentences, window), d.allowed)
    ]
    random.shuffle(samples)
    return [samples[at : at + _PAPER_BATCH] for at in range(0, len(samples), _PAPER_BATCH)]


def epoch_batches(
    documents: Sequence[TrainingDocument],
    maker: WindowMaker,
    window: int,
    batch_pieces: int,
    random: Random,
) -> list[list[Sample]]:
    """Batches of windows of like length, so that next to nothing is padding."""
    is_small = sum(len(document.allowed) for document in documents) < _FEW_WORDS
    kept, samples = 1 if is_small else _NAMELESS_WINDOWS_KEPT, []
    for document in documents:
        limit = int(window * random.choice(_WINDOW_SHARES))
        windows = maker.windows(_augment(document.sentences, random), limit)
        for sample in _samples(windows, document.allowed):
            if (likely := sample.allowed > 0.5).all():  # nothing but context
                continue
            if not likely[:, 0].all() or random.random() < kept:
                samples.append(sample)
    random.shuffle(samples)
    samples.sort(key=lambda sample: len(sample.window.pieces))
    batches: list[list[Sample]] = []
    for sample in samples:
        if not batches or (len(batches[-1]) + 1) * len(sample.window.pieces) > batch_pieces:
            batches.append([])
        batches[-1].append(sample)
    random.shuffle(batches)
    return batches


def misread(word: str, random: Random) -> str:
    if len(word) < 3:
        return word
    places = [
        (at, wrong)
        for at in range(1, len(word))
        for right, wrong in _MISREADINGS
        if word[at] == right
    ]
    if not places:
        return word
    at, wrong = random.choice(places)
    return word[:at] + wrong + word[at + 1 :]


def _augment(sentences: Sequence[Sentence], random: Random) -> list[Sentence]:
    noisy = random.random() < _NOISY_DOCUMENTS
    changed = []
    for sentence in sentences:
        words = sentence.words
        if noisy:
            words = [misread(w, random) if random.random() < _MISREAD_WORDS else w for w in words]
        if random.random() < _SHOUTED_SENTENCES:
            words = [word.upper() for word in words]
        changed.append(replace(sentence, words=words))
    return changed
