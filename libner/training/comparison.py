"""Two models on the same documents, one document at a time and over all of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from libner.tagger.decoding import Span
from libner.training.corpora import LabelledDocument
from libner.training.intervals import intervals
from libner.training.metrics import MEASURES
from libner.training.tallies import ALL, GOLD, by_document, corpus_tallies, f1

_SAME = 1e-9  # one F1 can come from different counts, and then differ in its last bits


def _rounded(figure: float) -> float:
    return round(float(figure), 2) + 0.0  # no -0.0


def _mean(figures: NDArray[np.float64], weights: NDArray[np.float64] | None = None) -> float:
    return _rounded(np.average(figures, weights=weights)) if len(figures) else 0.0


def compare(
    documents: Sequence[LabelledDocument],
    found: Sequence[Sequence[Span]],
    others: Sequence[Sequence[Span]],
    types: Sequence[str],
    seed: int = 0,
) -> dict[str, Any]:
    """The figures under each measure's name. A gain is F1 of `found` minus F1 of `others`.

    A document without a labelled name has no F1 of its own, so it counts only in the corpus's.
    """
    tallies = corpus_tallies(documents, found, types), corpus_tallies(documents, others, types)
    ours, theirs = map(by_document, tallies)
    name_words = ours[:, MEASURES.index("token"), GOLD, ALL]
    named = name_words > 0
    bounds = intervals(*tallies, seed=seed)
    comparison: dict[str, Any] = {
        "documents": len(documents),
        "without_names": int((~named).sum()),
        "unit": bounds["unit"],
    }
    for at, measure in enumerate(MEASURES):
        each, each_other = (f1(side[named])[:, at] for side in (ours, theirs))
        whole, whole_other = (f1(side.sum(axis=0))[at] for side in (ours, theirs))
        changes = each - each_other
        gains, losses = changes[changes > _SAME], -changes[changes < -_SAME]
        comparison[measure] = {
            "better": len(gains),
            "equal": len(changes) - len(gains) - len(losses),
            "worse": len(losses),
            "mean_gain": _mean(gains),
            "mean_loss": _mean(losses),
            "weighted_f1": _mean(each, name_words[named]),
            "other_weighted_f1": _mean(each_other, name_words[named]),
            "f1": _rounded(whole),
            "other_f1": _rounded(whole_other),
            "difference": _rounded(whole - whole_other),
            "interval": bounds[measure],
        }
    return comparison
