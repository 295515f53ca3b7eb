"""The kind of a file that holds others: a zip or tar archive, or a Microsoft compound file."""

import bz2
import lzma
import re
import struct

from libner.readers.source import Source, UnreadableError, UnsupportedError, open_package

# What olefile raises for a damaged file.
COMPOUND_DAMAGE = (OSError, ValueError, LookupError, OverflowError, RecursionError, struct.error)
COMPOUND_DAMAGED = "it is damaged or cut off; copy the file again"

_PROTECTED = "it is password-protected; supply a copy without the password"
_TAR_SIGN, _TAR_SIGN_AT = (b"ustar\0", b"ustar  \0"), 257
_PROGRAMS_OWN_ZIP = re.compile(r"\.([jwe]ar|apk|whl|xpi|kmz|pages|numbers|key|npz|pt)")

# After "#office:" stands LibreOffice's name for the format.
_OFFICE_SIGNS = {
    b"{\\rtf": "Rich Text Format",
    b"\xffWPC": "WordPerfect",
    b"\xdb\xa5\x2d\0": "MS WinWord 5",
    b"\xfe\x37\0\x1c": "Mac_Word",
    b"\xfe\x37\0\x23": "Mac_Word",
}
_OPEN_DOCUMENTS = {
    b"application/vnd.oasis.opendocument.text": "writer8",
    b"application/vnd.oasis.opendocument.presentation": "impress8",
    b"application/vnd.sun.xml.writer": "StarOffice XML (Writer)",
}
_WORD_6, _WORD_95 = 101, 105  # the versions that such files state


def container_kind(source: Source) -> str | None:
    head = source.head
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_kind(source)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return _compound_kind(source)
    if _is_tar(source):
        return "#tar"
    start = head[:64].removeprefix(b"\xef\xbb\xbf").lstrip()
    return next(
        (f"#office:{n}" for sign, n in _OFFICE_SIGNS.items() if start.startswith(sign)), None
    )


def _zip_kind(source: Source) -> str | None:
    with open_package(source) as package:
        if "META-INF/container.xml" in package:
            return "#epub"
        if "word/document.xml" in package or "word/document2.xml" in package:
            return "#docx"
        if "ppt/presentation.xml" in package:
            return "#office:Impress MS PowerPoint 2007 XML"
        if "mimetype" in package and "content.xml" in package:
            name = _OPEN_DOCUMENTS.get(package.read("mimetype", 99).strip())
            if name and b"encryption-data" in package.read("META-INF/manifest.xml", 1 << 16):
                raise UnreadableError(_PROTECTED)
            return name and f"#office:{name}"
        if "encrypted-package" in package:
            raise UnreadableError(_PROTECTED)
        is_document = "[Content_Types].xml" in package or "xl/workbook.xml" in package
    is_promised = source.suffix in (".docx", ".epub", ".odt", ".odp", ".pptx")
    if is_document or is_promised or _PROGRAMS_OWN_ZIP.fullmatch(source.suffix):
        return None
    return "#zip"


def _compound_kind(source: Source) -> str | None:
    import olefile

    try:
        with olefile.OleFileIO(source.seekable()) as file:
            if file.exists("__properties_version1.0"):
                return "#outlook"
            if file.exists("EncryptedPackage") or file.exists("EncryptedSummary"):
                raise UnreadableError(_PROTECTED)
            if file.exists("PowerPoint Document"):
                return "#office:MS PowerPoint 97"
            if file.exists("WordDocument"):
                version, flags = struct.unpack("<2xH6xH", file.openstream("WordDocument").read(12))
                if flags & 0x100:
                    raise UnreadableError(_PROTECTED)
                is_early = _WORD_6 <= version <= _WORD_95
                return "#office:MS WinWord 6.0" if is_early else "#office:MS Word 97"
    except COMPOUND_DAMAGE as error:
        raise UnreadableError(COMPOUND_DAMAGED) from error
    raise UnsupportedError(f"libner does not read this kind of {source.suffix or 'Office'} file")


def _is_tar(source: Source) -> bool:
    start = source.head
    if start.startswith((b"BZh", b"\xfd7zXZ\0")) and not source.is_gzipped:
        try:
            with (bz2.open if start.startswith(b"BZh") else lzma.open)(source.path) as file:
                start = file.read(512)
        except (OSError, EOFError, lzma.LZMAError):
            return bool(re.search(r"\.t(ar\.|bz|xz)", source.name.lower()))
    return start.startswith(_TAR_SIGN, _TAR_SIGN_AT) or source.suffix in (".tar", ".tgz")
