"""A printed page as blocks of lines of words, and where its paragraphs end."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal

from libner.readers.cleaning import LINE_END_HYPHENS
from libner.readers.spans import Edges, Name, PageImage

Role = Literal["body", "heading", "cell", "aside", "margin"]  # "margin" is left out of the text

_PARTICLES = {"of", "the", "and", "de", "la", "le", "du", "da", "di", "van", "von", "der", "upon"}
_SENTENCE_END = re.compile(r"""[.!?:…]["'”’)\]_]*(?: ?\[?\d{1,3}\]?|[*†‡])?\Z""")
_TITLE_OR_INITIAL = re.compile(
    r"\b(?:[A-Z]|Mrs?|Ms|Messrs|Dr|St|Mt|Rev|Hon|Prof|Gen|Col|Capt|Lt|Lieut|Gov|Wm|Thos|Geo|v)\.\Z"
)
_DASH = re.compile("--|—")
_BULLET = re.compile(r"[-*•◦▪‣–·]\s")
_NUMBERED = re.compile(r"\(?(?:(?:\d{1,3}|[IVX]{2,5})[.)]|[a-z]\))\s")
_INVERTED = re.compile(r"[^\W\d_a-z][\w'’-]+, [^\W\d_a-z]")
_LONGEST_WRAPPED_LINE = 200
_LONGEST_ENTRY = 8  # words


@dataclass(slots=True)
class Word:
    text: str
    edges: Edges | None = None
    name: Name | None = None


@dataclass
class Line:
    words: list[Word]
    indent: int = 0  # in characters, where there are no coordinates

    @cached_property
    def text(self) -> str:
        return " ".join([word.text for word in self.words])

    @cached_property
    def edges(self) -> Edges | None:
        return enclosing(word.edges for word in self.words)


@dataclass
class Block:
    lines: list[Line]
    role: Role = "body"
    type_size: float | None = None


@dataclass
class Sheet:
    number: int
    label: str | None = None
    blocks: list[Block] = field(default_factory=list)
    anchors: dict[str, range] = field(default_factory=dict)  # the words under each ID, counted
    image: PageImage | None = None


def enclosing(boxes: Iterable[Edges | None]) -> Edges | None:
    if known := [box for box in boxes if box]:
        lefts, tops, rights, bottoms = zip(*known, strict=True)
        return Edges(min(lefts), min(tops), max(rights), max(bottoms))
    return None


def numbers(*values: str | None) -> list[float]:
    """The values as numbers, or nothing if one is missing or is no number."""
    try:
        found = [float(value or "") for value in values]
    except ValueError:
        return []
    return found if math.isfinite(sum(found)) else []


def scaled(corners: Sequence[float], size: Sequence[float]) -> Edges | None:
    """Two opposite corners (x, y, x, y) as fractions of a page of that width and height."""
    if len(corners) != 4 or len(size) != 2 or size[0] <= 0 or size[1] <= 0:
        return None
    x0, x1 = corners[0] / size[0], corners[2] / size[0]
    y0, y1 = corners[1] / size[1], corners[3] / size[1]
    sides = (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
    if sides[0] >= 0 and sides[1] >= 0 and sides[2] <= 1 and sides[3] <= 1:
        return Edges(*sides)
    return Edges(*(min(1.0, max(0.0, side)) for side in sides))


def words_in(text: str, edges: Edges | None, name: Name | None = None) -> list[Word]:
    """The words of a text that has one box for all of it, each with its share of the box."""
    text = text.strip()
    if " " not in text or edges is None:
        return [Word(text, edges, name)] if text else []
    left, top, right, bottom = edges
    step = (right - left) / len(text)
    return [
        Word(
            word[0], Edges(left + step * word.start(), top, left + step * word.end(), bottom), name
        )
        for word in re.finditer(r"\S+", text)
    ]


def ends_sentence(text: str) -> bool:
    tail = text[-16:].rstrip()
    return bool(_SENTENCE_END.search(tail)) and not _TITLE_OR_INITIAL.search(tail)


def ends_broken(text: str) -> bool:
    return text.endswith(LINE_END_HYPHENS) and text[-2:-1].isalnum()


def ends_open(text: str) -> bool:
    """Whether a line ends where no item of a list would."""
    words = text[-40:].split()
    return len(words) > 2 and words[-1] in _PARTICLES - {"and"}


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


def parts_names(upper: str, lower: str) -> bool:
    """Whether one line ends in a capital and the next opens with a full name of its own."""
    before, after = upper[-80:].split()[-1:], lower[:80].split()[:2]
    if not before or len(after) < 2 or _TITLE_OR_INITIAL.search(before[0]):
        return False
    is_capitalised = all(word[0].isupper() and not word.isupper() for word in before + after)
    return is_capitalised and after[0][-1].isalpha() and not _DASH.search(after[0])


def are_full_names(*lines: str) -> bool:
    return all(is_entry(line) and 1 < len(line.split()) < 4 for line in lines)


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
        # Only without coordinates are characters a good measure of a line.
        is_typed = len(lines) > 1 and lines[0].edges is None
        self._is_list = _is_list(texts, is_typed)
        self._is_unwrapped = _is_mostly_entries(texts) or (is_typed and self._is_ragged(texts))
        self._labels = {
            id(line)
            for line, following in pairwise(lines if is_typed else ())
            if self._is_label(line.text, following.text)
        }

    def _has_room(self, upper: str, lower: str, share: float = 0.8) -> bool:
        """Whether the next word would have fitted on the line."""
        return len(upper) + len(lower[:40].partition(" ")[0]) < share * self._width

    def _is_ragged(self, texts: list[str]) -> bool:
        """As a list, an index, verse, or a text with a paragraph on each line."""
        if len(texts) < 4 or sum(text[:1].islower() for text in texts) > len(texts) / 10:
            return False
        return 3 * sum(self._has_room(*pair, 0.9) for pair in pairwise(texts)) >= len(texts) - 1

    def _is_label(self, text: str, following: str) -> bool:
        """A speaker or a heading, in capitals on a line of its own."""
        if not text.isupper() or following.isupper() or following[:1].islower():
            return False
        return len(text) > 3 and self._has_room(text, following) and is_entry(text)

    def parts(self, above: Line, below: Line) -> bool:
        upper, lower = above.text, below.text
        if self._is_list or (self._bulleted and _BULLET.match(lower)):
            return True
        if self._numbered and _NUMBERED.match(lower) and not ends_broken(upper):
            return True
        if lower[:1].islower():
            return False
        if id(above) in self._labels or (id(below) in self._labels and not upper.isupper()):
            return not ends_broken(upper)
        if self._is_unwrapped and not _may_go_on(upper, lower):
            return True
        is_short = self._has_room(upper, lower)
        if ends_sentence(upper):
            return is_short or self._width > _LONGEST_WRAPPED_LINE or _is_indented(above, below)
        if not (is_short and is_entry(upper)):
            return False
        is_set_apart = above.edges is not None or above.indent > below.indent + 8
        if is_set_apart or is_entry(lower) or self._width > _LONGEST_WRAPPED_LINE:
            return True
        is_heading = self._is_unwrapped and 5 * len(upper) < self._width
        return are_full_names(upper) and (is_heading or parts_names(upper, lower))


def _may_go_on(upper: str, lower: str) -> bool:
    """Whether a name or a phrase seems to be wrapped here, however short the line."""
    last = upper[-40:].split()[-1]
    if ends_broken(last) or last in _PARTICLES or _TITLE_OR_INITIAL.search(last):
        return True
    if last[0].islower():
        return not ends_sentence(upper) and not is_entry(lower) and running_words(upper) > 2
    is_open = last[0].isupper() and last[-1].isalpha() and not parts_names(upper, lower)
    return is_open and not (upper == last and is_entry(lower))


def _is_mostly_entries(texts: list[str]) -> bool:
    if len(texts) < 4 or any(text[:1].islower() for text in texts):
        return False
    return sum(map(is_entry, texts)) >= 0.7 * len(texts) and not _are_run_in(texts)


def _is_list(texts: list[str], is_typed: bool) -> bool:
    if len(texts) > 2 and all(map(_INVERTED.match, texts)):  # an index
        return True
    if not all(map(is_entry, texts)):
        return False
    if _are_run_in(texts):
        return False
    if all(text.isupper() for text in texts):  # more often a wrapped headline
        has_particle = any(text.split()[0].lower() in _PARTICLES for text in texts)
        is_roll = is_typed and len(texts) > 2 and are_full_names(*texts) and not has_particle
        return is_roll or len(texts) > 3
    return len(texts) > 2 or are_full_names(*texts)


def _are_run_in(texts: list[str]) -> bool:
    """Full names one after another with commas between, wrapped as any prose is."""
    items = [item.split() for text in texts for item in re.split("[,;]", text)[1:-1]]
    inner = sum(len(item) > 1 and item[-1].isalpha() for item in items)
    openings = [len(re.split("[,;]", text)[0].split()) for text in texts]
    return 2 * inner >= len(texts) and openings[0] > 1 and 1 in openings


def _is_indented(above: Line, below: Line) -> bool:
    if above.edges and below.edges:
        character = (below.edges.right - below.edges.left) / max(1, len(below.text))
        return below.edges.left - above.edges.left > 1.5 * character
    return below.indent > above.indent + 1
