"""One MARC 21 record in XML."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from libner.documents import Metadata
from libner.readers.dates import parse_dates
from libner.readers.formats.fields import Field, Record
from libner.readers.metadata import describe
from libner.readers.source import Source
from libner.readers.spans import authority_uri, trimmed
from libner.readers.xml_files import Element, text_of

# By the last two digits of a 1XX, 6XX or 7XX field: the type, and the subfields of the name.
_NAMES = {"00": ("PER", "abcqd"), "10": ("ORG", "ab"), "11": ("MISC", "a"), "51": ("LOC", "a")}
_TITLES = {"245", "246", "240", "130", "440", "490", "630", "730", "740", "830"}
_NON_FILING_MARK = re.compile("[\x88\x89\x98\x9c]|<<|>>")
_HOUSEKEEPING_NOTES = {"506", "530", "533", "538", "540", "542", "583", "588"}


class _DataField(NamedTuple):
    tag: str
    subfields: list[tuple[str, str]]
    second_indicator: str | None = None

    def values(self, codes: str) -> list[str]:
        return [value for code, value in self.subfields if code in codes and value]

    def text(self, codes: str) -> str:
        return " ".join(self.values(codes))


def is_record(element: Element) -> bool:
    return next(element.iterchildren("datafield", "controlfield"), None) is not None


def record_of(source: Source, record: Element) -> Record:
    control = {field.get("tag"): field.text or "" for field in record.iterchildren("controlfield")}
    data = [_data_field(field) for field in record.iterchildren("datafield")]
    ordered = map(_linked, sorted(data, key=lambda field: field.tag != "245"))
    fields = [found for field in ordered for found in _fields(field) if found.text]
    return Record("marc", _metadata(source, control, data), fields)


def _data_field(field: Element) -> _DataField:
    subfields = [(sub.get("code") or "?", _NON_FILING_MARK.sub("", text_of(sub))) for sub in field]
    return _DataField(field.get("tag", ""), subfields, field.get("ind2"))


def _linked(field: _DataField) -> _DataField:
    """An 880 is another field in its original script, and names that field's tag."""
    return field._replace(tag=field.text("6")[:3]) if field.tag == "880" else field


def _title(field: _DataField) -> str:
    """The medium in $h is left out, but not the mark that follows it."""
    parts = (
        value.rpartition("]")[2].strip() if code == "h" and "]" in value else value
        for code, value in field.subfields
        if code in "abnp" or (code == "h" and "]" in value)
    )
    return trimmed(" ".join(filter(None, parts)))


def _fields(field: _DataField) -> Iterator[Field]:
    tag = field.tag
    if tag[:1] in ("1", "6", "7", "8") and tag != "851" and tag[1:] in _NAMES:
        type_, codes = _NAMES[tag[1:]]
        # With a title or a subdivision, the authority is that of the whole heading.
        authority = None if field.values("tvxyz") else authority_uri(*field.values("01"))
        yield Field(trimmed(_before_title(field).text(codes)), type_, authority)
        yield Field(trimmed(field.text("t")))
    elif tag in _TITLES:
        yield Field(_title(field))
        yield Field(field.text("c"))
    elif tag in ("260", "264"):
        yield from (Field(trimmed(value)) for value in field.values("ab"))
    elif tag in ("662", "752"):
        yield from (Field(trimmed(value), "LOC") for value in field.values("abcdfg"))
    elif tag.startswith("5") and tag not in _HOUSEKEEPING_NOTES:
        for value in field.values("aop" if tag == "518" else "abcgrt"):
            yield from (Field(part.rstrip(" /")) for part in re.split(" ?-- ?", value))
    elif tag in ("650", "653", "720"):
        yield from (Field(trimmed(value)) for value in field.values("a"))
    if tag.startswith("6"):
        yield from (Field(trimmed(value)) for value in field.values("x"))
        yield from (Field(trimmed(value), "LOC") for value in field.values("z"))


def _before_title(field: _DataField) -> _DataField:
    codes = [code for code, _ in field.subfields]
    return _DataField(field.tag, field.subfields[: codes.index("t")]) if "t" in codes else field


def _metadata(source: Source, control: dict[str | None, str], data: list[_DataField]) -> Metadata:
    def texts(tags: str, codes: str) -> list[str]:
        wanted = tags.split()
        return [text for field in data if field.tag in wanted and (text := field.text(codes))]

    def first(tags: str, codes: str) -> str | None:
        return next(iter(texts(tags, codes)), None)

    fixed = control.get("008", "")
    imprints = [field for field in data if field.tag in ("260", "264") and field.values("c")]
    imprints.sort(key=lambda field: field.second_indicator in ("2", "3", "4"))  # not publication
    written = imprints[0].text("c") if imprints else first("245", "f")
    return describe(
        source,
        title=next((_title(field) for field in data if field.tag == "245"), None),
        container=first("773", "t"),
        creators=texts("100 110 111", "abcqd"),
        date=written and trimmed(written),
        normal_date=None if parse_dates(written or "").first else _fixed_date(fixed),
        languages=[fixed[35:38], *texts("041", "a")],
        identifier=control.get("001"),
        url=authority_uri(*texts("856", "u")),
    )


def _fixed_date(fixed: str) -> str | None:
    first, last = fixed[7:11], fixed[11:15]
    if not first[:2].isdigit():
        return None
    is_range = fixed[6] in "dikmq" and last[:2].isdigit() and last != "9999"
    return f"{first} to {last}" if is_range else first
