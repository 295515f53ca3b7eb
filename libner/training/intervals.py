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


def _resampled_f1(units: Tallies, seed: int) -> NDArray[np.float64]:
    """From tallies by unit and model, F1 by resample, model and measure."""
    # Most sentences tally alike, so drawing how often each distinct tally comes is far quicker.
    distinct, repeats = np.unique(units, axis=0, return_counts=True)
    generator, step = np.random.default_rng(seed), max(1, _DRAWS_AT_ONCE // len(distinct))
    sums = []
    for done in range(0, _RESAMPLES, step):
        size = min(step, _RESAMPLES - done)
        times = generator.multinomial(len(units), repeats / len(units), size)
        sums.append(np.tensordot(times, distinct, axes=1))
    totals = np.concatenate(sums)
    return f1(totals[_has_names(totals)])  # a draw without a labelled name has no F1


def _has_names(units: Tallies) -> NDArray[np.bool_]:
    return units[:, 0, 0, GOLD, ALL] > 0


def intervals(
    tallies: Sequence[Tallies], minus: Sequence[Tallies] | None = None, seed: int = 0
) -> dict[str, Any]:
    """Each measure's 95% [low, high]; None where there are not two units with names to vary."""
    by_sentence = 0 < len(tallies) < _FEWEST_DOCUMENTS
    models = [tallies] if minus is None else [tallies, minus]
    units = np.stack([np.concatenate(m) if by_sentence else by_document(m) for m in models], axis=1)
    bounds = [None] * len(MEASURES)
    if _has_names(units).sum() > 1:
        samples = _resampled_f1(units, seed)
        figures = samples[:, 0] if minus is None else samples[:, 0] - samples[:, 1]
        bounds = (np.percentile(figures, [2.5, 97.5], axis=0).T.round(2) + 0.0).tolist()  # no -0.0
    unit = "sentence" if by_sentence else "document"
    return {"unit": unit, **dict(zip(MEASURES, bounds, strict=True))}
