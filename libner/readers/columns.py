"""Reading order for lines that come with nothing but their places on the page."""

from typing import NamedTuple

from libner.readers.pages import Line
from libner.readers.spans import Edges

_GUTTER = 0.008  # the narrowest, as a fraction of the page's width
_DEEPEST_CUT = 12


class Placed(NamedTuple):
    line: Line
    edges: Edges
    type_size: float
    drawn: int  # its turn in the file


_Extent = tuple[float, float]


def reading_order(lines: list[Placed], depth: int = 0) -> list[Placed]:
    """Cut the page at gutters and at bands of white, again and again.

    Where no cut is possible, as on a skewed scan, the file's own order stands.
    """
    if len(lines) > 1 and depth < _DEEPEST_CUT:
        regions = _columns(lines)
        if len(regions) == 1:
            regions = _bands(lines)
        if len(regions) > 1:
            return [line for region in regions for line in reading_order(region, depth + 1)]
    return sorted(lines, key=lambda line: line.drawn)


def _columns(lines: list[Placed]) -> list[list[Placed]]:
    columns: list[list[Placed]] = []
    reach = -1.0
    for line in sorted(lines, key=lambda line: line.edges.left):
        if line.edges.left > reach + _GUTTER:
            columns.append([])
        columns[-1].append(line)
        reach = max(reach, line.edges.right)
    return columns


def _rows(lines: list[Placed]) -> list[list[Placed]]:
    rows: list[list[Placed]] = []
    reach = -1.0
    for line in sorted(lines, key=lambda line: line.edges.top):
        slack = (line.edges.bottom - line.edges.top) / 4  # tightly set lines overlap
        if line.edges.top + slack > reach:
            rows.append([])
        rows[-1].append(line)
        reach = max(reach, line.edges.bottom - slack)
    return rows


def _bands(lines: list[Placed]) -> list[list[Placed]]:
    """Rows, kept together for as long as a gutter runs through them all."""
    bands: list[list[Placed]] = []
    inked: list[_Extent] = []
    for row in _rows(lines):
        extents = [(line.edges.left, line.edges.right) for line in row]
        together = _merged(inked + extents)
        if bands and len(together) > 1 and (len(inked) > 1 or _is_close_below(bands[-1], row)):
            bands[-1] += row
            inked = together
        else:
            bands.append(row)
            inked = _merged(extents)
    return bands


def _is_close_below(band: list[Placed], row: list[Placed]) -> bool:
    above, below = band[-1].edges, row[0].edges
    return below.top - above.bottom < below.bottom - below.top


def _merged(extents: list[_Extent]) -> list[_Extent]:
    merged: list[_Extent] = []
    for left, right in sorted(extents):
        if merged and left <= merged[-1][1] + _GUTTER:
            merged[-1] = (merged[-1][0], max(merged[-1][1], right))
        else:
            merged.append((left, right))
    return merged
