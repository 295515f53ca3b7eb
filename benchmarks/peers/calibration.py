"""Whether a score means what it says: its mean in each band against the share that is right."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from benchmarks.peers.scorer import Pair

# Narrower towards 1, where most scores lie.
_EDGES = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1)


@dataclass(frozen=True)
class Band:
    low: float
    high: float
    mentions: int
    mean_score: float
    share_right: float


def bands(pairs: Iterable[Pair]) -> list[Band]:
    """Those that hold a mention. Right means the same span and type."""
    held: list[list[tuple[float, bool]]] = [[] for _ in _EDGES[1:]]
    for pair in pairs:
        for span, score in pair.found.items():
            held[bisect_right(_EDGES[1:-1], score)].append((score, span in pair.gold))
    return [
        Band(low, high, len(own), *map(fmean, zip(*own, strict=True)))
        for (low, high), own in zip(pairwise(_EDGES), held, strict=True)
        if own
    ]


def expected_error(found: Sequence[Band]) -> float:
    gaps = sum(band.mentions * abs(band.mean_score - band.share_right) for band in found)
    return gaps / max(sum(band.mentions for band in found), 1)
