"""METS with its pages of OCR: a document for each article, or else one for the whole."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from libner.documents import Document, Metadata
from libner.readers.formats.catalogue import describe_record
from libner.readers.formats.mets_images import images_to_read, leaves_of, scans_among, show_images
from libner.readers.formats.mets_pages import (
    PageFile,
    awaited_pages,
    page_files,
    parse_mets,
    pdf_copies,
    read_pages,
)
from libner.readers.layout.flow import spans_of_pages
from libner.readers.layout.pages import Block, Line, Sheet, Word
from libner.readers.markup.privacy import remove_private, says_private, withheld
from libner.readers.markup.trees import Element, attribute
from libner.readers.ocr.languages import script_in
from libner.readers.ocr.pages import finished, read_images
from libner.readers.source import NoTextError, Source, UnreadableError
from libner.readers.spans import compose, describe, describe_scan, merged

# Fewer legible words than these, outside any article, are a masthead or are specks.
_FEWEST_BEFORE_ARTICLES = 50
_FEWEST_AFTER_AN_ARTICLE = 3

_OUT_OF_USE = ("superseded", "deleted", "withdrawn")

_ARTICLES = {"article", "advert", "advertisement", "obituary", "death_notice", "contribution"}
_BESIDE_ARTICLES = {"section", "illustration", "table"}


class Area(NamedTuple):
    file: str
    first: str | None  # the ID of a word, line or block; None for the whole page
    last: str | None

    @classmethod
    def of(cls, pointer: Element) -> "Area":
        return cls(pointer.get("FILEID", ""), pointer.get("BEGIN"), pointer.get("END"))

    def extent(self, sheet: Sheet) -> range | None:
        """Its words, counted in reading order, if the sheet has its first ID."""
        if (first := sheet.anchors.get(self.first or "?")) is None:
            return None
        last = sheet.anchors.get(self.last or "?", first)
        return range(min(first.start, last.start), max(first.stop, last.stop))


class _Links:
    """What ties the divisions of a work to places on its pages."""

    def __init__(self, root: Element) -> None:
        self._divs = {div.get("ID"): div for div in root.iter("div")}
        self._targets: dict[str, list[str]] = {}
        for link in root.iter("smlink"):
            self._link(attribute(link, "from"), [attribute(link, "to")])
        for group in root.iter("smlinkgrp"):
            if ends := [attribute(end, "href") for end in group.iter("smlocatorlink")]:
                self._link(ends[0], ends[1:])

    def _link(self, origin: str | None, targets: list[str | None]) -> None:
        known = self._targets.setdefault((origin or "?").lstrip("#"), [])
        known += [target.lstrip("#") for target in targets if target]

    def pointers(self, div: Element) -> Iterator[Element]:
        linked = [
            self._divs[target]
            for inner in div.iter("div")
            for target in self._targets.get(inner.get("ID", ""), [])
            if target in self._divs
        ]
        for holder in (div, *linked):
            yield from (pointer for pointer in holder.iter("area", "fptr") if len(pointer) == 0)


class _PlacedWord(NamedTuple):
    block: Block
    line: Line
    word: Word


class _Page:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self._words = [
            _PlacedWord(b, li, w) for b in sheet.blocks for li in b.lines for w in li.words
        ]
        self._owners: list[int | None] = [None] * len(self._words)
        self.has_articles = False

    def claim(self, area: Area, article: int) -> list[_PlacedWord]:
        extent = area.extent(self.sheet) if area.first else range(len(self._words))
        free = [at for at in extent or () if self._owners[at] is None]
        for at in free:
            self._owners[at], self.has_articles = article, True
        return [self._words[at] for at in free]

    def strays(self) -> list[tuple[int, list[_PlacedWord]]]:
        """Text that the maker's segmentation missed, each run with the article beside it."""
        found = []
        neighbour = next((owner for owner in self._owners if owner is not None), None)
        fewest = _FEWEST_BEFORE_ARTICLES
        for owner, run in groupby(
            zip(self._owners, self._words, strict=True), lambda pair: pair[0]
        ):
            words = [placed for _, placed in run if placed.block.role != "margin"]
            if owner is not None:
                neighbour, fewest = owner, _FEWEST_AFTER_AN_ARTICLE
            elif neighbour is not None and _legible(words) >= fewest:
                found.append((neighbour, words))
        return found


def _share_out(
    sheets: dict[str, Sheet], articles: list[list[Area]]
) -> tuple[list[list[Sheet]], list[Sheet]]:
    """Each article's parts of pages, and the pages on which there is no article."""
    pages = {file: _Page(sheet) for file, sheet in sheets.items()}
    shares: list[list[Sheet]] = [[] for _ in articles]
    for article, areas in enumerate(articles):
        for file, on_page in groupby(areas, key=lambda area: area.file):
            page = pages.get(file)
            if page and (words := [word for area in on_page for word in page.claim(area, article)]):
                shares[article].append(_excerpt(page.sheet, words))
    for page in pages.values():
        for article, words in page.strays():
            shares[article].append(_excerpt(page.sheet, words))
    return shares, [page.sheet for page in pages.values() if not page.has_articles]


def _legible(words: list[_PlacedWord]) -> int:
    return sum(len(placed.word.text) > 2 and placed.word.text.isalpha() for placed in words)


def _excerpt(sheet: Sheet, words: list[_PlacedWord]) -> Sheet:
    blocks = []
    for _, group in groupby(words, key=lambda placed: id(placed.block)):
        in_block = list(group)
        by_line = groupby(in_block, key=lambda placed: id(placed.line))
        lines = [Line([placed.word for placed in in_line]) for _, in_line in by_line]
        role = in_block[0].block.role  # what an article claims is no running head
        blocks.append(Block(lines, "body" if role == "margin" else role))
    return Sheet(sheet.number, sheet.label, blocks, image=sheet.image)


def _is_current(section: Element) -> bool:
    """Whether a metadata section is neither suppressed nor put out of use."""
    status = section.get("STATUS", "")
    return not says_private(status) and not status.lower().endswith(_OUT_OF_USE)


class Access:
    def __init__(self, root: Element) -> None:
        closing = [_names(context) for context in root.iter("context") if _bars_public(context)]
        self._closing = {name for names in closing for name in names}
        cited = {name for value in root.xpath(".//@ADMID") for name in value.split()}
        self.closes_all = (
            any(map(says_private, root.xpath("metshdr/@RECORDSTATUS")))
            or any(map(self.closes, root.xpath("metshdr | structmap/div")))
            or any(map(cited.isdisjoint, closing))  # what no part cites speaks of the whole
        )
        self._areas: dict[str, list[Area]] = defaultdict(list)
        if self._closing:
            self._find_areas(root)

    def _find_areas(self, root: Element) -> None:
        links = _Links(root)
        for file in filter(self.closes, root.iter("file")):
            self._areas[file.get("ID", "")].append(Area("", None, None))
        for div in filter(self.closes, root.iter("div", "area")):
            for area in map(Area.of, links.pointers(div)):
                self._areas[area.file].append(area)

    def closes(self, element: Element) -> bool:
        cited = (one.get("ADMID", "").split() for one in (element, *element.iterancestors()))
        return not all(map(self._closing.isdisjoint, cited))

    def touches(self, file: str) -> bool:
        """Whether any of the text in the file of this ID is closed."""
        return self.closes_all or file in self._areas

    def withhold(self, pages: dict[str, Sheet]) -> None:
        """Blank the closed words, or their whole page if they cannot be found on it."""
        for file, sheet in pages.items():
            words = [word for block in sheet.blocks for line in block.lines for word in line.words]
            for area in self._areas.get(file.partition("#")[0], ()):
                extent = area.extent(sheet)
                for at in range(len(words)) if extent is None else extent:
                    words[at].text = ""


def _bars_public(context: Element) -> bool:
    rights = context.xpath("permissions/@DISPLAY | permissions/@DISCOVER")
    return (
        context.get("CONTEXTCLASS", "").upper() == "GENERAL PUBLIC"
        and any(right.lower() in ("false", "0") for right in rights)
        and all(map(_is_current, context.iterancestors()))
    )


def _names(context: Element) -> set[str]:
    """The IDs by which a declaration can be cited: those of its section and of their group."""
    return {outer.get("ID", "") for outer in context.iterancestors()}


def parts(source: Source) -> list[Source]:
    source.check_size()
    root = parse_mets(source)
    awaited = list(awaited_pages(source, root))
    try:
        pages = page_files(source, root)
    except UnreadableError:  # `read` reports it
        return awaited
    copies = [*pdf_copies(source, root, pages), *_validated_copy(source, pages)]
    images = list(images_to_read(source, leaves_of(source, root, pages), awaits=not pages))
    return [page.source for page in pages] + copies + images + awaited


def _validated_copy(source: Source, pages: list[PageFile]) -> list[Source]:
    """Newspaper batches for Chronicling America hold each NAME.xml again as NAME_1.xml."""
    copy = source.neighbour(f"{source.path.stem}_1{source.path.suffix}")
    if not (pages and copy and copy.exists()):
        return []
    try:
        copy.check_size()
        others = page_files(copy, parse_mets(copy))
    except (OSError, UnreadableError):
        return []
    return [copy] if [p.source.path for p in others] == [p.source.path for p in pages] else []


def read(source: Source) -> Iterator[Document]:
    root = parse_mets(source)
    access = Access(root)
    if access.closes_all:
        raise withheld()
    texts = page_files(source, root)
    pages = dict(read_pages(source, texts))
    access.withhold(pages)
    leaves = leaves_of(source, root, texts, access.touches)
    show_images(pages, texts, leaves, access.touches)
    structure = _Structure(source, root)
    whole = structure.describe_whole()
    scans = scans_among(source, leaves, pages, bool(texts))
    script = script_in(root.xpath("dmdsec//language/*/text() | dmdsec//language/text()"))
    sheets, found = read_images(source, scans, whole.language, script)
    if not texts:
        document = compose("mets", spans_of_pages(sheets), whole)
        yield finished(source, document, sheets, found, "it is a METS file of images alone")
        return
    found.report(source, has_text=True)
    pages |= {f"#{sheet.number}": sheet for sheet in sheets if sheet.blocks}
    unread = [sheet.number for sheet in sheets if sheet.number not in found.blocks]
    in_order = dict(sorted(pages.items(), key=lambda page: page[1].number))
    for document in _documents(structure, whole, in_order, access):
        if document.text:
            found.complete(document, unread)
            unread = []
        yield document
    if unread and not any(block.lines for sheet in pages.values() for block in sheet.blocks):
        raise NoTextError(f"its pages need OCR; {found.remedy}", needs_ocr=True)


def _documents(
    structure: "_Structure", whole: Metadata, pages: dict[str, Sheet], access: Access
) -> Iterator[Document]:
    articles = structure.articles()
    shares, rest = _share_out(pages, [list(structure.areas(article)) for article in articles])
    if not any(shares):
        yield compose("mets", spans_of_pages(list(pages.values())), whole)
        return
    for article, sheets in zip(articles, shares, strict=True):
        if access.closes(article):
            continue
        metadata = _within(whole, structure.describe(article))
        spans = spans_of_pages(sheets, find_running_heads=False)
        yield compose("mets", spans, metadata, article.get("ID") or metadata.title or "article")
    yield compose("mets", spans_of_pages(rest), _within(whole, Metadata()), "unassigned")


def _within(issue: Metadata, article: Metadata) -> Metadata:
    dated = article if article.date else issue
    return replace(
        dated,
        title=article.title,
        container=issue.container or issue.title,
        creator=article.creator,
        language=article.language or issue.language,
        identifier=article.identifier or issue.identifier,
        url=article.url or issue.url,
    )


class _Structure:
    def __init__(self, source: Source, root: Element) -> None:
        self._source, self._root = source, root
        self._sections = {s.get("ID"): s for s in root.iter("dmdsec") if _is_current(s)}
        self._maps = sorted(root.findall("structmap"), key=lambda map_: _type(map_) != "logical")
        self._links = _Links(root)

    def articles(self) -> list[Element]:
        """An advert inside an article is a part of that article."""
        divs = [div for map_ in self._maps[:1] for div in map_.iter("div")]
        articles = {div for div in divs if _type(div) in _ARTICLES}
        if not articles:
            return []
        holders = {outer for article in articles for outer in article.iterancestors("div")}
        items = articles | {d for d in divs if _type(d) in _BESIDE_ARTICLES and d not in holders}
        return [div for div in divs if div in items and items.isdisjoint(div.iterancestors("div"))]

    def areas(self, article: Element) -> Iterator[Area]:
        for pointer in self._links.pointers(article):
            if pointer.get("BEGIN") or not pointer.get("COORDS"):
                yield Area.of(pointer)

    def describe(self, div: Element) -> Metadata:
        return merged([*self._records(div), describe(self._source, title=div.get("LABEL"))])

    def _records(self, div: Element) -> list[Metadata]:
        """The oldest first, since one may describe the printed work and another its scan."""
        sections = [self._sections.get(name) for name in div.get("DMDID", "").split()]
        records = [self._described(section) for section in sections if section is not None]
        if sum(bool(record.date) for record in records) > 1:
            records.sort(key=lambda record: (record.date or "9999")[:4])
        return records

    def describe_whole(self) -> Metadata:
        """From the innermost division that holds everything: an issue within its newspaper."""
        known = [one for map_ in self._maps for div in _spine(map_) for one in self._records(div)]
        known = known or [self._described(first) for first in [*self._sections.values()][:1]]
        labels = [self._root, *self._root.findall("structmap/div")]
        own = describe(
            self._source,
            title=next(filter(None, (element.get("LABEL") for element in labels)), None),
            identifier=self._root.get("OBJID"),
        )
        return merged([*known, own, describe_scan(self._source)])

    def _described(self, section: Element) -> Metadata:
        remove_private(section)
        data = section.find(".//xmldata")
        return Metadata() if data is None else describe_record(self._source, data)


def _spine(structure_map: Element) -> list[Element]:
    spine = [structure_map]
    while len(inner := [d for d in spine[-1].findall("div") if _type(d) not in _ARTICLES]) == 1:
        if spine[1:] and _type(inner[0]) not in ("volume", "issue", "year", "day", "edition"):
            break
        spine.append(inner[0])
    return spine[:0:-1]


def _type(element: Element) -> str:
    return element.get("TYPE", "").lower()
