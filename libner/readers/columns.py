"""Reading order for lines that come with nothing but their places on the page."""

from typing import NamedTuple

from libner.readers.pages import Line, enclosing
from libner.readers.spans import Edges

_GUTTER = 0.008  # the narrowest, as a fraction of the page's width
_LOWEST_FIGURE = 0.06  # of the page's height
_DEEPEST_CUT = 12


class Placed(NamedTuple):
    line: Line
    edges: Edges
    type_size: float
    drawn: int  # its turn in the file


_Extent = tuple[float, float]


class _Stack(NamedTuple):
    """Lines that were drawn one under another, which no cut should part."""

    lines: list[Placed]
    edges: Edges

    @property
    def line_height(self) -> float:
        return self.lines[0].edges.bottom - self.lines[0].edges.top


def reading_order(lines: list[Placed]) -> list[Placed]:
    stacks: list[list[Placed]] = []
    for line in lines:
        if stacks and _is_next_line(stacks[-1][-1].edges, line.edges):
            stacks[-1].append(line)
        else:
            stacks.append([line])
    boxed = [_Stack(stack, enclosing(p.edges for p in stack) or stack[0].edges) for stack in stacks]
    return [line for stack in _cut(boxed, 0) for line in stack.lines]


def _is_next_line(above: Edges, below: Edges) -> bool:
    height = above.bottom - above.top
    is_aligned = abs(above.left - below.left) < 3 * height and below.left < above.right
    return is_aligned and height / 2 < below.bottom - above.bottom < 1.6 * height


def _cut(stacks: list[_Stack], depth: int) -> list[_Stack]:
    """Cut at gutters and bands of white, again and again; failing that, keep the file's order."""
    if len(stacks) > 1 and depth < _DEEPEST_CUT:
        for cut in (_around_figures, _columns, _bands):
            if len(regions := cut(stacks)) > 1:
                return [stack for region in regions for stack in _cut(region, depth + 1)]
    return sorted(stacks, key=lambda stack: stack.lines[0].drawn)


def _around_figures(stacks: list[_Stack]) -> list[list[_Stack]]:
    """Columns start afresh under a picture as wide as all of them."""
    regions: list[list[_Stack]] = []
    reach = -1.0
    for stack in sorted(stacks, key=lambda stack: stack.edges.top):
        if stack.edges.top > reach + _LOWEST_FIGURE:
            regions.append([])
        regions[-1].append(stack)
        reach = max(reach, stack.edges.bottom)
    return regions


def _columns(stacks: list[_Stack]) -> list[list[_Stack]]:
    columns: list[list[_Stack]] = []
    reach = -1.0
    for stack in sorted(stacks, key=lambda stack: stack.edges.left):
        if stack.edges.left > reach + _GUTTER:
            columns.append([])
        columns[-1].append(stack)
        reach = max(reach, stack.edges.right)
    return columns


def _rows(stacks: list[_Stack]) -> list[list[_Stack]]:
    rows: list[list[_Stack]] = []
    reach = -1.0
    for stack in sorted(stacks, key=lambda stack: stack.edges.top):
        slack = stack.line_height / 4  # tightly set lines overlap
        if stack.edges.top + slack > reach:
            rows.append([])
        rows[-1].append(stack)
        reach = max(reach, stack.edges.bottom - slack)
    return rows


def _bands(stacks: list[_Stack]) -> list[list[_Stack]]:
    """Rows, kept together for as long as a gutter runs through them all."""
    bands: list[list[_Stack]] = []
    inked: list[_Extent] = []
    for row in _rows(stacks):
        extents = [(stack.edges.left, stack.edges.right) for stack in row]
        together = _merged(inked + extents)
        if bands and len(together) > 1 and (len(inked) > 1 or _is_close_below(bands[-1], row)):
            bands[-1] += row
            inked = together
        else:
            bands.append(row)
            inked = _merged(extents)
    return bands


def _is_close_below(band: list[_Stack], row: list[_Stack]) -> bool:
    return row[0].edges.top - band[-1].edges.bottom < row[0].line_height


def _merged(extents: list[_Extent]) -> list[_Extent]:
    merged: list[_Extent] = []
    for left, right in sorted(extents):
        if merged and left <= merged[-1][1] + _GUTTER:
            merged[-1] = (merged[-1][0], max(merged[-1][1], right))
        else:
            merged.append((left, right))
    return merged
