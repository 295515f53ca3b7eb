"""ALTO 1 to 4, in the order in which each page is to be read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from lxml import etree

from libner.documents import Document
from libner.languages import prevailing_languages
from libner.readers.cleaning import LINE_END_HYPHENS, SOFT_HYPHEN, TRUE_HYPHEN
from libner.readers.layout.flow import spans_of_pages
from libner.readers.layout.pages import Block, Line, Role, Sheet, Word, numbers, scaled, words_in
from libner.readers.markup.trees import Element, inherited, parse_xml
from libner.readers.ocr.neighbours import images_of_pages
from libner.readers.source import Source
from libner.readers.spans import Name, authority_uri, compose, describe_scan, entity_type

_PLACEHOLDER = "no_text"
_MARGIN_LABELS = ("runningtitle", "running title", "numberingzone", "pagenumber", "quiremarks")
_MOST_WORDS_IN_A_MARGIN = 20  # more is body text that the print space missed
_MOST_NOISE = 4  # words between the halves of a broken word

_BLOCKS = ("textblock", "composedblock", "illustration", "graphicalelement")


def read(source: Source) -> Iterator[Document]:
    root = parse_xml(source)
    sheets = sheets_of(source, root)
    languages = prevailing_languages(
        (inherited(string, "LANG", "language"), string.get("CONTENT", ""))
        for string in root.iter("string")
    )
    yield compose("alto", spans_of_pages(sheets), describe_scan(source, languages))


def sheets_of(source: Source, root: Element) -> list[Sheet]:
    pages = list(root.iter("page"))
    source.limits.check_pages(len(pages))
    tags = {tag.get("ID", ""): tag for tag in root.iterfind("tags/*")}
    ranks = _stated_ranks(root)
    sheets = [_PageReader(page, tags, ranks).sheet(at) for at, page in enumerate(pages, 1)]
    stated = [numbers(page.get("PHYSICAL_IMG_NR")) for page in pages]
    counted = [int(number[0]) for number in stated if number and 1 <= number[0] < 1e6]
    if len(set(counted)) == len(sheets):
        for sheet, number in zip(sheets, counted, strict=True):
            sheet.number = number
    named = root.findtext("description/sourceimageinformation/filename")
    for sheet, image in zip(sheets, images_of_pages(source, [named] * len(sheets)), strict=True):
        sheet.image = image
    return sheets


@dataclass
class _PageReader:
    page: Element
    tags: dict[str, Element]
    ranks: dict[str, int]
    _size: list[float] = field(default_factory=list)
    _words: list[Word] = field(default_factory=list)
    _anchors: dict[str, range] = field(default_factory=dict)
    _first_half: tuple[int, str] | None = None  # its place among the words, and the whole word
    _open_name: tuple[str, Name] | None = None

    def sheet(self, number: int) -> Sheet:
        self._size = _page_size(self.page)
        lines = groupby(_in_reading_order(self.page, self.ranks), key=_holder)
        runs = groupby(lines, key=lambda line: _holder(line[0]))
        blocks = [self._block(block, run) for block, run in runs]
        self._anchor_the_wordless()
        if [word.text for word in self._words] == [_PLACEHOLDER]:
            self._words[0].text = ""
        return Sheet(number, self.page.get("PRINTED_IMG_NR"), blocks, self._anchors)

    def _anchor(self, element: Element, start: int) -> None:
        """From its first word, since the reading order may leave an element and come back."""
        name = element.get("ID", "")
        known = self._anchors.get(name) if element.tag != "string" else None
        self._anchors[name] = range(start if known is None else known.start, len(self._words))

    def _anchor_the_wordless(self) -> None:
        """An article may begin or end at a picture or an empty block."""
        at = 0
        for _, element in etree.iterwalk(self.page, events=("end",)):
            if name := element.get("ID"):
                at = self._anchors.setdefault(name, range(at, at)).stop

    def _block(self, block: Element, run: Iterable[tuple[Element, Iterable[Element]]]) -> Block:
        start = len(self._words)
        lines = [self._line(line, parts) for line, parts in run]
        for element in (block, *block.iterancestors()):
            self._anchor(element, start)
        self._open_name = None
        return Block(lines, self._role(block, len(self._words) - start))

    def _role(self, block: Element, words: int) -> Role:
        references = block.get("TAGREFS", "").split()
        labels = [self.tags[ref].get("LABEL", "").lower() for ref in references if ref in self.tags]
        if any(label.startswith(_MARGIN_LABELS) for label in labels):
            return "margin"
        if next(block.iterancestors("topmargin", "bottommargin"), None) is not None:
            return "margin" if words <= _MOST_WORDS_IN_A_MARGIN else "body"
        is_beside = next(block.iterancestors("leftmargin", "rightmargin"), None) is not None
        is_note = any(label.startswith(("footnote", "margin")) for label in labels)
        return "aside" if is_beside or is_note else "body"

    def _line(self, line: Element, parts: Iterable[Element]) -> Line:
        start = len(self._words)
        for child in parts:
            if child.tag == "string":
                self._string(child)
            elif len(self._words) > start and self._words[-1].text[-1:] not in "—":
                _mark_broken(self._words[-1])  # whatever the HYP holds, even a character code
        self._anchor(line, start)
        return Line(self._words[start:])

    def _string(self, string: Element) -> None:
        start, get = len(self._words), string.get
        edges = scaled(_corners(string), self._size)
        self._words += words_in(get("CONTENT", ""), edges, self._name(get("TAGREFS", "")))
        self._anchor(string, start)
        half = get("SUBS_TYPE") if len(self._words) > start else None
        if half == "HypPart1" and self._words[-1].text.endswith("—"):
            self._first_half = None  # a dash that OCR took for a hyphen
        elif half == "HypPart1":
            _mark_broken(self._words[-1])
            self._first_half = (len(self._words) - 1, get("SUBS_CONTENT", "").strip())
        elif half == "HypPart2" and self._first_half:
            self._join_halves(*self._first_half, start)
            self._first_half = None

    def _join_halves(self, first_at: int, whole: str, second_at: int) -> None:
        noise = self._words[first_at + 1 : second_at]
        if len(noise) > _MOST_NOISE:
            return
        for word in noise:
            word.text = ""
        first, second = self._words[first_at], self._words[second_at]
        opening = first.text[:-1]
        rest = whole.removeprefix(opening)
        if rest.startswith("-"):
            first.text = opening + TRUE_HYPHEN
        elif whole and second.text == whole:  # some makers repeat the whole word in each half
            second.text = rest
        elif whole and len(whole) >= len(opening + second.text) and whole != opening + second.text:
            first.text, second.text = whole[: len(opening)] + SOFT_HYPHEN, whole[len(opening) :]

    def _name(self, references: str) -> Name | None:
        """One name for each run of words with the same tag."""
        for reference in references.split():
            tag = self.tags.get(reference)
            if tag is not None and tag.tag == "namedentitytag":
                if not self._open_name or self._open_name[0] != reference:
                    type_ = entity_type(tag.get("TYPE")) or entity_type(tag.get("LABEL"))
                    name = Name(type_, authority_uri(tag.get("URI"))) if type_ else None
                    self._open_name = (reference, name) if name else None
                return self._open_name[1] if self._open_name else None
        self._open_name = None
        return None


def _holder(element: Element) -> Element:
    return next(element.iterancestors())


def _mark_broken(word: Word) -> None:
    word.text = word.text.rstrip("".join(LINE_END_HYPHENS)) + SOFT_HYPHEN


def _corners(element: Element) -> list[float]:
    get = element.get
    if not (box := numbers(get("HPOS"), get("VPOS"), get("WIDTH"), get("HEIGHT"))):
        return []
    return [box[0], box[1], box[0] + box[2], box[1] + box[3]]


def _page_size(page: Element) -> list[float]:
    size = numbers(page.get("WIDTH"), page.get("HEIGHT"))
    if size and min(size) > 0:
        return size
    # With no size given, the print space and the margins are the best measure of it.
    boxes = [corners for element in page.iter("*") if (corners := _corners(element))]
    return [max(box[2] for box in boxes), max(box[3] for box in boxes)] if boxes else []


def _stated_ranks(root: Element) -> dict[str, int]:
    """The place of each ID in `ReadingOrder`. A group's own REF ranks what its members leave."""
    groups = {group.get("ID"): group for group in root.iterfind("readingorder//*") if len(group)}
    called = {name for ref in root.iterfind("readingorder//elementref") for name in _refs(ref)}
    ranks: dict[str, int] = {}
    waiting: list[Element | str] = [*reversed(root.findall("readingorder"))]
    while waiting:
        step = waiting.pop()
        if not isinstance(step, str):
            members = [one for one in step if not (len(one) and one.get("ID") in called)]
            waiting += reversed([*members, *_refs(step)])
        elif step not in ranks:
            ranks[step] = len(ranks)
            waiting += [groups[step]] if step in groups else []
    return ranks


def _refs(element: Element) -> list[str]:
    return element.get("REF", "").split()


def _in_reading_order(page: Element, ranks: dict[str, int]) -> list[Element]:
    """Every String and HYP. Blocks that the ranks leave out come last, chained by IDNEXT."""
    blocks = (block for block in _chained(page) if block.tag == "textblock")
    ranked = [pair for block in blocks for pair in _ranked(block, ranks)]
    return [element for _, element in sorted(ranked, key=lambda pair: pair[0])]


def _ranked(block: Element, ranks: dict[str, int]) -> Iterator[tuple[int, Element]]:
    """A line or word that is left out stays with its neighbour in the block."""
    parts = [part for line in block.findall("textline") for part in line.iter("string", "hyp")]
    stated = [_rank(part, ranks) if ranks and part.tag == "string" else None for part in parts]
    rank = next((own for own in stated if own is not None), len(ranks))
    for part, own in zip(parts, stated, strict=True):
        rank = rank if own is None else own
        yield rank, part


def _rank(string: Element, ranks: dict[str, int]) -> int | None:
    family = (string, *string.iterchildren("glyph"), *string.iterancestors())
    return next((ranks[name] for one in family if (name := one.get("ID", "")) in ranks), None)


def _chained(page: Element) -> list[Element]:
    """In file order, but that a block is followed by its parts and then by its IDNEXT."""
    blocks = list(page.iter(*_BLOCKS))
    by_id = {block.get("ID", ""): block for block in blocks}
    following = {b: by_id[name] for b in blocks if (name := b.get("IDNEXT")) and name in by_id}
    awaited = set(following.values())
    outermost = [b for b in blocks if next(b.iterancestors(*_BLOCKS), None) is None]
    order: dict[Element, None] = {}
    # Last of all come any that point at one another in a ring.
    waiting = [*(block for block in outermost if block not in awaited), *blocks][::-1]
    while waiting:
        if (block := waiting.pop()) not in order:
            order[block] = None
            waiting += [following[block]] if block in following else []
            waiting += [b for b in block.iterchildren(*_BLOCKS, reversed=True) if b not in awaited]
    return list(order)
