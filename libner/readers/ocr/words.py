"""A page from Tesseract's table of words, without what it made of pictures, stains and specks."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from libner.readers.layout.pages import Block, Line, Word, scaled
from libner.readers.spans import Edges

LOW_CONFIDENCE = 75  # of 100; sound print gives about 95, and the wrong language 60 to 70

_SURE = 85
_NOISE = 35  # a paragraph with less is no print
_LONG_WORD = re.compile(r"[^\W\d_]{7}")  # what is made of a picture comes in shorter scraps
_FEWEST_IN_PRINT = 10  # sure words, for a page whose doubtful lines are text too
_LETTERS = re.compile(r"[^\W\d_]{3}|[\u3040-\u9fff\uac00-\ud7af]|\d{4}")


class _Word(NamedTuple):
    block: int
    paragraph: int
    line: int
    edges: Edges | None
    confidence: float
    text: str

    @property
    def is_sure(self) -> bool:
        return self.confidence >= _SURE and bool(_LETTERS.search(self.text))


class Reading(NamedTuple):
    blocks: list[Block]
    confidence: int | None  # None for a page without writing

    @property
    def is_unsure(self) -> bool:
        return self.confidence is not None and self.confidence < LOW_CONFIDENCE


def _words(table: str) -> Iterator[_Word]:
    page, *rows = (row.split("\t") for row in table.split("\n"))
    size = [float(side) for side in page[5:7]]
    for row in rows:
        block, paragraph, line, left, top, width, height = map(int, row[:7])
        edges = scaled((left, top, left + width, top + height), size)
        yield _Word(block, paragraph, line, edges, float(row[7]), row[8].strip())


def _confidence(words: list[_Word]) -> float:
    """By letters, so that specks count for little."""
    letters = sum(len(word.text) for word in words)
    return sum(word.confidence * len(word.text) for word in words) / letters if letters else 0


def _grouped(words: list[_Word], depth: int) -> list[list[_Word]]:
    """Into blocks (1), paragraphs (2) or lines (3)."""
    return [list(group) for _, group in groupby(words, key=lambda word: word[:depth])]


def _is_lettering(line: list[_Word]) -> bool:
    """Whether a line on a picture is a caption or a sign."""
    sure = sum(len(word.text) for word in line if word.is_sure)
    return sure > 3 and _confidence(line) >= LOW_CONFIDENCE


def _without_noise(words: list[_Word]) -> list[_Word]:
    is_print = sum(word.is_sure for word in words) >= _FEWEST_IN_PRINT
    kept = []
    for paragraph in _grouped(words, 2):
        confidence = _confidence(paragraph)
        has_word = any(word.is_sure or _LONG_WORD.search(word.text) for word in paragraph)
        if is_print and confidence >= (_NOISE if has_word else LOW_CONFIDENCE):
            kept += paragraph
            continue
        lines = _grouped(paragraph, 3)
        lettering = [word for line in lines if _is_lettering(line) for word in line]
        kept += paragraph if lettering and confidence >= LOW_CONFIDENCE else lettering
    return kept


def _looks_written(words: list[_Word]) -> bool:
    """Handwriting and print that is upside down come in lines of words; a picture's noise not."""
    counts = (sum(len(word.text) > 3 for word in line) for line in _grouped(words, 3))
    return sum(count for count in counts if count > 2) >= _FEWEST_IN_PRINT


def reading_of(table: str) -> Reading:
    words = list(_words(table))
    kept = _without_noise(words)
    blocks = [
        Block([Line([Word(w.text, w.edges) for w in line]) for line in _grouped(paragraph, 3)])
        for paragraph in _grouped(kept, 2)
    ]
    judged = words if _looks_written(words) else kept
    return Reading(blocks, round(_confidence(judged)) if judged else None)
