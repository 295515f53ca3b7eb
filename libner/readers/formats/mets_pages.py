"""The OCR files that a METS file names."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from libner.readers.formats import alto, format_of, hocr, page, text
from libner.readers.layout.pages import Sheet
from libner.readers.markup.browser import parse_html
from libner.readers.markup.trees import Element, attribute, inherited, parse_xml
from libner.readers.source import NoTextError, Source, UnreadableError, UnsupportedError, some_of
from libner.readers.spans import is_url

_OCR_FILE = re.compile(r"\.(xml|alto|hocr|x?html?)(\.gz)?\Z", re.IGNORECASE)
_OCR_FORMATS = ("alto", "page", "hocr", "text")  # of a page's several, the first with text is read
_TEXT_FILE = re.compile(r"\.txt(\.gz)?\Z", re.IGNORECASE)


class PageFile(NamedTuple):
    identifier: str
    source: Source
    format: str
    number: int
    label: str | None


def parse_mets(source: Source) -> Element:
    """METS 2 says the same things under other names; it is given those of METS 1."""
    root = parse_xml(source)
    for section in root.findall("mdsec//md"):
        uses = section.xpath("ancestor-or-self::*/@USE")
        if not uses or any(use.lower().startswith("descr") for use in uses):
            section.tag = "dmdsec"
    etree.strip_tags(root, "structsec", "mdsec", "mdgrp")
    for element in root.iterfind(".//*[@MDID]"):
        element.attrib.update(dict.fromkeys(("DMDID", "ADMID"), element.get("MDID", "")))
    for location in root.iterfind("filesec//flocat[@LOCREF]"):
        location.set("href", location.get("LOCREF", ""))
    return root


def page_files(source: Source, root: Element) -> list[PageFile]:
    """In page order. References that lead nowhere, or out of the collection, are reported."""
    references = dict(ocr_references(root))
    places = places_of(root)
    found: dict[str, PageFile] = {}
    lost = []
    for at, (identifier, reference) in enumerate(references.items(), len(set(places.values())) + 1):
        if not (file := arrived(source, reference)):
            lost.append(ascii(reference))
        elif (format_ := _format(file)) in _OCR_FORMATS and (
            format_ != "text" or _TEXT_FILE.search(reference)
        ):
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


def pdf_copies(source: Source, root: Element, pages: list[PageFile]) -> Iterator[Source]:
    """The PDFs of these same pages, one for each or one for them all."""
    identifiers = {page.identifier for page in pages}
    holders = {
        div
        for pointer in root.iter("fptr", "area")
        if pointer.get("FILEID") in identifiers
        for div in pointer.iterancestors("div")
    }
    named = {name for div in holders for name in div.xpath("fptr/@FILEID | fptr//area/@FILEID")}
    for file, reference in references_of(root):
        is_copy = file.get("ID") in named and reference.lower().endswith(".pdf")
        if is_copy and (copy := _locate(source, reference)):
            yield copy


def references_of(root: Element) -> Iterator[tuple[Element, str]]:
    for file in root.iterfind("filesec//file"):
        for location in file.findall("flocat")[:1]:
            yield file, (attribute(location, "href") or "").strip()


def is_service(file: Element, reference: str) -> bool:
    """Whether it is an IIIF image service, whose address may end in anything."""
    kind = f"{file.get('MIMETYPE')} {inherited(file, 'USE')}"
    return is_url(reference) and "iiif" in kind.lower()


def ocr_references(root: Element) -> Iterator[tuple[str, str]]:
    # A text file that is no page is a work of its own.
    pages = (div for div in root.iter("div") if "page" in div.get("TYPE", "").lower())
    of_pages = {pointer.get("FILEID") for div in pages for pointer in div.iter("fptr", "area")}
    for file, reference in references_of(root):
        is_text = _TEXT_FILE.search(reference) and file.get("ID") in of_pages
        is_ocr = is_text or _OCR_FILE.search(reference) or "xml" in file.get("MIMETYPE", "")
        if is_ocr and not is_service(file, reference):
            yield file.get("ID") or reference, reference


def places_of(root: Element) -> dict[str, tuple[int, str | None]]:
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
    paths = _paths_meant(reference)
    for file in _candidates(source, paths):
        if file.exists():
            return file
    return source.neighbour_in_any_case(unquote(paths[-1]))


def _paths_meant(reference: str) -> list[str]:
    path = re.sub(r"\Afile:(//(?=[^/])|/*(?=\./))?", "", reference.replace("\\", "/"))
    # Absolute addresses are those of the maker's machine; the file is then looked for by name.
    is_absolute = re.match(r"/|\w+:", path)
    name = path.rpartition("/")[2]
    return [name, "/".join(path.split("/")[-2:])] if is_absolute else [path]


def _candidates(source: Source, paths: list[str]) -> Iterator[Source]:
    variants = dict.fromkeys(variant for p in paths for variant in (p, unquote(p), f"{p}.gz"))
    return filter(None, map(source.neighbour, variants))


def arrived(source: Source, reference: str) -> Source | None:
    """A page that is being copied in may be there and still empty."""
    file = _locate(source, reference)
    return file if file and file.path.stat().st_size else None


def awaited_pages(source: Source, root: Element) -> Iterator[Source]:
    """Where the pages that are missing may yet come."""
    for _, reference in ocr_references(root):
        if not arrived(source, reference):
            yield from where_awaited(source, reference)


def where_awaited(source: Source, reference: str) -> Iterator[Source]:
    return _candidates(source, _paths_meant(reference))


def _format(file: Source) -> str:
    try:
        return format_of(file)
    except (OSError, NoTextError, UnreadableError, UnsupportedError):
        return ""  # it is then no part, and is reported when it is read alone


def read_pages(source: Source, files: list[PageFile]) -> Iterator[tuple[str, Sheet]]:
    """Each page with the ID of its file."""
    number, failures = 0, []
    for _, versions in groupby(files, key=lambda file: file.number):
        sheets = []
        for file in versions:
            try:
                sheets = _sheets(file)
            except (OSError, UnreadableError) as error:
                failures.append(f"its page {file.source.path.name!a} cannot be read: {error}")
            if any(line.words for s in sheets for block in s.blocks for line in block.lines):
                break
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
    if file.format == "text":
        return text.sheets_of(source, source.read_text())
    if file.format == "hocr":
        return hocr.sheets_of(source, parse_html(source, source.read_bytes()))
    sheets_of = alto.sheets_of if file.format == "alto" else page.sheets_of
    return sheets_of(source, parse_xml(source))
