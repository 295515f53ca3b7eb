"""A file in, documents out. `libner.readers.formats` has the table of formats."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from libner.documents import Document
from libner.readers.converter import can_now_be_read
from libner.readers.formats import reader_for, reader_with_parts_for
from libner.readers.members import awaited, needs_ocr
from libner.readers.ocr import Recogniser
from libner.readers.source import (
    Limits,
    NoTextError,
    Source,
    Unread,
    UnreadableError,
    UnsupportedError,
)

__all__ = [
    "Limits",
    "NoTextError",
    "Unread",
    "UnreadableError",
    "UnsupportedError",
    "awaited",
    "can_now_be_read",
    "needs_ocr",
    "parts",
    "read",
]

_MOST_WARNINGS = 10
_LONGEST_RECORD = 480  # leaves room for the number that tells duplicates apart


def read(
    path: Path,
    root: Path,
    limits: Limits,
    warn: Callable[[str], None],
    encoding: str | None = None,
    ocr: Recogniser | None = None,
    note_unread: Callable[[Unread], None] = lambda _: None,
) -> Iterator[Document]:
    """Stream a file's documents. `encoding` overrules a guess.

    Raises UnreadableError, NoTextError or UnsupportedError. In a streamed file of many records,
    damage may come to light after the first documents.
    """
    warn = _with_few_distinct_warnings(warn)
    source = Source(path, root, limits, warn, encoding, ocr, note_unread=note_unread)
    found = False
    try:
        reader = reader_for(source)
        source.check_size()
        for document in _with_unique_records(filter(_has_text, reader.read(source))):
            found, document.file_kind = True, reader.__name__.rpartition(".")[2]
            yield document
    except OSError as error:
        cause = error.strerror or error
        message = f"it cannot be read ({cause}); check the file and its permissions"
        raise UnreadableError(message) from error
    if not found:
        raise NoTextError("it holds no text, so there is nothing to index")


def parts(path: Path, root: Path, limits: Limits) -> list[Path]:
    """The other files that this file's documents are made of, which are not to be read alone.

    Those that it names and that are missing are listed too, since they may yet come.
    """
    source = Source(path, root, limits, warn=lambda message: None)
    try:
        reader = reader_with_parts_for(source)
        return [part.path for part in reader.parts(source)] if reader else []
    except (OSError, NoTextError, UnreadableError, UnsupportedError):
        return []  # `read` reports it


def _with_few_distinct_warnings(warn: Callable[[str], None]) -> Callable[[str], None]:
    """A fault in each of 100,000 records is worth a few lines, not 100,000."""
    said: set[str] = set()

    def warn_once(message: str) -> None:
        if message not in said and len(said) <= _MOST_WARNINGS:
            said.add(message)
            warn(message if len(said) <= _MOST_WARNINGS else "further notes on it are left out")

    return warn_once


def _has_text(document: Document) -> bool:
    return bool(document.text)


def _with_unique_records(documents: Iterable[Document]) -> Iterator[Document]:
    uses: dict[str, int] = {}
    for document in documents:
        if document.record is not None:
            record = wanted = document.record[:_LONGEST_RECORD]
            while record in uses:
                uses[wanted] += 1
                record = f"{wanted}~{uses[wanted]}"
            uses[record] = 1
            document.record = record
        yield document
