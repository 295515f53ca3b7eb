"""Tag logits to spans of whole words: the output layer that suits, and the likeliest valid tags."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

Route = Mapping[str, float]  # the weight of each term in a cluster's centre
_TERM = re.compile(r"[^\W\d_]{2,}")


class Span(NamedTuple):
    start: int  # in words
    end: int
    type: str
    score: float = 1.0


def _viterbi(scores: Floats) -> list[int]:
    """The best path in which I follows only B or I of its type, and never comes first."""
    tags = scores.shape[1]
    inside = np.arange(2, tags, 2)
    afresh = np.zeros((tags, tags))
    afresh[:, inside] = -np.inf
    onward = afresh.copy()
    onward[inside - 1, inside] = onward[inside, inside] = 0
    best = np.zeros(tags)
    came_from = np.empty(scores.shape, dtype=np.int64)
    for at, row in enumerate(scores):
        paths = best[:, None] + (onward if at else afresh)
        came_from[at] = paths.argmax(axis=0)
        best = paths.max(axis=0) + row
    path = [int(best.argmax())]
    for at in range(len(scores) - 1, 0, -1):
        path.append(int(came_from[at, path[-1]]))
    return path[::-1]


def _best_tags(scores: Floats, opens_block: Sequence[bool]) -> NDArray[np.intp]:
    """Each word's own best tag is the answer, except in the few blocks where that is not valid."""
    tags: NDArray[np.intp] = scores.argmax(axis=1)
    opens = np.array([True, *opens_block[1:]])
    before = np.where(opens, 0, np.roll(tags, 1))
    is_stray = (tags > 0) & (tags % 2 == 0) & (before != tags) & (before != tags - 1)
    edges = [*np.flatnonzero(opens), len(tags)]
    for block in set(opens.cumsum()[is_stray]):
        words = slice(edges[block - 1], edges[block])
        tags[words] = _viterbi(scores[words])
    return tags


def log_shares(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=1, keepdims=True)
    scores: Floats = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return scores


def decode(logits: Floats, opens_block: Sequence[bool], types: Sequence[str]) -> list[Span]:
    """A span's score is the probability of the least certain of its words' tags."""
    scores = log_shares(logits)
    spans: list[Span] = []
    tags = _best_tags(scores, opens_block)
    for at in np.flatnonzero(tags).tolist():
        tag = tags[at]
        score = float(np.exp(scores[at, tag]))
        if tag % 2:
            spans.append(Span(at, at + 1, types[tag // 2], score))
        else:
            spans[-1] = spans[-1]._replace(end=at + 1, score=min(score, spans[-1].score))
    return spans


def terms(text: str) -> list[str]:
    return _TERM.findall(text.lower())


def nearest(routes: Sequence[Route], text: str) -> int:
    """By cosine, but for the length of the text's own vector, which is the same for all."""
    counts = {term: 1 + math.log(count) for term, count in Counter(terms(text)).items()}
    likeness = [sum(n * route.get(term, 0) for term, n in counts.items()) for route in routes]
    return likeness.index(max(likeness))
