"""ZIP and tar archives. A member's path in the archive is the record of its document."""

import gzip
import posixpath
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import IO, NamedTuple

from libner.documents import Document
from libner.readers.items.packed import PackedFile, read_packed
from libner.readers.members import Members
from libner.readers.sniffing import kind_of
from libner.readers.source import ZIP_DAMAGE, Source, Tally, Unread, UnreadableError, open_zip

_CHUNK_BYTES = 1 << 16
_LITTER = {
    *("__macosx", "thumbs.db", "desktop.ini", "system volume information"),
    *("$recycle.bin", "recycler"),
}
_DAMAGE = (*ZIP_DAMAGE, tarfile.TarError, gzip.BadGzipFile, OSError)  # bz2 raises the last
_DAMAGED_TAR = "its tar archive is damaged or cut off; copy the file again"
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # a zip member's flags


class _Entry(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None]
    is_link: bool = False
    is_encrypted: bool = False


def read(source: Source) -> Iterator[Document]:
    tally = source.tally or Tally(source.limits)
    members = Members(source, tally)
    is_zip = kind_of(source) == "#zip"
    with open_zip(source) if is_zip else _open_tar(source) as archive:
        if isinstance(archive, zipfile.ZipFile):
            entries = _zip_entries(archive, tally)
        else:
            entries = _tar_entries(archive, tally)
        files = []
        for entry in entries:
            name = posixpath.normpath("/" + entry.name.replace("\\", "/")).lstrip("/")
            if not name or _is_litter(name):
                continue
            if entry.is_link:
                members.pass_over(Unread(name, entry.size, "it is a link"))
            elif entry.is_encrypted:
                cause = "it is password-protected; supply a copy without the password"
                members.pass_over(Unread(name, entry.size, cause), is_fault=True)
            else:
                files.append(PackedFile(name, entry.size, partial(_chunks, source, entry)))
        has_documents = False
        for document in read_packed(source, files, members):
            has_documents = True
            yield document
    members.finish(has_documents)


def _is_litter(name: str) -> bool:
    """Hidden files are passed over, as they are in a folder."""
    return any(part.startswith((".", "~$")) or part in _LITTER for part in name.lower().split("/"))


def _chunks(source: Source, entry: _Entry) -> Iterator[bytes]:
    """Neither library gives more than the size that the archive states, which has been counted."""
    source.limits.check_file_size(entry.size)
    try:
        file = entry.open()
        assert file
        with file:
            yield from iter(partial(file.read, _CHUNK_BYTES), b"")
    except NotImplementedError as error:
        raise UnreadableError("it is packed in a rare way; unpack the archive") from error
    except _DAMAGE as error:
        raise UnreadableError("it is damaged in the archive; copy the archive again") from error


def _zip_entries(archive: zipfile.ZipFile, tally: Tally) -> list[_Entry]:
    files = [one for one in archive.infolist() if not one.filename.endswith(("/", "\\"))]
    tally.add(len(files), sum(one.file_size for one in files))
    return [
        _Entry(
            _zip_name(one),
            one.file_size,
            partial(archive.open, one),
            is_link=stat.S_ISLNK(one.external_attr >> 16),
            is_encrypted=bool(one.flag_bits & _ENCRYPTED),
        )
        for one in files
    ]


def _zip_name(member: zipfile.ZipInfo) -> str:
    """macOS and Linux write UTF-8 without saying so."""
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _open_tar(source: Source) -> tarfile.TarFile:
    try:
        return tarfile.open(source.path, encoding="utf-8", errors="backslashreplace")
    except _DAMAGE as error:
        raise UnreadableError(_DAMAGED_TAR) from error


def _tar_entries(archive: tarfile.TarFile, tally: Tally) -> list[_Entry]:
    entries = []
    try:
        for one in archive:
            if one.size < 0:
                raise UnreadableError(_DAMAGED_TAR)
            tally.add(1, one.size)
            if one.isfile() or one.issym() or one.islnk():
                opening = partial(archive.extractfile, one)
                entries.append(_Entry(one.name, one.size, opening, is_link=not one.isfile()))
        # The library takes a damaged header for the end, which is in truth a block of zeros.
        assert archive.fileobj
        archive.fileobj.seek(archive.offset)
        if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise UnreadableError(_DAMAGED_TAR)
    except _DAMAGE as error:
        raise UnreadableError(_DAMAGED_TAR) from error
    return entries
