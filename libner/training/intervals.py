"""Percentile bootstrap intervals for F1, and for the difference between two models' F1."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from libner.training.metrics import MEASURES
from libner.training.tallies import ALL, GOLD, Tallies, by_document, f1

_RESAMPLES = 2000
_DRAWS_AT_ONCE = 2_000_000  # bounds the memory, whatever the file's size
# Errors cluster in documents, so those are the better unit; but a few give too few distinct draws.
_FEWEST_DOCUMENTS = 20


def _unit(tallies: Sequence[Tallies]) -> str:
    return "document" if len(tallies) >= _FEWEST_DOCUMENTS else "sentence"


def _resampled_f1(units: Tallies, seed: int) -> NDArray[np.float64]:
    """The draws depend only on the seed and the number of units, so two models get the same."""
    count, generator = len(units), np.random.default_rng(seed)
    step = max(1, _DRAWS_AT_ONCE // count)
    sums = []
    for done in range(0, _RESAMPLES, step):
        times = generator.multinomial(count, [1 / count] * count, min(step, _RESAMPLES - done))
        sums.append(np.tensordot(times, units, axes=1))
    totals = np.concatenate(sums)
    return f1(totals[totals[:, 0, GOLD, ALL] > 0])  # a draw without a labelled name has no F1


def intervals(
    tallies: Sequence[Tallies], minus: Sequence[Tallies] | None = None, seed: int = 0
) -> dict[str, Any]:
    """Each measure's 95% [low, high]; None where there are not two units with names to vary."""
    unit = _unit(tallies)

    def units(documents: Sequence[Tallies]) -> Tallies:
        return (
            np.concatenate(documents)
            if documents and unit == "sentence"
            else by_document(documents)
        )

    bounds = [None] * len(MEASURES)
    if np.count_nonzero(units(tallies)[:, 0, GOLD, ALL]) > 1:
        samples = _resampled_f1(units(tallies), seed)
        if minus is not None:
            samples -= _resampled_f1(units(minus), seed)
        bounds = (np.percentile(samples, [2.5, 97.5], axis=0).T.round(2) + 0.0).tolist()  # no -0.0
    return {"unit": unit, **dict(zip(MEASURES, bounds, strict=True))}
