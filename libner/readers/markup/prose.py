"""One walk over any marked-up text. A format only says what each element means."""

import re
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from lxml import etree

from libner.readers.cleaning import PARAGRAPH, clean, clean_line
from libner.readers.layout.pages import are_full_names, is_entry, parts_names
from libner.readers.markup.trees import Element
from libner.readers.source import Limits
from libner.readers.spans import PARAGRAPH_END, Edges, Folio, Name, PageImage, Span

_NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,3}(?:[-–,] ?\d{1,3})*|[*†‡]+)[\])]?")
_MARKED_WORD = re.compile(r"[^\W\d]{3}[.,;:!?'\"’”)]*\Z")  # longer than a unit such as km


class Part(Enum):
    INLINE = auto()  # adds no space
    WORD = auto()  # inline, but never glued to another of its kind
    BLOCK = auto()
    NOTE = auto()  # a block of its own, after the paragraph that it interrupts
    LINE_BREAK = auto()  # a wrap in a sentence, or the end of an entry in a list
    WRAP = auto()  # the end of a line in the original, which parts only a name from a name
    LEFT_OUT = auto()


class Entry(NamedTuple):
    """A name that is a block of its own, as in an index."""

    name: Name


class PageTurn(NamedTuple):
    label: str | None
    text: str = ""  # what stands in its place
    image: PageImage | None = None


class Raised(NamedTuple):
    """A superscript, left out if it is a note's mark that would stick to the word before it."""

    text: str


class _LineEnd(NamedTuple):
    """A wrap that the next line may yet show to part two names."""

    spans: list[Span]
    at: int
    above: str
    kind: Part


# A string stands in for the element and all that it holds; edges make it a word with a box.
Meaning = Part | Name | Entry | PageTurn | Raised | Edges | str


class Prose:
    """Collects the spans of one document from one or more trees."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._spans: list[Span] = []
        self._notes: list[Span] = []  # waiting for the end of the paragraph
        self._note_depth = 0
        self._names: list[Name | None] = [None]
        self._folio: Folio | None = None
        self._edges: Edges | None = None
        self._line = 0
        self._last_edges: Edges | None = None
        self._line_text = ""
        self._line_end: _LineEnd | None = None
        self._after_word = False

    def read(self, root: Element, meaning_of: Callable[[Element], Meaning]) -> "Prose":
        walk = etree.iterwalk(root, events=("start", "end"), tag=etree.Element)
        open_meanings: list[Meaning] = []
        for event, element in walk:
            if event == "start":
                meaning = meaning_of(element)
                open_meanings.append(meaning)
                if self._open(meaning):
                    self._write(element.text)
                else:
                    walk.skip_subtree()
            else:
                self._close(open_meanings.pop())
                self._write(element.tail if open_meanings else None)
        return self

    def spans(self) -> list[Span]:
        self._end_paragraph()
        return self._spans

    def _open(self, meaning: Meaning) -> bool:
        """Act on a start tag, and say whether the element's content is to be read."""
        if isinstance(meaning, PageTurn):
            self._turn_page(meaning.label, meaning.image)
            meaning = meaning.text
        if isinstance(meaning, str):
            self._write(meaning)
            return False
        if isinstance(meaning, Raised):
            return not (_NOTE_MARK.fullmatch(meaning.text) and _MARKED_WORD.search(self._line_text))
        if meaning is Part.BLOCK or isinstance(meaning, Entry):
            self._end_paragraph()
        elif meaning is Part.LINE_BREAK or meaning is Part.WRAP:
            self._end_line(meaning)
        elif meaning is Part.NOTE:
            self._note_depth += 1
            self._names.append(None)
            self._end_paragraph()
        elif self._after_word and _is_word(meaning):
            self._write(" ")
        if isinstance(meaning, Name | Entry):
            name = meaning.name if isinstance(meaning, Entry) else meaning
            self._names.append(self._names[-1] or name)  # the outermost is the whole name
        elif isinstance(meaning, Edges):
            self._enter_box(meaning)
        return meaning is not Part.LEFT_OUT

    def _close(self, meaning: Meaning) -> None:
        if meaning is Part.BLOCK or meaning is Part.NOTE or isinstance(meaning, Entry):
            self._end_paragraph()
        if meaning is Part.NOTE or isinstance(meaning, Name | Entry):
            self._names.pop()
        if meaning is Part.NOTE:
            self._note_depth -= 1
        if isinstance(meaning, Edges):
            self._edges = None
        self._after_word = self._after_word or _is_word(meaning)

    def _write(self, text: str | None) -> None:
        if text:
            span = Span(text, self._names[-1], self._folio, self._edges, self._line)
            (self._notes if self._note_depth else self._spans).append(span)
            self._line_text = (self._line_text + text)[-300:]
            self._after_word = False

    def _end_line(self, kind: Part) -> None:
        self._settle_line_end()
        spans = self._notes if self._note_depth else self._spans
        if kind is Part.LINE_BREAK and is_entry(self._line_text):
            self._write(PARAGRAPH)
        else:
            if not self._names[-1]:
                self._line_end = _LineEnd(spans, len(spans), self._line_text, kind)
            self._write("\n")
        self._line_text = ""

    def _settle_line_end(self) -> None:
        end, below = self._line_end, self._line_text
        is_listed = end and (end.kind is Part.LINE_BREAK or are_full_names(end.above, below))
        if end and is_listed and parts_names(end.above, below):
            end.spans[end.at] = PARAGRAPH_END
        self._line_end = None

    def _end_paragraph(self) -> None:
        self._settle_line_end()
        self._line_text, self._after_word = "", False
        if self._note_depth:
            self._notes.append(PARAGRAPH_END)
        else:
            self._spans += [PARAGRAPH_END, *self._notes]
            self._notes = []

    def _enter_box(self, edges: Edges) -> None:
        if self._last_edges and edges.left < self._last_edges.left:
            self._line += 1
        self._edges = self._last_edges = edges

    def _turn_page(self, label: str | None, image: PageImage | None) -> None:
        number = self._folio.number + 1 if self._folio else 1
        # What precedes the first break is a page too, unless that break opens page 1.
        if number == 1 and label not in ("1", "i") and any(s.text.strip() for s in self._spans):
            self._spans[:] = [span._replace(folio=Folio(1)) for span in self._spans]
            self._notes[:] = [span._replace(folio=Folio(1)) for span in self._notes]
            number = 2
        self._limits.check_pages(number)
        self._folio = Folio(number, label, image)


def _is_word(meaning: Meaning) -> bool:
    return meaning is Part.WORD or isinstance(meaning, Name | Edges)


def line_of(element: Element, meaning_of: Callable[[Element], Meaning], limits: Limits) -> str:
    """An element's reading text on one line and without its notes, as for a title."""

    def without_notes(inner: Element) -> Meaning:
        meaning = Part.INLINE if inner is element else meaning_of(inner)
        return Part.LEFT_OUT if meaning is Part.NOTE else meaning

    spans = Prose(limits).read(element, without_notes).spans()
    return clean_line(clean("".join(span.text for span in spans))[0]) or ""


def is_in_running_text(element: Element) -> bool:
    """Whether an element has text beside it, as opposed to being a field among fields."""
    parent, previous = element.getparent(), element.getprevious()
    beside = (
        element.tail,
        parent is not None and parent.text,
        previous is not None and previous.tail,
    )
    return any(text and not text.isspace() for text in beside)
