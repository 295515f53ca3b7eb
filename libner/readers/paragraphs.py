"""Whether a line end is only a wrap, or parts two things that must not fuse."""

import re
from collections.abc import Iterator
from itertools import pairwise

from libner.readers.hyphens import LINE_END_HYPHENS
from libner.readers.pages import Line

_PARTICLES = {"of", "the", "and", "de", "la", "le", "du", "da", "di", "van", "von", "der", "upon"}
_SENTENCE_END = re.compile(r"""[.!?:…]["'”’)\]_]*(?: ?\[?\d{1,3}\]?|[*†‡])?\Z""")
_TITLE_OR_INITIAL = re.compile(
    r"\b(?:[A-Z]|Mrs?|Ms|Messrs|Dr|St|Mt|Rev|Hon|Prof|Gen|Col|Capt|Lt|Lieut|Gov|Wm|Thos|Geo|v)\.\Z"
)
_BULLET = re.compile(r"[-*•◦▪‣–·]\s")
_NUMBERED = re.compile(r"\(?(?:(?:\d{1,3}|[IVX]{2,5})[.)]|[a-z]\))\s")
_LONGEST_WRAPPED_LINE = 200
_LONGEST_ENTRY = 8  # words


def ends_sentence(text: str) -> bool:
    tail = text[-16:].rstrip()
    return bool(_SENTENCE_END.search(tail)) and not _TITLE_OR_INITIAL.search(tail)


def ends_broken(text: str) -> bool:
    return text.endswith(LINE_END_HYPHENS) and text[-2:-1].isalnum()


def running_words(text: str) -> int:
    """How many words are in lower case and could not be part of a name or title."""
    return sum(word[0].islower() and word not in _PARTICLES for word in text[-300:].split())


def is_entry(text: str) -> bool:
    """Whether a line could stand alone in a list or an address."""
    words = text[:300].split()
    return (
        0 < len(words) <= _LONGEST_ENTRY
        and not words[0][0].islower()
        and words[-1].lower() not in _PARTICLES
        and not running_words(text)
        and not ends_broken(words[-1])
        and not _TITLE_OR_INITIAL.fullmatch(words[-1])
    )


def split_paragraphs(lines: list[Line]) -> Iterator[list[Line]]:
    """The paragraphs, list items and headings of lines that stand in one block."""
    if not lines:
        return
    block = _Shape(lines)
    paragraph = [lines[0]]
    for above, below in pairwise(lines):
        if block.parts(above, below):
            yield paragraph
            paragraph = []
        paragraph.append(below)
    yield paragraph


class _Shape:
    def __init__(self, lines: list[Line]) -> None:
        texts = [line.text for line in lines]
        self._width = max(map(len, texts))
        self._bulleted = sum(bool(_BULLET.match(text)) for text in texts) > 1
        self._numbered = sum(bool(_NUMBERED.match(text)) for text in texts) > 1
        self._is_list = _is_list(texts)

    def parts(self, above: Line, below: Line) -> bool:
        upper, lower = above.text, below.text
        if self._is_list or (self._bulleted and _BULLET.match(lower)):
            return True
        if self._numbered and _NUMBERED.match(lower) and not ends_broken(upper):
            return True
        if lower[:1].islower():
            return False
        is_short = len(upper) + len(lower[:40].partition(" ")[0]) < 0.8 * self._width
        if ends_sentence(upper):
            return is_short or self._width > _LONGEST_WRAPPED_LINE or _is_indented(above, below)
        if not (is_short and is_entry(upper)):
            return False
        is_set_apart = above.edges is not None or above.indent > below.indent + 8
        return is_set_apart or is_entry(lower) or self._width > _LONGEST_WRAPPED_LINE


def _is_list(texts: list[str]) -> bool:
    if not all(map(is_entry, texts)):
        return False
    if all(text.isupper() for text in texts):  # more often a wrapped headline
        return len(texts) > 3
    return len(texts) > 2 or all(1 < len(text.split()) < 4 for text in texts)


def _is_indented(above: Line, below: Line) -> bool:
    if above.edges and below.edges:
        character = (below.edges.right - below.edges.left) / max(1, len(below.text))
        return below.edges.left - above.edges.left > 1.5 * character
    return below.indent > above.indent + 1
