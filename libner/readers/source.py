"""A file on its way to a reader: its bytes, unpacked and within the limits, or why it has none."""

import gzip
import io
import lzma
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from libner.text_files import decode_chunks

if TYPE_CHECKING:
    from libner.readers.ocr import Recogniser

_MEGABYTE = 1_000_000

_CHUNK_BYTES = 1 << 16
_CHUNKS_IN_SAMPLE = 256
_LINE_END = re.compile(r"\r?\n|\r")  # not U+2028, as `splitlines` has it
_MOST_MEMBERS = 50_000

# What zipfile raises for damaged headers, names and data.
ZIP_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    NotImplementedError,
    OverflowError,
    ValueError,
)
_DAMAGED = "its zip archive is damaged or cut off; copy the file again"


class UnreadableError(Exception):
    """The file is corrupt, cut off, encrypted or past a limit."""


class UnsupportedError(Exception):
    """The file is of a kind that libner does not read."""

    def __init__(self, message: str, is_surprising: bool = False) -> None:
        super().__init__(message)
        self.cause = message if is_surprising else None  # else its extension says it all


class TextElsewhereError(UnsupportedError):
    """The file is a page's image, and another file has that page's text."""


class ArchiveLimitError(UnreadableError):
    """An archive is past a limit, if the archives in it are counted too."""


class NoTextError(Exception):
    """The file is sound but holds no text."""

    def __init__(self, message: str, needs_ocr: bool = False) -> None:
        super().__init__(message)
        self.needs_ocr = needs_ocr


@dataclass(frozen=True)
class Limits:
    file_megabytes: int = 2000
    unpacked_megabytes: int = 4000
    nesting: int = 1000
    pages: int = 20_000
    seconds: int = 1800  # enforced by the caller, which can end a reader that hangs
    memory_megabytes: int = 800  # likewise
    megapixels: int = 150  # of one page image

    @property
    def file_bytes(self) -> int:
        return self.file_megabytes * _MEGABYTE

    @property
    def memory_bytes(self) -> int:
        return self.memory_megabytes * _MEGABYTE

    @property
    def memory_refusal(self) -> UnreadableError:
        return _refusal(f"memory limit of {self.memory_megabytes} MB for reading", "--max-memory")

    def check_memory(self, needed: int) -> None:
        if needed > self.memory_bytes:
            raise self.memory_refusal

    def check_file_size(self, size: int) -> None:
        if size > self.file_bytes:
            raise _refusal(f"file size limit of {self.file_megabytes} MB", "--max-file-size")

    def check_unpacked_size(self, size: int) -> None:
        if size > self.unpacked_megabytes * _MEGABYTE:
            limit = f"unpacked size limit of {self.unpacked_megabytes} MB"
            raise _refusal(limit, "--max-unpacked-size")

    def check_nesting(self, depth: int) -> None:
        if depth > self.nesting:
            raise _refusal(f"nesting limit of {self.nesting} levels", "--max-nesting")

    def check_pixels(self, pixels: int) -> None:
        if pixels > self.megapixels * 1_000_000:
            raise _refusal(f"limit of {self.megapixels} million pixels a page", "--max-pixels")

    def check_pages(self, pages: int) -> None:
        if pages > self.pages:
            raise _refusal(f"limit of {self.pages} pages", "--max-pages")


def _refusal(limit: str, flag: str) -> UnreadableError:
    return UnreadableError(f"it is past the {limit}; raise {flag} to read it")


@dataclass
class Tally:
    """What has come out of one archive and all those in it."""

    limits: Limits
    members: int = 0
    size: int = 0

    def add(self, members: int, size: int) -> None:
        self.members += members
        self.size += size
        if self.members > _MOST_MEMBERS:
            raise ArchiveLimitError(
                f"it is past the limit of {_MOST_MEMBERS} files in an archive; unpack it"
            )
        try:
            self.limits.check_unpacked_size(self.size)
        except UnreadableError as error:
            raise ArchiveLimitError(str(error)) from error


class Unread(NamedTuple):
    """A file in an archive or a message that gave no document."""

    path: str
    size: int
    cause: str


@dataclass(frozen=True)
class Source:
    path: Path
    root: Path
    limits: Limits
    warn: Callable[[str], None]
    encoding: str | None = None  # the librarian's word, in place of a guess
    ocr: "Recogniser | None" = None  # if the librarian has asked for OCR
    member_name: str | None = None  # in an archive or a message; `path` is then a temporary copy
    depth: int = 0  # how many archives and messages it lies in
    tally: Tally | None = None  # of the outermost archive that it lies in
    note_unread: Callable[[Unread], None] = lambda _: None

    @property
    def name(self) -> str:
        return (self.member_name or self.path.name).rpartition("/")[2]

    @cached_property
    def suffix(self) -> str:
        """The extension in lower case, under any `.gz`."""
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @cached_property
    def head(self) -> bytes:
        """Enough of the start to tell the format."""
        chunks = self.chunks()
        try:
            return next(chunks, b"")
        finally:
            chunks.close()

    @cached_property
    def is_gzipped(self) -> bool:
        if not stat.S_ISREG(self.path.stat().st_mode):  # opening a FIFO would wait for ever
            raise UnsupportedError("it is not a regular file")
        with self.path.open("rb") as file:
            return file.read(2) == b"\x1f\x8b"

    def chunks(self) -> Generator[bytes, None, None]:
        with gzip.open(self.path) if self.is_gzipped else self.path.open("rb") as file:
            try:
                while chunk := file.read(_CHUNK_BYTES):
                    if self.is_gzipped:
                        self.limits.check_unpacked_size(file.tell())
                    yield chunk
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                message = "its gzip data is damaged or cut off; copy the file again"
                raise UnreadableError(message) from error

    @cached_property
    def unpacked_size(self) -> int:
        # Unpacking is quick beside reading, and gzip's own size field wraps at 4 GB.
        return sum(map(len, self.chunks())) if self.is_gzipped else self.path.stat().st_size

    def check_size(self) -> None:
        self.limits.check_file_size(self.path.stat().st_size)
        if self.is_gzipped:
            self.limits.check_unpacked_size(self.unpacked_size)

    def read_bytes(self) -> bytes:
        return b"".join(self.chunks())

    def seekable(self) -> Path | io.BytesIO:
        """For a library that jumps about in the file."""
        if not self.is_gzipped:
            return self.path
        # The driver, whose memory nothing watches, looks into archives too.
        self.limits.check_memory(self.unpacked_size)
        return io.BytesIO(self.read_bytes())

    def _decoded(self, sample: bytes, chunks: Iterable[bytes]) -> Iterator[str]:
        def note(doubt: str) -> None:
            self.warn(f"{doubt}; if letters are wrong, give --encoding")

        return decode_chunks(sample, chunks, note, self.encoding)

    def text_chunks(self) -> Iterator[str]:
        """For a file that is streamed, whose start has to tell its encoding."""
        return self._decoded(b"".join(islice(self.chunks(), _CHUNKS_IN_SAMPLE)), self.chunks())

    def text_lines(self) -> Iterator[str]:
        pending: list[str] = []
        for chunk in self.text_chunks():
            whole, newline, rest = chunk.rpartition("\n")
            if newline:
                yield from _LINE_END.split("".join([*pending, whole]).removesuffix("\r"))
                pending.clear()
            pending.append(rest)
        yield from _LINE_END.split("".join(pending).removesuffix("\r"))

    def read_text(self, data: bytes | None = None) -> str:
        """The text of the file, or of `data` if that is one of its members."""
        data = self.read_bytes() if data is None else data
        return "".join(self._decoded(data, [data]))

    def neighbour(self, reference: str) -> "Source | None":
        """The file that a relative reference names, unless that lies outside the collection."""
        if "\0" in reference:
            return None
        path = Path(os.path.normpath(self.path.absolute().parent / reference))
        inside = path.is_relative_to(os.path.normpath(self.root.absolute()))
        if inside and Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self.root)):
            return replace(self, path=path)
        return None

    def neighbour_in_any_case(self, reference: str) -> "Source | None":
        """References that were written on Windows need not match a file's capitals."""
        if not (wanted := self.neighbour(reference)):
            return None
        path = Path(os.path.normpath(self.root.absolute()))
        try:
            for name in wanted.path.relative_to(path).parts:
                path /= _entries(path, path.stat().st_mtime_ns).get(name.casefold(), name)
        except OSError:
            return None
        found = self.neighbour(str(path))
        return found if found and found.exists() else None

    def exists(self) -> bool:
        return os.path.isfile(self.path)  # noqa: PTH113  (Path.is_file raises on an overlong name)


@lru_cache(maxsize=16)
def _entries(folder: Path, modified: int) -> dict[str, str]:
    return {entry.name.casefold(): entry.name for entry in folder.iterdir()}


def some_of(items: Iterable[str], shown: int = 5) -> str:
    """A list short enough for a message."""
    listed = list(items)
    rest = f" and {len(listed) - shown} more" if len(listed) > shown else ""
    return ", ".join(listed[:shown]) + rest


class Package:
    def __init__(self, archive: zipfile.ZipFile, source: Source) -> None:
        self._archive, self._limits = archive, source.limits
        self._members = {member.filename.casefold(): member for member in archive.infolist()}
        self._unpacked = 0

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self._members

    def read(self, name: str, most: int | None = None) -> bytes:
        if name not in self:
            raise UnreadableError(f"its archive lacks {name!r}; export the file again")
        member = self._members[name.casefold()]
        if member.flag_bits & 1:
            raise UnreadableError("it is password-protected; supply a copy without the password")
        self._unpacked += member.file_size
        self._limits.check_unpacked_size(self._unpacked)
        try:
            with self._archive.open(member) as file:
                return file.read(most or member.file_size + 1)  # whatever the data holds
        except ZIP_DAMAGE as error:
            raise UnreadableError(_DAMAGED) from error


def open_zip(source: Source) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source.seekable())
    except ZIP_DAMAGE as error:
        raise UnreadableError(_DAMAGED) from error


@contextmanager
def open_package(source: Source) -> Iterator[Package]:
    with open_zip(source) as archive:
        yield Package(archive, source)
