"""Columns of prose that spaces hold side by side, as `pdftotext -layout` writes them."""

import re
from collections import Counter
from itertools import groupby

from libner.readers.paragraphs import running_words

_GAP = re.compile(r"(?<! ) {2,}+(?=\S)")
_DRIFT = 4  # characters by which a column's left edge may wander
_FEWEST_ROWS = 3
_MOST_COLUMNS = 6
_WIDEST_PAGE = 400

_Row = tuple[str, str]


def one_column(lines: list[str], columns: int = _MOST_COLUMNS) -> list[str]:
    """A page's lines in reading order. Tables stay as they are."""
    starts = Counter(
        gap.end()
        for line in lines
        if "   " in line and len(line) < _WIDEST_PAGE
        for gap in _GAP.finditer(line)
        if _is_prose(line[: gap.start()]) and _is_prose(line[gap.end() :])
    )
    if columns == 1 or starts.total() < _FEWEST_ROWS:
        return lines
    edge = starts.most_common(1)[0][0]
    ordered: list[str] = []
    for is_cut, group in groupby(lines, key=lambda line: _cut(line, edge) is not None):
        run = list(group)
        ordered += _unfolded(run, edge, columns) if is_cut else run
    return ordered


def _unfolded(lines: list[str], edge: int, columns: int) -> list[str]:
    start, end = _without_lone_lines(lines)
    rows: list[_Row] = [row for line in lines[start:end] if (row := _cut(line, edge))]
    full = [row for row in rows if all(map(_is_prose, row))]
    sides = [[row[side] for row in rows] for side in (0, 1)]
    # The lines of a column go on with the sentence above; a table's cells seldom do.
    going_on = [sum(line.lstrip()[:1].islower() for line in side) for side in sides]
    if len(full) < _FEWEST_ROWS or min(going_on) < len(full) / 4:
        return lines
    left, right = ("\n".join(side).strip("\n").split("\n") for side in sides)
    unfolded = one_column(left, columns - 1) + one_column(right, columns - 1)
    return [*lines[:start], *unfolded, *lines[end:]]


def _without_lone_lines(lines: list[str]) -> tuple[int, int]:
    """A line on its own above or below the columns is a running head or a page number."""
    filled = [at for at, line in enumerate(lines) if line.strip()]
    if len(filled) < _FEWEST_ROWS:
        return 0, 0
    first = filled[1] if filled[1] > filled[0] + 1 else filled[0]
    last = filled[-2] if filled[-2] < filled[-1] - 1 else filled[-1]
    return first, last + 1


def _cut(line: str, edge: int) -> _Row | None:
    """The two sides of a line, or None if it runs across the gutter."""
    if len(line.rstrip()) < edge:
        return line.rstrip(), ""
    for gap in _GAP.finditer(line):
        if gap.start() < edge + _DRIFT and gap.end() >= edge - _DRIFT:
            return line[: gap.start()], line[min(gap.end(), max(edge, gap.start())) :]
    return None


def _is_prose(text: str) -> bool:
    return len(text.split()) > 3 and running_words(text) > 0
