"""Page images."""

from collections.abc import Iterator

from libner.documents import Document
from libner.readers.source import NoTextError, Source


def parts(source: Source) -> list[Source]:
    return []


def read(source: Source) -> Iterator[Document]:
    raise NoTextError("it is an image, which needs OCR", needs_ocr=True)
