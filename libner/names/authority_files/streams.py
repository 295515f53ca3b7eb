"""A file's content as it comes, unpacked and decoded, and never all at once."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any

from libner.names.records import Record
from libner.text_files import Note, decode_chunks, markup_codec

LARGEST_RECORD = 32_000_000  # characters; Wikidata's largest items have a few million
CUT_OFF = "it is cut off; copy or download it again"

_CHUNK = 1 << 18
_PACKINGS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}

# Where a record stands, and what reads it. That gives None for one that is to stay out.
Entry = tuple[str, Callable[[], Record | None]]


class UnreadableFileError(Exception):
    """Its message follows the file's name."""


class BadRecordError(ValueError):
    """Its message follows the record's place."""


def refuse(cause: str) -> Callable[[], None]:
    def read() -> None:
        raise BadRecordError(cause)

    return read


def check_size(piece: str | bytes) -> None:
    if len(piece) > LARGEST_RECORD:
        raise UnreadableFileError(f"a record in it has over {LARGEST_RECORD:,} characters")


class Stream:
    """A file, or a member of a zip file. It can be read once."""

    def __init__(self, file: IO[bytes], name: str, is_member: bool, note: Note) -> None:
        self.name, self.is_member, self.note = name, is_member, note
        self.head = file.read(_CHUNK)
        self.chunks = chain([self.head], iter(partial(file.read, _CHUNK), b""))

    @cached_property
    def start(self) -> str:
        """Enough of the text to tell its kind; only its ASCII is right."""
        text = self.head.decode(markup_codec(self.head), "replace")
        return re.sub(r"\r\n?", "\n", text).lstrip("\ufeffï»¿ \t\n")

    def local_id(self, key: str) -> str:
        """For a record that is known only within its file."""
        return f"{self.name.partition('.')[0]}#{key.replace('://', ':')}"

    def texts(self) -> Iterator[str]:
        """The encoding is told from the first bytes that are not ASCII."""
        for chunk in self.chunks:
            if not chunk.isascii() or b"\0" in chunk:
                sample = chunk + next(self.chunks, b"")
                yield from decode_chunks(sample, chain([sample], self.chunks), self.note)
            else:
                yield chunk.decode()

    def lines(self) -> Iterator[str]:
        rest, newlines = "", io.IncrementalNewlineDecoder(None, translate=True)
        for text in self.texts():
            *lines, rest = (rest + newlines.decode(text)).split("\n")
            check_size(rest)
            yield from (f"{line}\n" for line in lines)
        if rest := (rest + newlines.decode("", final=True)).rstrip("\x1a"):
            yield rest


def _unpacked(file: Any) -> IO[bytes]:
    start = file.peek(8)
    return next((opener(file) for mark, opener in _PACKINGS.items() if re.match(mark, start)), file)  # type: ignore[no-any-return]


def streams_in(path: Path, note: Note) -> Iterator[Stream]:
    with path.open("rb") as file:
        if not file.peek(4).startswith(b"PK\3\4"):
            yield Stream(_unpacked(file), path.name, False, note)
            return
        with zipfile.ZipFile(file) as archive:
            if "[Content_Types].xml" in archive.namelist() or "content.xml" in archive.namelist():
                raise UnreadableFileError('it is an office file; save it as "CSV UTF-8"')
            for member in archive.infolist():
                name = PurePosixPath(member.filename).name
                if member.flag_bits & 1:
                    raise UnreadableFileError("it has a password; unpack it first")
                if not (member.is_dir() or name.startswith(".")):
                    with archive.open(member) as content:
                        yield Stream(_unpacked(content), name, True, note)
