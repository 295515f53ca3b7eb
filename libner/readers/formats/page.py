"""PAGE XML, of every year's namespace."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from libner.documents import Document
from libner.languages import prevailing_languages
from libner.readers.layout.flow import spans_of_pages
from libner.readers.layout.pages import (
    Block,
    Line,
    Role,
    Sheet,
    Word,
    enclosing,
    numbers,
    scaled,
    words_in,
)
from libner.readers.markup.trees import Element, inherited, parse_xml
from libner.readers.ocr.neighbours import images_of_pages
from libner.readers.source import Source
from libner.readers.spans import Edges, Name, compose, describe_scan, entity_type

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("header", "footer", "page-number", "catch-word", "signature-mark"), "margin"),
    **dict.fromkeys(("footnote", "footnote-continued", "marginalia", "caption"), "aside"),
    "heading": "heading",
}
_CUSTOM_TAG = re.compile(r"\b(\w{1,40}) ?\{([^{}]*)\}")  # in Transkribus's `custom` attribute
_PROPERTY = re.compile(r"\b(\w{1,40}) ?: ?([^;]*)")
_ONE_LETTER_WORDS = ("A", "I", "O")


def read(source: Source) -> Iterator[Document]:
    root = parse_xml(source)
    holders = root.iter("word", "textline", "textregion")
    languages = prevailing_languages(
        (inherited(holder, "language", "primaryLanguage"), _text(holder))
        for holder in holders
        if not any(map(_text, holder.iterchildren("word", "textline")))
    )
    spans = spans_of_pages(sheets_of(source, root))
    yield compose("page", spans, describe_scan(source, languages))


def sheets_of(source: Source, root: Element) -> list[Sheet]:
    pages = list(root.iter("page"))
    source.limits.check_pages(len(pages))
    sheets = [_sheet(page, number) for number, page in enumerate(pages, 1)]
    images = images_of_pages(source, [page.get("imageFilename") for page in pages])
    for page, sheet, image in zip(pages, sheets, images, strict=True):
        # The image would show the words that are blacked out.
        sheet.image = (
            None if page.xpath("boolean(.//@custom[contains(., 'blackening')])") else image
        )
    return sheets


def _sheet(page: Element, number: int) -> Sheet:
    size = numbers(page.get("imageWidth"), page.get("imageHeight"))
    sheet, tags = Sheet(number), _Tags()
    initials = []
    for region in _in_reading_order(page):
        kind = region.get("type") or dict(_custom(region)).get("structure", {}).get("type", "")
        is_cell = region.tag == "tablecell" or region.xpath("boolean(parent::tableregion)")
        block = Block(_lines(region, size, tags), "cell" if is_cell else _ROLES.get(kind, "body"))
        words = [word for line in block.lines for word in line.words]
        if kind == "drop-capital" and len(words) == 1:
            initials.append((words[0], len(sheet.blocks)))
        sheet.blocks.append(block)
        if kind == "page-number" and block.lines:
            sheet.label = block.lines[0].text
    _join_initials(sheet.blocks, initials)
    return sheet


def _join_initials(blocks: list[Block], initials: list[tuple[Word, int]]) -> None:
    """A drop capital opens the region that begins nearest to it, or else the next one."""
    own = {at for _, at in initials}
    openings = {
        at: block.lines[0].words
        for at, block in enumerate(blocks)
        if at not in own and block.role != "margin" and block.lines and block.lines[0].words
    }
    lines = (line for block in blocks for line in block.lines) if initials else ()
    known = Counter(_bare(word.text) for line in lines for word in line.words)
    for initial, at in initials:
        if not openings:
            return
        nearest = min((_gap(initial, w[0]), to < at, to) for to, w in openings.items())[-1]
        words = openings.pop(nearest)
        first, blocks[at].lines = words[0], []
        is_word = known[_bare(first.text)] > 1 or first.text.istitle()
        if first.text.istitle() and first.text.startswith(initial.text):
            continue  # the line has the letter too
        if initial.text in _ONE_LETTER_WORDS and is_word:
            words.insert(0, initial)
        else:
            edges = enclosing([initial.edges, first.edges])
            words[0] = Word(initial.text + first.text, edges, first.name or initial.name)


def _gap(initial: Word, word: Word) -> float:
    if not (initial.edges and word.edges):
        return math.inf
    return math.dist((initial.edges.right, initial.edges.top), word.edges[:2])


def _bare(word: str) -> str:
    return word.strip(".,;:!?").lower()


def _in_reading_order(page: Element) -> list[Element]:
    """Regions that the order leaves out follow in file order; nested ones go with their parent."""
    ranks: dict[str, int] = {}
    waiting = page.findall("readingorder")
    while waiting:
        group = waiting.pop()
        ranks.setdefault(group.get("regionRef") or "?", len(ranks))
        waiting += sorted(group, key=_index)[::-1]

    def rank(region: Element) -> int:
        family = (element.get("id", "") for element in (region, *region.iterancestors()))
        return next((ranks[name] for name in family if name in ranks), len(ranks))

    return sorted(page.iter("textregion", "tablecell"), key=rank)


def _index(element: Element) -> list[float]:
    return numbers(element.get("index"))


def _custom(element: Element) -> list[tuple[str, dict[str, str]]]:
    tags = _CUSTOM_TAG.findall(element.get("custom", ""))
    return [(kind, dict(_PROPERTY.findall(properties))) for kind, properties in tags]


class _Tags:
    """Applies a transcriber's tags to each line in turn: names, and what is blacked out."""

    def __init__(self) -> None:
        self._continued: Name | None = None  # at the end of the line before

    def apply(self, line: Element, words: list[Word]) -> None:
        above, self._continued = self._continued, None
        text = _text(line) or " ".join(word.text for word in words)
        places = [place.span() for place in re.finditer(r"\S+", text)]
        for kind, tag in _custom(line):
            start, length = numbers(tag.get("offset"), tag.get("length")) or (0, 0)
            inside = [at for at, (a, b) in enumerate(places) if b > start and a < start + length]
            tagged = [words[at] for at in inside if at < len(words)]
            if kind == "blackening":
                for word in tagged:
                    word.text = ""
            elif tagged and (type_ := entity_type(kind)):
                is_part = tag.get("continued") == "true"
                name = Name(type_, runs_on=is_part)
                if is_part and inside[0] == 0 and above and above.type == type_:
                    name = above
                for word in tagged:
                    word.name = name
                if is_part and tagged[-1] is words[-1]:
                    self._continued = name


def _lines(region: Element, size: list[float], tags: _Tags) -> list[Line]:
    """The finest level that holds text; the levels above it only repeat that."""
    elements = region.findall("textline")
    if all(map(_index, elements)):
        elements.sort(key=_index)
    lines = [Line(_words(line, size)) for line in elements]
    for element, line in zip(elements, lines, strict=True):
        tags.apply(element, line.words)
    if any(line.words for line in lines) or region.find("textregion") is not None:
        return lines
    edges = _edges(region, size)
    return [Line([Word(text, edges)]) for text in map(str.strip, _text(region).split("\n")) if text]


def _words(line: Element, size: list[float]) -> list[Word]:
    text = _text(line)
    parts = [
        (_text(word) or "".join(map(_text, word.iterchildren("glyph"))), _edges(word, size))
        for word in line.iterchildren("word")
    ]
    words = [word for part, edges in parts for word in _split(part, edges)]
    if text.strip() and [word.text for word in words] != text.split():
        words = _split(text, _edges(line, size))  # correctors change the line, not its words
    return words


def _split(text: str, edges: Edges | None) -> list[Word]:
    """At every space, with a box or without, since tags are matched to words by counting."""
    return words_in(" ".join(text.split()), edges) if edges else list(map(Word, text.split()))


def _text(element: Element) -> str:
    best = min(element.iterchildren("textequiv"), key=_index, default=None)
    return "" if best is None else best.findtext("unicode") or best.findtext("plaintext") or ""


def _edges(element: Element, size: list[float]) -> Edges | None:
    coords = element.find("coords")
    if coords is None:
        return None
    older = [point.get(axis) for point in coords for axis in "xy"]
    points = numbers(*(coords.get("points", "").replace(",", " ").split() or older))
    xs, ys = points[::2], points[1::2]
    return scaled((min(xs), min(ys), max(xs), max(ys)), size) if ys else None
