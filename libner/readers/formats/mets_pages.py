"""The OCR files that a METS file names, and the words that its articles take from them."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple
from urllib.parse import unquote

from libner.readers.errors import NoTextError, UnreadableError, UnsupportedError
from libner.readers.formats import alto, format_of, hocr, page
from libner.readers.html_files import parse_html
from libner.readers.pages import Block, Line, Sheet, Word
from libner.readers.source import Source, some_of
from libner.readers.xml_files import Element, attribute, parse_xml

_OCR_FILE = re.compile(r"\.(xml|alto|hocr|x?html?)(\.gz)?\Z", re.IGNORECASE)
_OCR_FORMATS = ("alto", "page", "hocr")  # where a page has several, the first is read


class PageFile(NamedTuple):
    identifier: str
    source: Source
    format: str
    number: int
    label: str | None


class Area(NamedTuple):
    file: str
    first: str | None  # the ID of a word, line or block; None for the whole page
    last: str | None


def page_files(source: Source, root: Element) -> list[PageFile]:
    """In page order. References that lead nowhere, or out of the collection, are reported."""
    references = dict(_ocr_references(root))
    places = _places(root)
    found: dict[str, PageFile] = {}
    lost = []
    for at, (identifier, reference) in enumerate(references.items(), len(set(places.values())) + 1):
        if not (file := _locate(source, reference)):
            lost.append(ascii(reference))
        elif (format_ := _format(file)) in _OCR_FORMATS:
            place = places.get(identifier, (at, None))
            found.setdefault(str(file.path), PageFile(identifier, file, format_, *place))
    if lost:
        message = (
            f"it names page files that are missing or outside the collection ({some_of(lost, 3)}); "
            "put them where it says, inside the collection"
        )
        if not found:
            raise UnreadableError(message)
        source.warn(message)
    source.limits.check_pages(len({file.number for file in found.values()}))
    return sorted(found.values(), key=lambda file: (file.number, _OCR_FORMATS.index(file.format)))


def _ocr_references(root: Element) -> Iterator[tuple[str, str]]:
    for file in root.iterfind("filesec//file"):
        for location in file.findall("flocat")[:1]:
            reference = (attribute(location, "href") or "").strip()
            if _OCR_FILE.search(reference) or "xml" in file.get("MIMETYPE", ""):
                yield file.get("ID") or reference, reference


def _places(root: Element) -> dict[str, tuple[int, str | None]]:
    """The page number and label of each file in the physical structure."""
    maps = [m for m in root.findall("structmap") if m.get("TYPE", "").lower() != "logical"]
    pages = [
        div
        for map_ in sorted(maps, key=lambda m: m.get("TYPE", "").lower() != "physical")[:1]
        for div in map_.xpath(".//div[fptr and not(ancestor::div[fptr and @ORDER])]")
        if div.get("ORDER") or div.find("div/fptr") is None or "page" in div.get("TYPE", "").lower()
    ]
    if all(re.fullmatch(r"\d{1,9}", div.get("ORDER", "")) for div in pages):
        pages.sort(key=lambda div: int(div.get("ORDER")))
    return {
        pointer.get("FILEID"): (number, div.get("ORDERLABEL"))
        for number, div in enumerate(pages, 1)
        for pointer in div.iter("fptr", "area")
    }


def _locate(source: Source, reference: str) -> Source | None:
    path = re.sub(r"\Afile:(//(?=[^/])|/*(?=\./))?", "", reference.replace("\\", "/"))
    # Absolute addresses are those of the maker's machine; the file is then looked for by name.
    is_absolute = re.match(r"/|\w+:", path)
    name = path.rpartition("/")[2]
    paths = [name, "/".join(path.split("/")[-2:])] if is_absolute else [path]
    for candidate in (variant for p in paths for variant in (p, unquote(p), f"{p}.gz")):
        if (file := source.neighbour(candidate)) and file.exists():
            return file
    return None


def _format(file: Source) -> str:
    try:
        return format_of(file)
    except (OSError, NoTextError, UnreadableError, UnsupportedError):
        return ""  # it is then no part, and is reported when it is read alone


class _PlacedWord(NamedTuple):
    block: Block
    line: Line
    word: Word


class Volume:
    """The pages of one METS file. Each word can be taken once, so none is indexed twice."""

    def __init__(self, source: Source, files: list[PageFile]) -> None:
        if not files:
            message = "it names no OCR pages (ALTO, PAGE or hOCR); run OCR on its images"
            raise NoTextError(message, needs_ocr=True)
        self._by_file = dict(_read_pages(source, files))
        self.sheets = list(self._by_file.values())
        self._left: dict[str, list[_PlacedWord | None]] = {
            file: [_PlacedWord(b, li, w) for b in sheet.blocks for li in b.lines for w in li.words]
            for file, sheet in self._by_file.items()
        }

    def take(self, areas: Iterable[Area]) -> list[Sheet]:
        sheets = []
        for file, on_page in groupby(areas, key=lambda area: area.file):
            if file in self._by_file and (words := [w for a in on_page for w in self._take(a)]):
                sheets.append(_excerpt(self._by_file[file], words))
        return sheets

    def untaken(self, fewest_words: int) -> list[Sheet]:
        sheets = []
        for file, places in self._left.items():
            words = [placed for placed in places if placed and placed.block.role != "margin"]
            legible = sum(len(p.word.text) > 2 and p.word.text.isalpha() for p in words)
            if legible >= fewest_words or (words and None not in places):
                sheets.append(_excerpt(self._by_file[file], words))
        return sheets

    def _take(self, area: Area) -> list[_PlacedWord]:
        anchors, left = self._by_file[area.file].anchors, self._left[area.file]
        first = anchors.get(area.first) if area.first else range(len(left))
        if first is None:
            return []
        extent = slice(first.start, anchors.get(area.last or "?", first).stop)
        taken = left[extent]
        left[extent] = [None] * len(taken)
        return [placed for placed in taken if placed]


def _read_pages(source: Source, files: list[PageFile]) -> Iterator[tuple[str, Sheet]]:
    number, failures = 0, []
    for _, (file, *_) in groupby(files, key=lambda file: file.number):
        try:
            sheets = _sheets(file)
        except (OSError, UnreadableError) as error:
            failures.append(f"its page {file.source.path.name!a} cannot be read: {error}")
            continue
        for at, sheet in enumerate(sheets):
            sheet.number = number = max(file.number, number + 1)
            sheet.label = sheet.label if at else file.label or sheet.label
            yield (f"{file.identifier}#{at}" if at else file.identifier), sheet
        source.limits.check_pages(number)
    if failures and not number:
        raise UnreadableError(failures[0])
    for failure in failures:
        source.warn(failure)


def _sheets(file: PageFile) -> list[Sheet]:
    source = file.source
    source.check_size()
    if file.format == "hocr":
        return hocr.sheets_of(source, parse_html(source, source.read_bytes()))
    return (alto if file.format == "alto" else page).sheets_of(source, parse_xml(source))


def _excerpt(sheet: Sheet, words: list[_PlacedWord]) -> Sheet:
    blocks = []
    for _, group in groupby(words, key=lambda placed: id(placed.block)):
        in_block = list(group)
        by_line = groupby(in_block, key=lambda placed: id(placed.line))
        lines = [Line([placed.word for placed in in_line]) for _, in_line in by_line]
        role = in_block[0].block.role  # what an article claims is no running head
        blocks.append(Block(lines, "body" if role == "margin" else role))
    return Sheet(sheet.number, sheet.label, blocks)
