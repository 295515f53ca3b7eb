"""The text layer of a PDF, through PDFium."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby

import pypdfium2 as pdfium

from libner.documents import Document, Metadata
from libner.readers.errors import NoTextError, UnreadableError
from libner.readers.flow import spans_of_pages
from libner.readers.formats.pdf_layout import blocks_of
from libner.readers.metadata import describe
from libner.readers.pages import Sheet
from libner.readers.source import Source, some_of
from libner.readers.spans import compose

_PASSWORD_ERRORS = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
_JUNK = re.compile(
    r"\.(?:docx?|pdf|tex|dvi|indd|qx[dp]|rtf|tiff?|jpe?g|p?ps|txt|odt|xml)\b|\d{7}|\\|\d\.\.\d"
    r"|^microsoft \w+ - |^(?:untitled|unknown|anonymous|unspecified|none|user|admin\w*|owner"
    r"|document|title|author|no job name)\W*\d*$",
    re.IGNORECASE,
)
_OCR_REMEDY = "add one with an OCR program such as `ocrmypdf --skip-text`"


def read(source: Source) -> Iterator[Document]:
    with closing(_open(source)) as pdf:
        source.limits.check_pages(len(pdf))
        sheets, scans, damaged = _read_pages(pdf)
        metadata = _metadata(source, pdf)
    if not any(sheet.blocks for sheet in sheets):
        if damaged:
            raise UnreadableError("its pages are damaged; copy the file again")
        if scans:
            raise NoTextError(f"it is a scan with no text layer and needs OCR; {_OCR_REMEDY}", True)
    if scans:
        source.warn(f"there is no text layer on {_page_ranges(scans)}; {_OCR_REMEDY}")
    if damaged:
        source.warn(f"damage made {_page_ranges(damaged)} unreadable; copy the file again")
    yield compose("pdf", spans_of_pages(sheets), metadata)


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


def _read_pages(pdf: pdfium.PdfDocument) -> tuple[list[Sheet], list[int], list[int]]:
    """The pages, and the numbers of those that are only an image and those that are damaged."""
    sheets, scans, damaged = [], [], []
    for number in range(1, len(pdf) + 1):
        try:
            with closing(pdf[number - 1]) as page:
                sheet = Sheet(number, _label(pdf, number), blocks_of(page))
                if not sheet.blocks and pdfium.raw.FPDFPage_CountObjects(page) > 0:
                    scans.append(number)
                sheets.append(sheet)
        except pdfium.PdfiumError:
            damaged.append(number)
    return sheets, scans, damaged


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


def _page_ranges(numbers: list[int]) -> str:
    runs = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    pages = [[number for _, number in run] for _, run in runs]
    ranges = some_of(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in pages)
    return f"pages {ranges}" if len(numbers) > 1 else f"page {ranges}"
