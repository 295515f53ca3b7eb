"""From the characters of a PDF page to words, lines and blocks in reading order."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import pypdfium2 as pdfium

from libner.readers.columns import Placed, reading_order
from libner.readers.pages import Block, Line, Word, enclosing, scaled
from libner.readers.spans import Edges

_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")  # PDFium marks a line-end hyphen with these
_NOTE_MARK = re.compile(r"(?<=[^\W\d])[.,;:)”’]{0,2}([\d*†‡§][\d,*†‡§]{0,8})\Z")
_UNMAPPED_BULLET = re.compile(r"[\0-\x1f\ue000-\uf8ff]")
_WIDEST_SPACE = 1.0  # in line heights; a wider gap may part columns or cells


class _Token(NamedTuple):
    text: str
    edges: Edges  # on the page as it is shown
    upright: Edges  # on the page turned so that its text runs from left to right
    type_size: float
    quarter_turns: int


def blocks_of(page: pdfium.PdfPage) -> list[Block]:
    with closing(page.get_textpage()) as text_page:
        characters = _Characters(page, text_page)
        tokens = list(characters.tokens())
    if not tokens:
        return []
    usual_turns = Counter(token.quarter_turns for token in tokens).most_common(1)[0][0]
    aspect = characters.aspect(usual_turns)
    lines = _lines([token for token in tokens if token.quarter_turns == usual_turns], aspect)
    blocks = _blocks(reading_order(lines))
    sideways = [token for token in tokens if token.quarter_turns != usual_turns]
    for placed in _lines(sideways, 1 / aspect):
        edges = placed.line.edges
        is_stamp = edges is not None and (edges.right < 0.1 or edges.left > 0.9)
        blocks.append(Block([placed.line], "margin" if is_stamp else "aside"))
    return blocks


class _Characters:
    def __init__(self, page: pdfium.PdfPage, text_page: pdfium.PdfTextPage) -> None:
        self._handle = text_page.raw
        self._count = max(0, text_page.count_chars())
        self._left, bottom, right, self._top = page.get_bbox()
        self._size = (right - self._left, self._top - bottom)
        self._page_turns = max(0, pdfium.raw.FPDFPage_GetRotation(page))
        self._rectangle, self._matrix = pdfium.raw.FS_RECTF(), pdfium.raw.FS_MATRIX()

    def aspect(self, quarter_turns: int) -> float:
        """Height over width of the page when text at that angle is upright."""
        width, height = self._size
        return float(width / height if quarter_turns % 2 else height / width)

    def tokens(self) -> Iterator[_Token]:
        # Asked for one by one, since positions in PDFium's own string drift from its numbering.
        codes = [pdfium.raw.FPDFText_GetUnicode(self._handle, at) for at in range(self._count)]
        text = "".join([chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes])
        for match in _WORD.finditer(text):
            start, end = match.span()
            if (mark := _NOTE_MARK.search(match[0][-16:])) and self._is_raised(end - 1, start):
                end -= len(mark[1])
            if token := self._token(text[start:end], start, end - 1):
                yield token

    def _token(self, text: str, first: int, last: int) -> _Token | None:
        edges = enclosing((self._edges(first), self._edges(last)))
        if not edges:
            return None
        size, turns = self._type_of((first + last) // 2)
        if text[-1] in "\x02\ufffe":
            text = text[:-1] + "-"
        elif _UNMAPPED_BULLET.fullmatch(text):
            text = "•"
        if not text.isascii():  # characters beyond the basic plane come in two halves
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return _Token(text, _turned(edges, self._page_turns), _turned(edges, turns), size, turns)

    def _edges(self, at: int) -> Edges | None:
        box = self._rectangle
        if not pdfium.raw.FPDFText_GetLooseCharBox(self._handle, at, box):
            return None
        left, top = self._left, self._top
        corners = (box.left - left, top - box.top, box.right - left, top - box.bottom)
        return scaled(corners, self._size) if math.isfinite(sum(corners)) else None

    def _type_of(self, at: int) -> tuple[float, int]:
        """A character's size in points, and the clockwise quarter turns that set it upright."""
        matrix = self._matrix
        pdfium.raw.FPDFText_GetMatrix(self._handle, at, matrix)
        size = pdfium.raw.FPDFText_GetFontSize(self._handle, at) * math.hypot(matrix.c, matrix.d)
        if abs(matrix.a) >= abs(matrix.b):
            return abs(size), 0 if matrix.a >= 0 else 2
        return abs(size), 1 if matrix.b > 0 else 3

    def _is_raised(self, at: int, beside: int) -> bool:
        mark, letter = self._edges(at), self._edges(beside)
        is_smaller = self._type_of(at)[0] < 0.85 * self._type_of(beside)[0]
        return bool(is_smaller and mark and letter and mark.bottom < letter.bottom)


def _turned(edges: Edges, quarter_turns: int) -> Edges:
    for _ in range(quarter_turns):
        edges = Edges(1 - edges.bottom, edges.left, 1 - edges.top, edges.right)
    return edges


def _lines(tokens: list[_Token], aspect: float) -> list[Placed]:
    """Runs of words that were drawn one after another along a line, without a wide gap."""
    runs: list[list[_Token]] = []
    for token in tokens:
        if runs and _follows(runs[-1], token, aspect):
            runs[-1].append(token)
        else:
            runs.append([token])
    return [
        Placed(
            Line([Word(token.text, token.edges) for token in run]),
            enclosing(token.upright for token in run) or run[0].upright,
            median(token.type_size for token in run),
            drawn,
        )
        for drawn, run in enumerate(runs)
    ]


def _follows(run: list[_Token], token: _Token, aspect: float) -> bool:
    before, after = run[-1].upright, token.upright
    if not _on_one_line(before, after) or after.right < before.left:
        return False
    height = max(before.bottom - before.top, after.bottom - after.top) * aspect
    is_list_mark = len(run) == 1 and len(run[0].text) <= 3 and not run[0].text.isalpha()
    return after.left - before.right < _WIDEST_SPACE * height * (3 if is_list_mark else 1)


def _on_one_line(one: Edges, other: Edges) -> bool:
    shared = min(one.bottom, other.bottom) - max(one.top, other.top)
    return shared >= min(one.bottom - one.top, other.bottom - other.top) / 2


def _blocks(lines: list[Placed]) -> list[Block]:
    lines = _rejoined(lines)
    steps = [below.edges.bottom - above.edges.bottom for above, below in pairwise(lines)]
    usual_step = median([step for step in steps if step > 0] or [0])
    groups = [lines[:1]]
    for above, below in pairwise(lines):
        if not _in_one_block(above, below, usual_step):
            groups.append([])
        groups[-1].append(below)
    return [
        Block([placed.line for placed in group], "body", median(p.type_size for p in group))
        for group in groups
    ]


def _rejoined(lines: list[Placed]) -> list[Placed]:
    """A gap that turned out to be no gutter is a wide space in a justified line, or parts cells."""
    joined: list[Placed] = []
    for placed in lines:
        last = joined[-1] if joined else None
        if last and _is_wide_space(last.edges, placed.edges):
            last.line.words += placed.line.words
            joined[-1] = last._replace(edges=enclosing((last.edges, placed.edges)) or last.edges)
        else:
            joined.append(placed)
    return joined


def _is_wide_space(before: Edges, after: Edges) -> bool:
    gap = after.left - before.right
    return _on_one_line(before, after) and -0.01 < gap < 3 * (after.bottom - after.top)


def _in_one_block(above: Placed, below: Placed, usual_step: float) -> bool:
    a, b = above.edges, below.edges
    height = max(a.bottom - a.top, b.bottom - b.top)
    widest_step = max(1.4 * height, min(1.25 * usual_step, 2.6 * height))
    if not 0 < b.bottom - a.bottom <= widest_step or b.left > a.right or a.left > b.right:
        return False
    sizes = above.type_size, below.type_size
    # The sizes in a scan's hidden text vary from line to line.
    return min(sizes) > 0.9 * max(sizes) or (
        below.line.text[:1].islower()
        and min(sizes) > 0.7 * max(sizes)
        and b.top - a.bottom < height / 3
    )
