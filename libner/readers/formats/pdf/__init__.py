"""The text layer of a PDF and the entries in its forms, through PDFium."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import pypdfium2 as pdfium

from libner.documents import Document, Metadata
from libner.readers.formats.pdf.drawing import Drawing, is_blank
from libner.readers.formats.pdf.forms import FilledField, filled_fields, with_values
from libner.readers.formats.pdf.layout import Typeset, blocks_of, typeset_of
from libner.readers.formats.pdf.words import REDACTED, Characters, Frame, Token
from libner.readers.layout.flow import spans_of_pages
from libner.readers.layout.pages import Sheet
from libner.readers.ocr import Scan
from libner.readers.ocr.neighbours import image_in
from libner.readers.ocr.pages import Recognition, page_ranges, recognise
from libner.readers.source import NoTextError, Source, UnreadableError
from libner.readers.spans import compose, describe

_PASSWORD_ERRORS = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
_JUNK = re.compile(
    r"\.(?:docx?|pdf|tex|dvi|indd|qx[dp]|rtf|tiff?|jpe?g|p?ps|txt|odt|xml)\b|\d{7}|\\|\d\.\.\d"
    r"|^microsoft \w+ - |^(?:untitled|unknown|anonymous|unspecified|none|user|admin\w*|owner"
    r"|document|title|author|no job name)\W*\d*$",
    re.IGNORECASE,
)
_LONGEST_STAMP = 60  # words
_STAMP_MARGIN = 0.12  # of the page
_FEWEST_GARBLED = 12  # characters; fewer are a formula's signs or an ornament


class _Lack(NamedTuple):
    """Why a page needs OCR. `ocrmypdf --skip-text` would pass over one that has any text."""

    of_pages: str
    of_file: str
    option: str


_GARBLED = _Lack("the text layer is unreadable", "its text layer is unreadable", "--force-ocr")
_STAMPED = _Lack(
    "the only text is a stamp or a heading", "it is a scan with only a stamp for text", "--redo-ocr"
)
_SCANNED = _Lack("there is no text layer", "it is a scan with no text layer", "--skip-text")


class _Page(NamedTuple):
    number: int
    label: str | None
    typeset: Typeset
    fields: list[FilledField]
    lack: _Lack | None
    overprint: str | None  # the letters of the few words that are printed over a scan
    is_redacted: bool
    is_marked: bool  # for redaction
    has_ocr: bool
    has_stamp: bool = False  # the same as other pages have


def read(source: Source) -> Iterator[Document]:
    with closing(_open(source)) as pdf:
        source.limits.check_pages(len(pdf))
        pages, damaged = _read_pages(pdf)
        metadata = _metadata(source, pdf)
        scans = [page for page in pages if page.lack]
        found = recognise(source, _scans(source, pdf, scans, damaged)) if scans else Recognition()
    pages = [page._replace(lack=None) if page.number in found.blocks else page for page in pages]
    blocks = blocks_of([page.typeset for page in pages])
    sheets, file = [], image_in(source, is_pdf=True)
    for page, printed in zip(pages, blocks, strict=True):
        printed = with_values(found.blocks.get(page.number) or printed, page.fields)
        # Its picture would show the words that are only marked for redaction.
        image = file._replace(frame=page.number) if file and not page.is_marked else None
        sheets.append(Sheet(page.number, page.label, printed, image=image))
    document = compose("pdf", spans_of_pages(sheets), metadata)
    found.complete(document, [page.number for page in pages if page.lack])
    has_text = any(p.fields or (p.typeset.lines and p.lack != _STAMPED) for p in pages)
    has_text = bool(document.text) and (has_text or any(found.blocks.values()))
    found.report(source, has_text)
    _report(source, pages, damaged, has_text, found.remedy)
    if found.blocks and not document.text:
        raise NoTextError("OCR found no legible text in it", needs_ocr=bool(found.faults))
    yield document


def _scans(
    source: Source, pdf: pdfium.PdfDocument, pages: list[_Page], damaged: list[int]
) -> Iterator[Scan]:
    from libner.readers.formats.pdf.rendering import rendered
    from libner.readers.ocr.pictures import scan_of_pixels

    for page in pages:
        try:
            with closing(pdf[page.number - 1]) as leaf:
                picture = rendered(leaf, source.limits, without_text=page.has_stamp)
        except pdfium.PdfiumError:
            damaged.append(page.number)
        else:
            yield scan_of_pixels(page.number, picture)


def _open(source: Source) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(source.read_bytes() if source.is_gzipped else source.path)
    except pdfium.PdfiumError as error:
        if error.err_code in _PASSWORD_ERRORS:
            raise UnreadableError(
                "it is encrypted and needs a password to open; supply a copy without one "
                "(`qpdf --decrypt` makes it)"
            ) from error
        *_, tail = source.chunks()
        fault = "damaged" if b"%%EOF" in tail[-2048:] else "cut off"
        raise UnreadableError(f"the PDF is {fault}; copy or download it again") from error


def _read_pages(pdf: pdfium.PdfDocument) -> tuple[list[_Page], list[int]]:
    """The pages, and the numbers of those that are damaged."""
    if pdf.get_formtype() != pdfium.raw.FORMTYPE_NONE:
        pdf.init_forms()
    pages, damaged = [], []
    for number in range(1, len(pdf) + 1):
        try:
            with closing(pdf[number - 1]) as page:
                pages.append(_read_page(page, number, _label(pdf, number)))
        except pdfium.PdfiumError:
            damaged.append(number)
    if any(page.has_ocr for page in pages):
        pages = [_excused_if_blank(pdf, page) for page in pages]
    return _without_stamps(pages), damaged


def _excused_if_blank(pdf: pdfium.PdfDocument, page: _Page) -> _Page:
    """OCR leaves a blank leaf without text, so it would be asked for again for ever."""
    if page.lack != _SCANNED:
        return page
    with closing(pdf[page.number - 1]) as leaf:
        return page._replace(lack=None) if is_blank(leaf) else page


def _without_stamps(pages: list[_Page]) -> list[_Page]:
    """What is printed over one scan after another is a stamp, wherever it stands."""
    overprints = Counter(page.overprint for page in pages)
    return [
        page._replace(typeset=Typeset([], [], True), lack=_STAMPED, has_stamp=True)
        if page.overprint is not None and overprints[page.overprint] > 1
        else page
        for page in pages
    ]


def _read_page(page: pdfium.PdfPage, number: int, label: str | None) -> _Page:
    frame, drawing = Frame(page), Drawing(page)
    with closing(page.get_textpage()) as text_page:
        characters = Characters(text_page, frame, drawing)
        tokens, is_ocr = list(characters.tokens()), characters.are_hidden()
    lack = overprint = None
    if _are_garbled([token.text for token in tokens if token.is_guessed]):
        tokens, lack = _legible(tokens), _GARBLED
    elif not tokens:
        lack = _SCANNED if drawing.may_show_words else None
    elif len(tokens) <= _LONGEST_STAMP and not drawing.has_ocr:
        if drawing.is_scan:
            overprint = "".join(c for token in tokens for c in token.text if c.isalpha())
        if drawing.pictured > 0.25 and all(map(_is_in_margin, tokens)):
            lack = _STAMPED
    is_redacted = any(token.text == REDACTED for token in tokens)
    fields = list(filled_fields(page, frame, drawing))
    typeset = typeset_of(tokens, frame, is_ocr, is_form=len(fields) > 1)
    marks = is_redacted, bool(drawing.redactions), drawing.has_ocr
    return _Page(number, label, typeset, fields, lack, overprint, *marks)


def _are_garbled(guesses: list[str]) -> bool:
    """PDFium gives a font's own codes for want of letters; in old TeX fonts they are ASCII."""
    words = [word for guess in guesses if (word := guess.strip("0123456789.,;:()-"))]
    legible = sum(len(word) for word in words if word.isalpha() and word[1:].islower())
    total = sum(map(len, words))
    return total >= _FEWEST_GARBLED and legible < 0.4 * total


def _legible(tokens: list[Token]) -> list[Token]:
    """Without the garbled words, nor any in a font that is mostly garbled."""
    balance: Counter[int] = Counter()
    for token in tokens:
        balance[token.font] += -len(token.text) if token.is_guessed else len(token.text)
    return [token for token in tokens if balance[token.font] > 0 and not token.is_guessed]


def _is_in_margin(token: Token) -> bool:
    left, top, right, bottom = token.edges
    return min(right, bottom, 1 - left, 1 - top) < _STAMP_MARGIN


def _label(pdf: pdfium.PdfDocument, number: int) -> str | None:
    try:
        return str(pdf.get_page_label(number - 1)) or None
    except UnicodeDecodeError:
        return None


def _metadata(source: Source, pdf: pdfium.PdfDocument) -> Metadata:
    def field(name: str) -> str | None:
        try:
            value = str(pdf.get_metadata_value(name)).strip()
        except UnicodeDecodeError:
            return None
        return None if _JUNK.search(value) or not any(map(str.isalpha, value)) else value

    # CreationDate is the file's, not the work's.
    return describe(source, title=field("Title"), creators=[field("Author")])


def _report(
    source: Source, pages: list[_Page], damaged: list[int], has_text: bool, ocr_remedy: str | None
) -> None:
    if damaged and not has_text:
        raise UnreadableError("its pages are damaged; copy the file again")
    for lack in (_GARBLED, _STAMPED, _SCANNED):
        if ocr_remedy and (numbers := [page.number for page in pages if page.lack == lack]):
            remedy = f"{ocr_remedy}, or add a text layer with `ocrmypdf {lack.option}`"
            if not has_text:
                raise NoTextError(f"{lack.of_file} and needs OCR; {remedy}", True)
            source.warn(f"{lack.of_pages} on {page_ranges(numbers)}; {remedy}")
    if damaged:
        source.warn(f"damage made {page_ranges(damaged)} unreadable; copy the file again")
    if redacted := [page.number for page in pages if page.is_redacted]:
        source.warn(
            f"words that are covered or marked for redaction on {page_ranges(redacted)} "
            "are left out, but the file itself still holds them"
        )
