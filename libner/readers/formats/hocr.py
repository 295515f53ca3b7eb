"""hOCR: the result of OCR, written as HTML."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from lxml import etree

from libner.documents import Document
from libner.languages import prevailing_languages
from libner.readers.layout.flow import spans_of_pages
from libner.readers.layout.pages import Block, Line, Role, Sheet, Word, numbers, scaled, words_in
from libner.readers.markup.browser import classes_of, parse_html
from libner.readers.markup.trees import Element, inherited
from libner.readers.ocr.neighbours import images_of_pages
from libner.readers.source import Source
from libner.readers.spans import Edges, compose, describe_scan

_WORDS = {"ocrx_word", "ocr_word"}
_BLOCKS = {"ocr_par", "ocr_carea", "ocrx_block", "ocr_column", "ocr_page"}
# Tesseract gives the class ocr_header to the lines of any heading, so only a block of it is one.
_LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat"}
_MARGINS = {"ocr_header", "ocr_footer", "ocr_pageno"}
_HOLDERS = _LINES | _BLOCKS | _MARGINS
_CHARACTERS = {"ocrx_cinfo", "ocr_cinfo", "ocr_glyph"}
_TESSERACT_CHOICES = ("lstm_choices_", "timestep", "choice_")  # how their IDs begin
_MOST_WORDS_IN_A_MARGIN = 20


class _Piece(NamedTuple):
    holder: Element  # the innermost line or block
    element: Element
    text: str
    is_word: bool = False


def read(source: Source) -> Iterator[Document]:
    root = parse_html(source, source.read_bytes())
    pages = _pages(source, root)
    for outer in root.iter("html", "body"):
        outer.attrib.clear()  # Tesseract calls every file English there
    texts = (
        (inherited(piece.element, "lang", "xml:lang"), piece.text)
        for page in pages
        for piece in _pieces(page)
    )
    metadata = describe_scan(source, prevailing_languages(texts))
    yield compose("hocr", spans_of_pages(_sheets(source, pages)), metadata)


def sheets_of(source: Source, root: Element) -> list[Sheet]:
    return _sheets(source, _pages(source, root))


def _pages(source: Source, root: Element) -> list[Element]:
    _drop_rivals(root)
    pages = [element for element in root.iter("*") if "ocr_page" in classes_of(element)]
    source.limits.check_pages(len(pages))
    return pages


def _drop_rivals(root: Element) -> None:
    for element in list(root.iter("*")):
        is_choice = element.get("id", "").startswith(_TESSERACT_CHOICES)
        if is_choice or element.tag in ("del", "script", "style"):
            element.clear(keep_tail=True)
        elif "alternatives" in classes_of(element) and len(element):
            del element[1:]  # the best comes first
            element.text = element[0].tail = None


def _sheets(source: Source, pages: list[Element]) -> list[Sheet]:
    stated = [numbers(*_property(page, "ppageno")[:1]) for page in pages]
    counted = [int(number[0]) + 1 for number in stated if number and 0 <= number[0] < 1e6]
    if len(set(counted)) != len(pages):
        counted = list(range(1, len(pages) + 1))
    sheets = [_sheet(page, number) for page, number in zip(pages, counted, strict=True)]
    named = [" ".join(_property(page, "image")).strip("\"'") for page in pages]
    for sheet, image in zip(sheets, images_of_pages(source, named), strict=True):
        sheet.image = image
    return sheets


def _sheet(page: Element, number: int) -> Sheet:
    size = numbers(*_property(page, "bbox"))[2:]
    runs = groupby(_pieces(page), key=lambda piece: piece.holder)
    found = [(holder, words) for holder, run in runs if (words := _words(list(run), size))]
    blocks = []
    for block, in_block in groupby(found, key=lambda line: _block_around(line[0])):
        lines = [Line(words) for _, words in in_block]
        blocks.append(Block(lines, _role(block, lines)))
    return Sheet(number, " ".join(_property(page, "lpageno")).strip('"') or None, blocks)


def _pieces(page: Element) -> Iterator[_Piece]:
    """All the text of a page: its words, however they are wrapped, and what lies between them."""
    holders = [page]
    walk = etree.iterwalk(page, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            holders.pop()
            if element.tail and element is not page:
                yield _Piece(holders[-1], next(element.iterancestors()), element.tail)
            continue
        classes = classes_of(element)
        holders.append(element if classes & _HOLDERS else holders[-1])
        if "ocr_page" in classes and element is not page:  # an unclosed page swallows the next
            walk.skip_subtree()
        elif classes & _WORDS and not _is_unclosed(element):
            letters = "".join(part.strip() for part in element.itertext())
            yield _Piece(holders[-1], element, letters, is_word=True)
            walk.skip_subtree()
        elif element.text or element.tag == "br":
            yield _Piece(holders[-1], element, element.text or " ")


def _is_unclosed(word: Element) -> bool:
    return any(classes_of(inner) & (_WORDS | _HOLDERS) for inner in word.iterdescendants("*"))


def _block_around(line: Element) -> Element:
    if classes_of(line) & {"ocr_pageno", "ocr_footer", "ocr_par"}:
        return line
    return next((e for e in line.iterancestors() if classes_of(e) & (_BLOCKS | _MARGINS)), line)


def _role(block: Element, lines: list[Line]) -> Role:
    is_margin = any(classes_of(element) & _MARGINS for element in (block, *block.iterancestors()))
    is_short = sum(len(line.words) for line in lines) <= _MOST_WORDS_IN_A_MARGIN
    return "margin" if is_margin and is_short else "body"


def _words(pieces: list[_Piece], size: list[float]) -> list[Word]:
    if not any(piece.is_word for piece in pieces):
        return words_in(_bare_text(pieces), _edges(pieces[0].holder, size))
    words: list[Word] = []
    for is_word, run in groupby(pieces, key=lambda piece: piece.is_word):
        if is_word:
            words += (w for piece in run for w in words_in(piece.text, _edges(piece.element, size)))
            continue
        text = "".join(piece.text for piece in run)
        between = text.split()
        if words and text[:1].strip():  # as punctuation outside the word's element
            words[-1].text += between.pop(0)
        words += map(Word, between)
    return words


def _bare_text(pieces: list[_Piece]) -> str:
    """Where the spaces too are characters with an element each, other white space is layout."""
    spelled = [piece for piece in pieces if classes_of(piece.element) & _CHARACTERS]
    if any(piece.text == " " for piece in spelled):
        pieces = [p for p in pieces if p.text.strip() or classes_of(p.element) & _CHARACTERS]
    return " ".join("".join(piece.text for piece in pieces).split())


def _edges(element: Element, size: list[float]) -> Edges | None:
    return scaled(numbers(*_property(element, "bbox")), size)


def _property(element: Element, name: str) -> list[str]:
    match = re.search(rf"\b{name}\s([^;]*)", element.get("title", ""))
    return match[1].split() if match else []
