"""The plain types that travel from the readers, through the tagger, to the index."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, Literal, NamedTuple

PARAGRAPH_BREAK = "\n\n"
DESCRIPTION_FORMATS = ("marc", "mods", "dc", "ead")


class Page(NamedTuple):
    start: int  # where it begins in the document's text
    number: int  # counted from 1
    label: str | None = None  # as printed
    image_kind: Literal["file", "pdf", "iiif", "url"] | None = None  # "iiif" is an image service
    image: str | None = None  # a path from the collection's root, or an http(s) address
    image_frame: int | None = None  # which page of a PDF or TIFF, counted from 1


class Section(NamedTuple):
    """A component of a finding aid. It reaches as far as the next one's start."""

    start: int
    series: str | None = None  # the titles of the components that it is part of
    title: str | None = None
    location: str | None = None  # such as "Box 3, Folder 12"
    date: str | None = None
    date_end: str | None = None


RECORD_SECTION = "Catalogue record"  # the title of the section that an item's record makes


class Box(NamedTuple):
    """In fractions of the page, from its top left corner."""

    page: int
    x: float
    y: float
    width: float
    height: float


Role = Literal["subject", "speaker", "creator"]


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    type: str
    score: float = 1.0
    source: Literal["model", "document", "curator"] = "model"
    authority: str | None = None
    role: Role = "subject"  # as the file gives it; `libner.names.referents` works out the rest
    is_family: bool = False


def merge_mentions(given: Sequence[Mention], found: Sequence[Mention]) -> list[Mention]:
    """The names that the source gives win over the model's wherever they overlap."""
    ends = [mention.end for mention in given]

    def is_free(mention: Mention) -> bool:
        at = bisect_right(ends, mention.start)
        return at == len(given) or given[at].start >= mention.end

    return sorted([*given, *filter(is_free, found)], key=lambda mention: mention.start)


class Layout:
    """Where a document's words stand on its pages; in arrays, since a book has a million."""

    def __init__(self) -> None:
        self.pages: list[Page] = []
        self.sections: list[Section] = []
        self.pages_without_text: list[int] = []  # the numbers of those that need OCR
        self.record_start: int | None = None  # of its item's record, which follows the last page
        self.ocr_remedy: str | None = None  # what would have those read
        self._starts, self._ends = array("I"), array("I")
        self._lines, self._page_numbers = array("I"), array("I")
        self._edges = array("f")

    def add_word(self, start: int, end: int, line: int, box: Box) -> None:
        """Words come in text order. Each half of a broken word is added with its own line."""
        self._starts.append(start)
        self._ends.append(end)
        self._lines.append(line)
        self._page_numbers.append(box.page)
        self._edges.extend((box.x, box.y, box.x + box.width, box.y + box.height))

    def words(self) -> Iterator[tuple[Any, ...]]:
        """Each one's page, start, end and line, then its left, top, right and bottom edge."""
        edges = [self._edges[side::4] for side in range(4)]
        return zip(self._page_numbers, self._starts, self._ends, self._lines, *edges, strict=True)

    def page_at(self, offset: int) -> Page | None:
        if self.record_start is not None and offset >= self.record_start:
            return None
        at = bisect_right(self.pages, offset, key=attrgetter("start"))
        return self.pages[at - 1] if at else None

    def boxes(self, start: int, end: int) -> list[Box]:
        """One box for each printed line that the span touches."""
        if not self._starts:
            return []
        lines: dict[tuple[int, int], list[array[float]]] = {}
        for at in range(bisect_right(self._ends, start), bisect_left(self._starts, end)):
            edges = self._edges[4 * at : 4 * at + 4]
            lines.setdefault((self._page_numbers[at], self._lines[at]), []).append(edges)
        boxes = []
        for (page, _), words in lines.items():
            lefts, tops, rights, bottoms = zip(*words, strict=True)
            x, y = min(lefts), min(tops)
            sides = (x, y, max(rights) - x, max(bottoms) - y)
            boxes.append(Box(page, *(round(side, 5) for side in sides)))
        return boxes


@dataclass
class Metadata:
    title: str | None = None
    container: str | None = None
    creator: str | None = None
    date: str | None = None
    date_end: str | None = None
    date_text: str | None = None
    language: str | None = None
    identifier: str | None = None
    url: str | None = None


METADATA_FIELDS = tuple(column.name for column in fields(Metadata))


@dataclass
class Document:
    format: str
    text: str  # paragraphs with PARAGRAPH_BREAK between them and no line break inside
    record: str | None = None  # which one, in a file of several; unique there
    metadata: Metadata = field(default_factory=Metadata)
    layout: Layout = field(default_factory=Layout)
    mentions: list[Mention] = field(default_factory=list)  # in order, never overlapping
    is_description: bool = False  # of other material, whose language the metadata gives
    text_language: str | None = None  # a description's own
    file_kind: str | None = None  # its file's module in `readers.formats`, such as "archives"

    @property
    def own_text(self) -> str:
        """Without its item's record."""
        return self.text[: self.layout.record_start]

    @property
    def words(self) -> int:
        return self.text.count(" ") + self.text.count(PARAGRAPH_BREAK) + 1

    def as_json(self, path: str) -> dict[str, Any]:
        head = {"path": path, "record": self.record, "format": self.format}
        return {**head, **vars(self.metadata), "text": self.text}
