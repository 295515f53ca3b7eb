"""PAGE XML, of every year's namespace."""

import re
from collections.abc import Iterator

from libner.documents import Document
from libner.readers.flow import spans_of_pages
from libner.readers.metadata import describe_scan
from libner.readers.pages import Block, Line, Role, Sheet, Word, numbers, scaled, words_in
from libner.readers.source import Source
from libner.readers.spans import Edges, Name, compose, entity_type
from libner.readers.xml_files import Element, parse_xml

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("header", "footer", "page-number", "catch-word", "signature-mark"), "margin"),
    **dict.fromkeys(("footnote", "footnote-continued", "marginalia", "caption"), "aside"),
    "heading": "heading",
}
_STRUCTURE = re.compile(r"structure ?\{[^}]{0,200}?type: ?([\w-]+)")  # Transkribus's attribute
_TAGGED = re.compile(r"\b(\w{1,20}) ?\{ ?offset: ?(\d{1,6}); ?length: ?(\d{1,6});")


def read(source: Source) -> Iterator[Document]:
    root = parse_xml(source)
    languages = [page.get("primaryLanguage") for page in root.iter("page")]
    spans = spans_of_pages(sheets_of(source, root))
    yield compose("page", spans, describe_scan(source, languages))


def sheets_of(source: Source, root: Element) -> list[Sheet]:
    pages = list(root.iter("page"))
    source.limits.check_pages(len(pages))
    return [_sheet(page, number) for number, page in enumerate(pages, 1)]


def _sheet(page: Element, number: int) -> Sheet:
    size = numbers(page.get("imageWidth"), page.get("imageHeight"))
    sheet = Sheet(number)
    for region in _in_reading_order(page):
        structure = _STRUCTURE.search(region.get("custom", ""))
        kind = region.get("type") or (structure[1] if structure else "")
        is_cell = region.tag == "tablecell" or region.xpath("boolean(parent::tableregion)")
        block = Block(_lines(region, size), "cell" if is_cell else _ROLES.get(kind, "body"))
        sheet.blocks.append(block)
        if kind == "page-number" and block.lines:
            sheet.label = block.lines[0].text
    return sheet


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


def _lines(region: Element, size: list[float]) -> list[Line]:
    """The finest level that holds text; the levels above it only repeat that."""
    lines = [Line(_words(line, size)) for line in region.iterchildren("textline")]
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
    words = [word for part, edges in parts for word in words_in(part, edges)]
    if text.strip() and [word.text for word in words] != text.split():
        words = words_in(text, _edges(line, size))  # correctors change the line, not its words
    _name_words(words, text, line.get("custom", ""))
    return words


def _name_words(words: list[Word], text: str, custom: str) -> None:
    for kind, offset, length in _TAGGED.findall(custom):
        if type_ := entity_type(kind):
            name, start = Name(type_), int(offset)
            for word, place in zip(words, re.finditer(r"\S+", text), strict=False):
                if place.end() > start and place.start() < start + int(length):
                    word.name = name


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
