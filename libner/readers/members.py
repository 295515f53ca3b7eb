"""The files in an archive or a message, each read as the file that it is.

A member is copied to a temporary file whose name is ours, so its own name leads nowhere.
"""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from libner.documents import Document, Page
from libner.readers.cleaning import clean_line
from libner.readers.converter import NO_CONVERTER
from libner.readers.formats import reader_for
from libner.readers.source import (
    ArchiveLimitError,
    NoTextError,
    Source,
    Tally,
    Unread,
    UnreadableError,
    UnsupportedError,
    some_of,
)

_DEEPEST = 10
_LONGEST_NAME = 200
_NEEDS_OCR = "it needs OCR (see --ocr)"
_NOT_READ = "libner does not read its kind"


class Members:
    """Reads those of one file, and keeps what there is to tell of them until `finish`."""

    def __init__(self, source: Source, tally: Tally | None = None) -> None:
        self._source, self._tally = source, tally or source.tally
        self._has_documents = False
        self._failed: dict[str, list[str]] = {}  # names by cause, as are the next two
        self._skipped: dict[str, list[str]] = {}
        self._remarks: dict[str, list[str]] = {}

    def fail(self, name: str, cause: str) -> None:
        self._failed.setdefault(cause, []).append(name)

    def pass_over(self, member: Unread, is_fault: bool = False, shown: str = "") -> None:
        names = (self._failed if is_fault else self._skipped).setdefault(member.cause, [])
        names.append(shown or _shown(member.path))
        self._source.note_unread(member)

    def remark(self, name: str, note: str) -> None:
        self._remarks.setdefault(note, []).append(name)

    def read(
        self,
        name: str,
        size: int,
        chunks: Iterable[bytes],
        encoding: str | None = None,
        owner: str = "",
        prefix: str = "",
    ) -> Iterator[Document]:
        """Each document's record begins with `name`. `owner` says in notes whose member it is."""
        shown, path = f"{_shown(name)} in {owner}" if owner else _shown(name), prefix + name

        def pass_over(cause: str, is_fault: bool = False) -> None:
            self.pass_over(Unread(path, size, cause), is_fault, shown)

        def note_inner(inner: Unread) -> None:
            self._source.note_unread(inner._replace(path=f"{path}/{inner.path}"))

        try:
            with tempfile.TemporaryDirectory(prefix="libner-") as folder:
                member = replace(
                    self._source,
                    path=Path(folder, "member"),
                    root=Path(folder),
                    warn=lambda note: self.remark(shown, note),
                    encoding=encoding or self._source.encoding,
                    member_name=name,
                    depth=self._source.depth + 1,
                    tally=self._tally,
                    note_unread=note_inner,
                )
                for document in _documents(member, chunks):
                    self._has_documents = True
                    yield document
        except UnsupportedError as error:
            pass_over(error.cause or _NOT_READ)
        except NoTextError as error:
            waiting = f"{_NEEDS_OCR}: {error}" if self._source.ocr else _NEEDS_OCR
            pass_over(waiting if error.needs_ocr else str(error))
        except UnreadableError as error:
            if self._tally and isinstance(error, ArchiveLimitError):
                raise
            pass_over(str(error), is_fault=True)
        except Exception as error:
            if isinstance(error, OSError) and error.errno:  # a full disk is not the member's fault
                raise
            pass_over(f"the reader failed ({error!r:.200}); please report this file", is_fault=True)

    def finish(self, has_own_documents: bool = False) -> None:
        """Tell what was left out. If that was everything, it is the file's own fate."""
        notes = [
            *_lines("could not read", self._failed),
            *_lines("skipped", self._skipped),
            *_lines("in", self._remarks),
        ]
        # Only the first few are passed on, and later runs go by these.
        notes.sort(key=lambda note: (NO_CONVERTER not in note, _NEEDS_OCR not in note))
        if notes and not (self._has_documents or has_own_documents):
            message = ". Also ".join(notes[:3])
            if self._failed:
                raise UnreadableError(message)
            if self._skipped and self._skipped.keys() <= {_NOT_READ, NO_CONVERTER}:
                raise UnsupportedError(message, is_surprising=True)
            raise NoTextError(message, needs_ocr(notes))
        for note in notes:
            self._source.warn(note)


def awaited(notes: Iterable[str]) -> str | None:
    """What to keep with a file, some of whose members wait for LibreOffice or for OCR."""
    waiting = (note for note in notes if NO_CONVERTER in note or _NEEDS_OCR in note)
    return ". Also ".join(waiting) or None


def needs_ocr(notes: Iterable[str]) -> bool:
    return any(_NEEDS_OCR in note for note in notes)


def check_depth(source: Source, depth: int) -> None:
    source.limits.check_nesting(depth)
    if depth > _DEEPEST:
        raise UnreadableError(
            f"it is past the nesting limit of {_DEEPEST} archives or messages; unpack them"
        )


def _documents(member: Source, chunks: Iterable[bytes]) -> Iterator[Document]:
    check_depth(member, member.depth)
    with member.path.open("wb") as file:
        file.writelines(chunks)
    reader = reader_for(member)
    member.check_size()
    if member.tally and member.is_gzipped and not reader.__name__.endswith(".archives"):
        member.tally.add(0, member.unpacked_size)
    name = clean_line(member.member_name) or "unnamed"
    for document in reader.read(member):
        layout = document.layout
        if layout.pages_without_text:
            remedy = f": {layout.ocr_remedy}" if member.ocr else ""
            member.warn(f"some pages have no usable text, so {_NEEDS_OCR}{remedy}")
        layout.pages_without_text = []
        layout.pages = [Page(page.start, page.number, page.label) for page in layout.pages]
        if document.record is None:  # else every hit would bear the name of the outer file
            document.metadata.title = document.metadata.title or clean_line(member.name)
        document.record = "/".join(filter(None, (name[-_LONGEST_NAME:], document.record)))
        if document.text:
            yield document


def _shown(name: str) -> str:
    return repr(name[-_LONGEST_NAME:])


def _lines(opening: str, by_cause: dict[str, list[str]]) -> list[str]:
    return [f"{opening} {some_of(dict.fromkeys(n))}: {cause}" for cause, n in by_cause.items()]
