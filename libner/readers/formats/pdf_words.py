"""The words of a PDF page, each with its place, size and direction."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import pypdfium2 as pdfium

from libner.readers.hyphens import PDFIUM_HYPHEN
from libner.readers.pages import enclosing, scaled
from libner.readers.spans import Edges

_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")  # PDFium marks a line-end hyphen with these
_NOTE_MARK = re.compile(r"(?<=[^\W\d])[.,;:)”’]{0,2}([\d*†‡§][\d,*†‡§]{0,8}?)([,.;]?)\Z")
_UNMAPPED_BULLET = re.compile(r"[\0-\x1f\ue000-\uf8ff]")


class Token(NamedTuple):
    text: str
    edges: Edges  # on the page as it is shown
    upright: Edges  # on the page turned so that its text runs from left to right
    type_size: float
    quarter_turns: int


class Characters:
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

    def tokens(self) -> Iterator[Token]:
        # Asked for one by one, since positions in PDFium's own string drift from its numbering.
        codes = [pdfium.raw.FPDFText_GetUnicode(self._handle, at) for at in range(self._count)]
        text = "".join([chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes])
        for match in _WORD.finditer(text):
            word, (start, end) = match[0], match.span()
            mark = _NOTE_MARK.search(text, max(start, end - 16), end)
            if mark and self._is_raised(mark.start(1), start):
                word, end = text[start : mark.start(1)] + mark[2], mark.start(1)
            if token := self._token(word, start, end - 1):
                yield token

    def are_hidden(self) -> bool:
        drawn = (pdfium.raw.FPDFText_GetTextObject(self._handle, self._count // n) for n in (2, 3))
        modes = {pdfium.raw.FPDFTextObj_GetTextRenderMode(text) for text in drawn if text}
        return modes == {pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE}

    def _token(self, text: str, first: int, last: int) -> Token | None:
        edges = enclosing((self._edges(first), self._edges(last)))
        if not edges:
            return None
        size, turns = self._type_of((first + last) // 2)
        if text[-1] in "\x02\ufffe":
            text = text[:-1] + PDFIUM_HYPHEN
        elif _UNMAPPED_BULLET.fullmatch(text):
            text = "•"
        if not text.isascii():  # characters beyond the basic plane come in two halves
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return Token(text, _turned(edges, self._page_turns), _turned(edges, turns), size, turns)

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
