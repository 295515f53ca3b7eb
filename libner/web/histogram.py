"""Counts by year or decade, as bars."""

from typing import NamedTuple

from libner.index.search.facet_counts import Counts

_MOST_BARS = 60
_FEWEST_BARS = 10  # or one year would be a wall
_LOWEST = 4  # percent; a single document stays visible


class Bar(NamedTuple):
    first: int
    last: int
    documents: int
    percent: int

    @property
    def label(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first}–{self.last}"


def bars(years: Counts, decades: Counts) -> list[Bar]:
    """By year where that fits. Years do not add up to decades: a document may span several."""
    if not years:
        return []
    fits = years[-1]["value"] - years[0]["value"] < _MOST_BARS
    span, rows = (1, years) if fits else (10, decades)
    counts = {row["value"] // span: row["documents"] for row in rows}
    margin = max(0, _FEWEST_BARS - (max(counts) - min(counts))) // 2
    most = max(counts.values())
    found = []
    for at in range(min(counts) - margin, max(counts) + margin + 1):
        documents = counts.get(at, 0)
        percent = max(_LOWEST, 100 * documents // most)
        found.append(Bar(at * span, (at + 1) * span - 1, documents, percent))
    return found
