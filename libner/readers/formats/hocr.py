"""hOCR: the result of OCR, written as HTML."""

import re
from collections.abc import Iterator
from itertools import groupby

from libner.documents import Document
from libner.readers.flow import spans_of_pages
from libner.readers.html_files import classes_of, parse_html
from libner.readers.metadata import describe_scan
from libner.readers.pages import (
    Block,
    Line,
    Role,
    Sheet,
    Word,
    declared_languages,
    numbers,
    scaled,
    words_in,
)
from libner.readers.source import Source
from libner.readers.spans import compose
from libner.readers.xml_files import Element, text_of

_WORDS = {"ocrx_word", "ocr_word"}
_BLOCKS = {"ocr_par", "ocr_carea", "ocrx_block", "ocr_column", "ocr_page"}
# Tesseract gives the class ocr_header to the lines of any heading, so only a block of it is one.
_LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat"}
_MARGINS = {"ocr_header", "ocr_footer", "ocr_pageno"}
_MOST_WORDS_IN_A_MARGIN = 20


def read(source: Source) -> Iterator[Document]:
    root = parse_html(source, source.read_bytes())
    paragraphs = _with_class(root, {"ocr_par"})
    languages = declared_languages(paragraph.get("lang") for paragraph in paragraphs)
    spans = spans_of_pages(sheets_of(source, root))
    yield compose("hocr", spans, describe_scan(source, languages))


def sheets_of(source: Source, root: Element) -> list[Sheet]:
    pages = _with_class(root, {"ocr_page"})
    source.limits.check_pages(len(pages))
    for page in pages[1:]:  # an unclosed page swallows the next
        if (parent := page.getparent()) is not None:
            parent.remove(page)
    stated = [numbers(*_property(page, "ppageno")[:1]) for page in pages]
    counted = [int(number[0]) + 1 for number in stated if number and 0 <= number[0] < 1e6]
    if len(set(counted)) != len(pages):
        counted = list(range(1, len(pages) + 1))
    return [_sheet(page, number) for page, number in zip(pages, counted, strict=True)]


def _sheet(page: Element, number: int) -> Sheet:
    size = numbers(*_property(page, "bbox"))[2:]
    blocks = []
    for block, elements in groupby(_line_elements(page), key=_block_around):
        lines = [Line(_words(line, size)) for line in elements]
        blocks.append(Block(lines, _role(block, lines)))
    return Sheet(number, " ".join(_property(page, "lpageno")).strip('"') or None, blocks)


def _line_elements(page: Element) -> list[Element]:
    """The innermost lines, or the innermost blocks where there are no lines."""
    found = _with_class(page, _LINES | _BLOCKS | _MARGINS)
    holders = {outer for element in found for outer in element.iterancestors()}
    return [
        element
        for element in found
        if element not in holders or classes_of(element) & {"ocr_line", "ocrx_line"}
    ]


def _block_around(line: Element) -> Element:
    if classes_of(line) & {"ocr_pageno", "ocr_footer"}:
        return line
    return next((e for e in line.iterancestors() if classes_of(e) & (_BLOCKS | _MARGINS)), line)


def _role(block: Element, lines: list[Line]) -> Role:
    is_margin = any(classes_of(element) & _MARGINS for element in (block, *block.iterancestors()))
    is_short = sum(len(line.words) for line in lines) <= _MOST_WORDS_IN_A_MARGIN
    return "margin" if is_margin and is_short else "body"


def _words(line: Element, size: list[float]) -> list[Word]:
    words = [child for child in line.iterfind("*") if classes_of(child) & _WORDS]
    if not words and not any(classes_of(child) & _LINES for child in line):
        words = _with_class(line, _WORDS) or [line]
    return [
        word
        for element in words
        for word in words_in(_reading(element), scaled(numbers(*_property(element, "bbox")), size))
    ]


def _reading(element: Element) -> str:
    for rival in element.iter("del") if len(element) else ():
        rival.clear(keep_tail=True)
    text = text_of(element)
    return text.replace(" ", "") if len(element) > 1 and classes_of(element) & _WORDS else text


def _with_class(root: Element, wanted: set[str]) -> list[Element]:
    return [element for element in root.iter("*") if classes_of(element) & wanted]


def _property(element: Element, name: str) -> list[str]:
    match = re.search(rf"\b{name}\s([^;]*)", element.get("title", ""))
    return match[1].split() if match else []
