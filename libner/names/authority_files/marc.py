"""MARC 21 authority records, binary or in XML."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from lxml import etree
from pymarc import marc8_to_unicode

from libner.names.authority_files.streams import (
    CUT_OFF,
    BadRecordError,
    Entry,
    Stream,
    UnreadableFileError,
    check_size,
)
from libner.names.authority_files.values import (
    Years,
    clean,
    either,
    iso_year,
    life_years,
    make_record,
    uri_in,
)
from libner.names.records import Heading, Record

# By a heading's last two digits: the type, and the subfields of the name.
TYPES = {"00": ("PER", "abcdgq"), "10": ("ORG", "abcdgn"), "11": ("MISC", "acdegnq")}
TYPES["51"] = ("LOC", "ag")
_WORK_OR_SUBDIVISION = frozenset("tkvxyz")
_UNUSED = {"005", "053", "370", "372", "373", "375", "377", "500", "510", "667", "670", "675"}
_NO_NAME = re.compile(r"<<|>>")  # around words that do not file
_NUMBERED = re.compile(r"(?:\(([^()]*)\))?(.*)", re.DOTALL)

_PREFIX = r"(?:[\w.-]+:)?"
_RECORD_TAG = re.compile(rf"<(?:!--.*?(?:-->|\Z)|(/?){_PREFIX}record(?:\s[^<>]*)?>)", re.DOTALL)
_ROOT = re.compile(r"<!--.*?-->|<([\w.:-]+)", re.DOTALL)
_PREFIXED = re.compile(r"(</?)[\w.-]+:")
_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)


class Field(NamedTuple):
    indicator: str  # the first
    subfields: list[tuple[str, str]]  # a control field has one, whose code is empty

    def values(self, codes: str) -> list[str]:
        return [value for code, value in self.subfields if code in codes]


Fields = defaultdict[str, list[Field]]  # by tag; the leader's is LDR


def read(stream: Stream) -> Iterator[Entry]:
    return _xml_records(stream) if stream.start.startswith("<") else _binary_records(stream)


def _binary_records(stream: Stream) -> Iterator[Entry]:
    """Cut at the end marks, and not by the stated lengths, one false of which would cost all."""
    rest, number = b"", 0
    for chunk in stream.chunks:
        *whole, rest = (rest + chunk).split(b"\x1d")
        check_size(rest)
        for data in filter(bytes.strip, whole):
            number += 1
            yield f"record {number}", partial(_from_binary, stream, data)
    if rest.strip(b"\0\x1a\r\n "):
        raise UnreadableFileError(CUT_OFF)


def _from_binary(stream: Stream, data: bytes) -> Record | None:
    """pymarc's reader takes most of the time allowed, on notes that are of no use here."""
    head, *contents = data.lstrip(b"\xef\xbb\xbf\r\n").removesuffix(b"\x1e").split(b"\x1e")
    directory = head.decode("latin-1")
    entries = sorted(
        (directory[at + 7 : at + 12], directory[at : at + 3]) for at in range(24, len(head), 12)
    )
    if len(entries) != len(contents) or len(head) % 12 or not contents:
        raise BadRecordError("its directory does not fit its fields")
    is_marc8 = directory[9] != "a" and (b"\x1b" in data or not _is_utf8(data))
    fields: Fields = defaultdict(list, LDR=[Field("", [("", directory[:24])])])
    for (_, tag), content in zip(entries, contents, strict=True):
        if tag not in _UNUSED:
            start, *parts = _from_marc8(content) if is_marc8 else _from_utf8(content, tag)
            subfields = [("", start)] if tag < "010" else [(p[0], p[1:]) for p in parts if p]
            fields[tag].append(Field(start[:1], subfields))
    return _record(stream, fields)


def _is_utf8(data: bytes) -> bool:
    """Whatever the leader says: many systems leave it blank."""
    return data.decode("utf-8", "ignore").encode() == data


def _from_utf8(content: bytes, tag: str) -> list[str]:
    try:
        return content.decode().split("\x1f")
    except UnicodeDecodeError:
        raise BadRecordError(f"its field {tag} is not UTF-8, as the leader says") from None


def _from_marc8(content: bytes) -> list[str]:
    """What MARC-8 lacks is written as in XML."""
    parts = (marc8_to_unicode(part, hide_utf8_warnings=True) for part in content.split(b"\x1f"))
    return [re.sub(r"&#x\w{4,6};", lambda code: html.unescape(code[0]), part) for part in parts]


def _xml_records(stream: Stream) -> Iterator[Entry]:
    """Each is parsed alone, since one fault would stop a parser of the whole."""
    root = next(filter(None, (tag[1] for tag in _ROOT.finditer(stream.start))), "")
    rest, tail, number = "", "", 0
    for text in stream.texts():
        rest, tail = rest + text, (tail + text)[-10_000:]
        start, done = None, 0
        for tag in _RECORD_TAG.finditer(rest):
            if tag[1] is not None:
                content = rest[start : tag.start()] if start is not None else ""
                if "controlfield" in content or "datafield" in content:
                    number += 1
                    yield f"record {number}", partial(_from_xml, stream, content)
                start, done = None if tag[1] else tag.end(), tag.start()
        rest = rest[done:]
        check_size(rest)
    if not re.search(rf"</{re.escape(root)}\s*>\s*(?:<!--.*-->)?[\s\0\x1a]*\Z", tail, re.DOTALL):
        raise UnreadableFileError(CUT_OFF)


def _from_xml(stream: Stream, content: str) -> Record | None:
    try:
        record = etree.fromstring(f"<r>{_PREFIXED.sub(lambda tag: tag[1], content)}</r>", _PARSER)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? line \d+.*", "", error.msg)
        raise BadRecordError(f"it is not well-formed XML ({cause})") from None
    fields: Fields = defaultdict(list)
    for field in record.iterchildren("{*}leader", "{*}controlfield", "{*}datafield"):
        if (tag := field.get("tag", "LDR")) not in _UNUSED:
            subfields = [(sub.get("code", "?"), sub.text or "") for sub in field]
            fields[tag].append(Field(field.get("ind1", " "), subfields or [("", field.text or "")]))
    return _record(stream, fields)


def _values(fields: Fields, tag: str, codes: str = "") -> list[str]:
    return [value for field in fields[tag] for value in field.values(codes)]


def _first(fields: Fields, tag: str, codes: str = "") -> str:
    return next(iter(_values(fields, tag, codes)), "")


def _record(stream: Stream, fields: Fields) -> Record | None:
    leader, fixed = _first(fields, "LDR"), _first(fields, "008")
    if fields["245"]:
        raise BadRecordError("it is a bibliographic record, which `libner annotate` reads")
    tag = next((tag for tag in fields if tag.startswith("1") and fields[tag]), None)
    if leader[5:6] in ("d", "o", "s", "x") or fixed[9:10] in ("b", "c") or _is_suppressed(fields):
        return None
    if not tag:
        raise BadRecordError("it has no heading in a field 1XX")
    own, ending = fields[tag][0], tag[1:]
    if ending not in TYPES or not is_name(own):
        return None
    kind = TYPES[ending][0]
    source, ids = _identifiers(fields)
    equivalents = list(filter(is_name, fields[f"7{ending}"]))
    ids += [_numbered(value) for field in equivalents for value in field.values("01")]
    forms = [own, *filter(is_name, fields[f"4{ending}"]), *equivalents]
    return make_record(
        kind,
        [*ids, _local_id(stream, fields)],
        [name_in(tag, form) for form in forms],
        _years(kind, own, fields),
        _position(fields) if kind == "LOC" else None,
        _description(fields),
        heading=heading_in(tag, own, source),
        is_doubtful=kind == "PER" and fixed[32:33] == "b",  # it stands for several namesakes
    )


def _is_suppressed(fields: Fields) -> bool:
    """By Koha, Aleph or FOLIO."""
    folio = (field.values("t") for field in fields["999"] if field.indicator == "f")
    marks = chain(_values(fields, "942", "n"), _values(fields, "STA", "a"), *folio)
    return any(mark.strip().lower() in ("1", "suppressed", "deleted") for mark in marks)


def is_name(field: Field) -> bool:
    return _WORK_OR_SUBDIVISION.isdisjoint(code for code, _ in field.subfields)


def _name_parts(tag: str, field: Field) -> Iterator[tuple[str, str]]:
    for code, value in field.subfields:
        if code and code in TYPES[tag[1:]][1] and (text := clean(_NO_NAME.sub("", value))):
            yield code, text


def heading_in(tag: str, field: Field, source: str | None) -> Heading:
    indicator = field.indicator if field.indicator.isdigit() else " "
    return Heading(tag, indicator, tuple(_name_parts(tag, field)), source)


def name_in(tag: str, field: Field) -> str:
    """With the punctuation that some files, such as the GND, leave to the display."""
    name = ""
    for code, text in _name_parts(tag, field):
        is_person = tag == "100"
        if name and (code == "g" or (code == "q" and is_person)) and "(" not in text:
            text = f"({text})"
        elif name and name[-1] not in ",:;" and text[0] != "(":
            if code == "b" and not is_person:
                name += "." * (name[-1] != ".")
            elif code in "cdn":
                name += ","
        name = f"{name} {text}".lstrip()
    return name.rstrip(",")


def _numbered(value: str) -> str | None:
    """Of `(DE-588)118540238`."""
    match = _NUMBERED.fullmatch(value.strip())
    return match and uri_in(match[1], match[2])


def _identifiers(fields: Fields) -> tuple[str | None, list[str | None]]:
    """The code of the file whose heading this is, and the record's URIs, that file's first."""
    control = _first(fields, "001")
    numbers = [f"({_first(fields, '003')}){control}", *_values(fields, "035", "a")]
    gnd = next((_numbered(number) for number in numbers if number.startswith("(DE-588)")), None)
    lccn = _first(fields, "010", "a").partition("/")[0].replace(" ", "")
    lcnaf = uri_in("lcnaf", lccn) or (_numbered(numbers[0]) if "(DLC)" in numbers[0] else None)
    others = [uri_in(None, control)]
    for field in fields["024"]:
        scheme = next(iter(field.values("2")), None)
        others += [uri_in(scheme, value) for value in field.values("a01")]
    language = _first(fields, "040", "b")
    if lcnaf and language in ("", "eng") and _first(fields, "003") != "DE-101":
        return "naf", [lcnaf, gnd, *others]
    if gnd:
        return "gnd", [gnd, lcnaf, *others]
    if re.fullmatch(r"sh\d+", lccn):
        return "lcsh", [f"http://id.loc.gov/authorities/subjects/{lccn}", *others]
    return _first(fields, "040", "f").strip() or None, [*others, lcnaf]


def _local_id(stream: Stream, fields: Fields) -> str | None:
    number, agency = _first(fields, "001").strip(), _first(fields, "003").strip()
    return (f"({agency}){number}" if agency else stream.local_id(number)) if number else None


def _years(kind: str, own: Field, fields: Fields) -> Years:
    start, end = ("f", "g") if kind == "PER" else ("qs", "rt")
    years = iso_year(_first(fields, "046", start)), iso_year(_first(fields, "046", end))
    for field in fields["548"]:  # the GND's
        if {"datl", "datb"} & {*field.values("4")}:
            years = either(years, life_years("".join(field.values("a"))))
    return either(life_years("".join(own.values("d"))), years) if kind == "PER" else years


def _angle(text: str) -> float | None:
    """Of `W0753616`, `W075.604444` or `-75.604444`."""
    match = re.fullmatch(r"([NSEW+-]?)(?:(\d{3})(\d\d)(\d\d(?:\.\d+)?)|(\d{1,3}(?:\.\d+)?))", text)
    if not match:
        return None
    degrees = float(match[5] or int(match[2]) + int(match[3]) / 60 + float(match[4]) / 3600)
    return -degrees if match[1] in ("S", "W", "-") else degrees


def _position(fields: Fields) -> tuple[float, float] | None:
    """The middle of a box."""
    for field in fields["034"]:
        west, east, north, south = (
            _angle("".join(field.values(c)).replace(" ", "")) for c in "defg"
        )
        if west is not None and north is not None and not field.values("z"):  # $z: another planet
            east, south = west if east is None else east, north if south is None else south
            longitude = (west + (east - west) % 360 / 2 + 180) % 360 - 180
            if west > east and west * east > 0:  # the two were exchanged
                longitude = (west + east) / 2
            if abs(north) <= 90 and abs(south) <= 90:
                return round((north + south) / 2, 5), round(longitude, 5)
    return None


def _description(fields: Fields) -> str:
    professions = (f.values("a") for f in fields["550"] if {"berc", "beru"} & {*f.values("4")})
    return "; ".join(chain(_values(fields, "374", "a"), *professions, _values(fields, "678", "ab")))
