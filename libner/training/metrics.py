"""Precision, recall and F1 in percent: of exact spans, of overlapping spans, and of words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from libner.tagger.decoding import Span

MEASURES = ("strict", "relaxed", "token")
SCORE_COLUMNS = ("measure", "type", "precision", "recall", "f1", "support")
Scores = dict[str, Any]  # measure -> precision, recall, f1, support, by_type
_Counts = Counter[tuple[str, str, str]]  # measure, type, what is counted


def agreement(
    spans: Sequence[Span], others: Sequence[Span]
) -> Iterator[tuple[Span, str, int, int]]:
    """For each span and measure, how much of it the others bear out, and out of how much."""
    exact = {other[:3] for other in others}
    type_at = {at: other.type for other in others for at in range(other.start, other.end)}
    for span in spans:
        agreeing = sum(type_at.get(at) == span.type for at in range(span.start, span.end))
        yield span, "strict", span[:3] in exact, 1
        yield span, "relaxed", agreeing > 0, 1
        yield span, "token", agreeing, span.end - span.start


def _count(counts: _Counts, side: str, spans: Sequence[Span], others: Sequence[Span]) -> None:
    for span, measure, right, total in agreement(spans, others):
        counts[measure, span.type, f"{side} right"] += right
        counts[measure, span.type, side] += total


def _figures(counts: _Counts, measure: str, types: Sequence[str]) -> dict[str, float]:
    def total(what: str) -> int:
        return sum(counts[measure, kind, what] for kind in types)

    precision = 100 * total("found right") / (total("found") or 1)
    recall = 100 * total("gold right") / (total("gold") or 1)
    return {
        "precision": round(precision, 2),
        "recall": round(recall, 2),
        "f1": round(2 * precision * recall / (precision + recall or 1), 2),
        "support": total("gold"),
    }


def score(pairs: Iterable[tuple[Sequence[Span], Sequence[Span]]], types: Sequence[str]) -> Scores:
    """Score each document's (gold, found) spans on `types` alone."""
    counts: _Counts = Counter()
    for gold, found in pairs:
        _count(counts, "gold", gold, found)
        _count(counts, "found", found, gold)
    scores: Scores = {
        measure: {
            **_figures(counts, measure, types),
            "by_type": {kind: _figures(counts, measure, [kind]) for kind in types},
        }
        for measure in MEASURES
    }
    return {**scores, "by_type": scores["strict"]["by_type"]}


def score_rows(scores: Scores) -> list[dict[str, Any]]:
    return [
        {"measure": measure, "type": kind, **figures}
        for measure in MEASURES
        for kind, figures in {"all": scores[measure], **scores[measure]["by_type"]}.items()
    ]
