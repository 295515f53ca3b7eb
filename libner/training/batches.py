"""Parsed, labelled documents to an epoch's batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from libner.tagger.windows import Sentence, Window, WindowMaker
from libner.training.augment import augment
from libner.training.corpora import LabelledDocument

Flags = NDArray[np.bool_]

_NAMELESS_WINDOWS_KEPT = 0.3  # most of a novel; they teach little for their cost
_WINDOW_SHARES = (0.25, 0.5, 0.5, 1.0)  # short windows stand for short documents


@dataclass(frozen=True)
class TrainingDocument:
    sentences: list[Sentence]
    allowed: Flags  # words x tags: the tags that the labels leave possible


class Sample(NamedTuple):
    window: Window
    allowed: Flags


def allowed_tags(document: LabelledDocument, labelled: frozenset[str], tags: list[str]) -> Flags:
    """An unlabelled word with a capital may be O, or a name of a type that its corpus omits."""
    words = [word for sentence in document.sentences for word in sentence]
    open_question = [tag == "O" or tag[2:] not in labelled for tag in tags]
    allowed = np.zeros((len(words), len(tags)), dtype=bool)
    allowed[:, 0] = True
    allowed[[word != word.lower() for word in words]] = open_question
    for span in document.spans:
        if span.type in labelled:
            allowed[span.start : span.end] = False
            allowed[span.start, tags.index(f"B-{span.type}")] = True
            allowed[span.start + 1 : span.end, tags.index(f"I-{span.type}")] = True
        else:
            allowed[span.start : span.end] = open_question
    return allowed


def epoch_batches(
    documents: Sequence[TrainingDocument],
    maker: WindowMaker,
    window: int,
    batch_pieces: int,
    random: Random,
) -> list[list[Sample]]:
    """Batches of windows of like length, so that next to nothing is padding."""
    samples = []
    for document in documents:
        limit = int(window * random.choice(_WINDOW_SHARES))
        at = 0
        for made in maker.windows(augment(document.sentences, random), limit):
            allowed = document.allowed[at : at + len(made.shapes)]
            at += len(made.shapes)
            if not allowed[:, 0].all() or random.random() < _NAMELESS_WINDOWS_KEPT:
                samples.append(Sample(made, allowed))
    random.shuffle(samples)
    samples.sort(key=lambda sample: len(sample.window.pieces))
    batches: list[list[Sample]] = []
    for sample in samples:
        if not batches or (len(batches[-1]) + 1) * len(sample.window.pieces) > batch_pieces:
            batches.append([])
        batches[-1].append(sample)
    random.shuffle(batches)
    return batches
