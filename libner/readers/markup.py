"""One walk over any marked-up text. A format only says what each element means."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from lxml import etree

from libner.readers.cleaning import PARAGRAPH
from libner.readers.limits import Limits
from libner.readers.paragraphs import is_entry
from libner.readers.spans import PARAGRAPH_END, Edges, Folio, Name, Span
from libner.readers.xml_files import Element


class Part(Enum):
    INLINE = auto()  # adds no space
    WORD = auto()  # inline, but never glued to another of its kind
    BLOCK = auto()
    NOTE = auto()  # a block of its own, after the paragraph that it interrupts
    LINE_BREAK = auto()  # a wrap in a sentence, or the end of an entry in a list
    LEFT_OUT = auto()


class Entry(NamedTuple):
    """A name that is a block of its own, as in an index."""

    name: Name


class PageTurn(NamedTuple):
    label: str | None
    text: str = ""  # what stands in its place


# A string stands in for the element and all that it holds; edges make it a word with a box.
Meaning = Part | Name | Entry | PageTurn | Edges | str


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
            self._turn_page(meaning.label)
            meaning = meaning.text
        if isinstance(meaning, str):
            self._write(meaning)
            return False
        if meaning is Part.BLOCK or isinstance(meaning, Entry):
            self._end_paragraph()
        elif meaning is Part.LINE_BREAK:
            self._write(PARAGRAPH if is_entry(self._line_text) else "\n")
            self._line_text = ""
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

    def _end_paragraph(self) -> None:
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

    def _turn_page(self, label: str | None) -> None:
        number = self._folio.number + 1 if self._folio else 1
        # What precedes the first break is a page too, unless that break opens page 1.
        if number == 1 and label not in ("1", "i") and any(s.text.strip() for s in self._spans):
            self._spans = [span._replace(folio=Folio(1)) for span in self._spans]
            self._notes = [span._replace(folio=Folio(1)) for span in self._notes]
            number = 2
        self._limits.check_pages(number)
        self._folio = Folio(number, label)


def _is_word(meaning: Meaning) -> bool:
    return meaning is Part.WORD or isinstance(meaning, Name | Edges)


def is_in_running_text(element: Element) -> bool:
    """Whether an element has text beside it, as opposed to being a field among fields."""
    parent, previous = element.getparent(), element.getprevious()
    beside = (
        element.tail,
        parent is not None and parent.text,
        previous is not None and previous.tail,
    )
    return any(text and not text.isspace() for text in beside)
