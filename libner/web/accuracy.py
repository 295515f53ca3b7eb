"""Precision and recall on checked sentences, with 95% intervals."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from libner.index.checked import Name

_Z = 1.96
Pair = tuple[Sequence[Name], Sequence[Name]]  # a sentence's names: as found, and as checked


class Share(NamedTuple):
    right: int
    total: int
    low: float
    high: float


def share(tallies: Sequence[tuple[int, int]]) -> Share | None:
    """From each sentence's right and total names.

    Names of one sentence are often right or wrong together. So this is Wilson's interval for the
    number of independent names that would vary as much as these do (Korn and Graubard, 1998).
    """
    tallies = [tally for tally in tallies if tally[1]]
    if not tallies:
        return None
    right, total = map(sum, zip(*tallies, strict=True))
    rate, sentences = right / total, len(tallies)
    if spread := sum((own * total - right * size) ** 2 for own, size in tallies) / total**4:
        worth = min(total, rate * (1 - rate) / spread * (sentences - 1) / sentences)
    else:  # nothing shows how they vary, so take them to go wholly together
        worth = total**2 / sum(size**2 for _, size in tallies)
    middle = rate + _Z**2 / (2 * worth)
    reach = _Z * sqrt(rate * (1 - rate) / worth + (_Z / (2 * worth)) ** 2)
    low, high = ((middle + side * reach) / (1 + _Z**2 / worth) for side in (-1, 1))
    return Share(right, total, max(0, low), min(1, high))


def _borne_out(pairs: Sequence[Pair], kind: str | None) -> Share | None:
    own = (([name for name in one if kind in (None, name.type)], other) for one, other in pairs)
    return share([(len(set(names) & set(other)), len(names)) for names, other in own])


def precision_and_recall(
    pairs: Sequence[Pair], kind: str | None
) -> tuple[Share | None, Share | None]:
    """Of one type, or of all. A name is right only if its edges and its type are."""
    return _borne_out(pairs, kind), _borne_out([(names, found) for found, names in pairs], kind)
