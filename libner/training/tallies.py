"""The counts behind each measure as arrays, so that F1 of any mix of the text is a sum away."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from libner.tagger.decoding import Span
from libner.training.corpora import LabelledDocument
from libner.training.metrics import MEASURES, agreement

# The last three axes: measure, gold or found, right or in all.
Tallies = NDArray[np.float64]
GOLD, FOUND = RIGHT, ALL = 0, 1


def sentence_tallies(
    document: LabelledDocument, found: Sequence[Span], types: Sequence[str]
) -> Tallies:
    """One for each sentence. A span counts in the sentence where it starts."""
    sentence_at = [at for at, sentence in enumerate(document.sentences) for _ in sentence]
    tallies = np.zeros((len(document.sentences), len(MEASURES), 2, 2))
    for side, spans, others in ((GOLD, document.spans, found), (FOUND, found, document.spans)):
        for span, measure, right, total in agreement(spans, others):
            if span.type in types:
                tallies[sentence_at[span.start], MEASURES.index(measure), side] += right, total
    return tallies


def corpus_tallies(
    documents: Sequence[LabelledDocument], found: Sequence[Sequence[Span]], types: Sequence[str]
) -> list[Tallies]:
    return [sentence_tallies(d, spans, types) for d, spans in zip(documents, found, strict=True)]


def by_document(tallies: Sequence[Tallies]) -> Tallies:
    return np.reshape([document.sum(axis=0) for document in tallies], (-1, len(MEASURES), 2, 2))


def f1(tallies: Tallies) -> NDArray[np.float64]:
    """In percent and unrounded; the last axis is the measure."""
    shares = tallies[..., RIGHT] / np.maximum(tallies[..., ALL], 1)
    both = shares.sum(axis=-1)
    return np.asarray(200 * shares.prod(axis=-1) / np.where(both, both, 1))
