"""Binary MARC 21, streamed. Each record is read as the MARCXML that it stands for."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

import pymarc
from lxml import etree

from libner.documents import Document
from libner.readers.formats.records import marc
from libner.readers.markup.privacy import remove_private
from libner.readers.markup.trees import NOT_IN_XML, Element
from libner.readers.source import NoTextError, Source, UnreadableError, some_of
from libner.readers.spans import fingerprint

_RECORD_END, _FIELD_END = b"\x1d", b"\x1e"
_LONGEST_RECORD = 1_000_000  # ten times what the format allows
_PADDING = b"\xef\xbb\xbf \t\r\n\0\x1a"
_REFERENCE = re.compile(r"&#x([\da-fA-F]{4,5});")  # for a letter that MARC-8 lacks


def read(source: Source) -> Iterator[Document]:
    found, withheld, damaged = False, 0, []
    for number, data in enumerate(_records(source), 1):
        try:
            element = _element(source, data)
        except (pymarc.PymarcException, ValueError, LookupError):
            damaged.append(str(number))
            continue
        was_marked = remove_private(element)
        if marc.is_record(element):
            document = marc.record_of(source, element).document()
            document.record = document.metadata.identifier or fingerprint(document)
            found = True
            yield document
        else:
            withheld += was_marked
    if damaged:
        message = f"damaged or cut-off MARC records ({some_of(damaged)}); export them again"
        if not (found or withheld):
            raise UnreadableError(f"it holds only {message}")
        source.warn(f"left out {message}")
    if withheld and not found:
        raise NoTextError("its records are all deleted or unpublished, so they are left out")
    if withheld:
        source.warn(f"deleted or unpublished records were left out: {withheld}")


def _records(source: Source) -> Iterator[bytes]:
    """By their end marks, so that a false length costs one record and not all that follow."""
    rest = b""
    for chunk in source.chunks():
        *whole, rest = (rest + chunk).split(_RECORD_END)
        yield from (data + _RECORD_END for one in whole if (data := one.lstrip(_PADDING)))
        if len(rest) > _LONGEST_RECORD:
            raise UnreadableError("it is not binary MARC, or is damaged; export it again")
    if rest.strip(_PADDING):
        raise UnreadableError("its last MARC record is damaged or cut off; copy the file again")


def _element(source: Source, data: bytes) -> Element:
    record = pymarc.Record(b"00000" + data[5:], to_unicode=False)
    decode = _decoder(source, data)

    def text(raw: object) -> str:
        assert isinstance(raw, bytes)
        if _FIELD_END in raw:  # a field could then hold a part of its private neighbour
            raise ValueError("the directory does not fit the fields")
        return NOT_IN_XML.sub("", decode(raw))

    root = etree.Element("record")
    etree.SubElement(root, "leader").text = NOT_IN_XML.sub(" ", str(record.leader))
    for field in record.fields:
        if field.control_field:
            etree.SubElement(root, "controlfield", {"tag": field.tag}).text = text(field.data)
            continue
        marks = {"tag": field.tag, "ind1": field.indicator1, "ind2": field.indicator2}
        element = etree.SubElement(root, "datafield", marks)
        for code, value in field.subfields:
            etree.SubElement(element, "subfield", code=code).text = text(value)
    return root


def _decoder(source: Source, data: bytes) -> Callable[[bytes], str]:
    """Catalogues often write UTF-8 under a leader that says MARC-8."""
    says_unicode = data[9:10] == b"a"
    with suppress(UnicodeDecodeError):
        if not data.decode().isascii() or says_unicode:
            return lambda raw: raw.decode(errors="replace")
    if not says_unicode:
        return _from_marc8
    if not source.encoding:
        source.warn("some records falsely claim UTF-8; if letters are wrong, give --encoding")
    return lambda raw: raw.decode(source.encoding or "utf-8", "replace")


def _from_marc8(raw: bytes) -> str:
    is_plain = raw.isascii() and b"\x1b" not in raw  # most are, and the conversion is slow
    text = raw.decode() if is_plain else pymarc.marc8_to_unicode(raw, hide_utf8_warnings=True)
    return _REFERENCE.sub(lambda match: chr(int(match[1], 16)), text)
