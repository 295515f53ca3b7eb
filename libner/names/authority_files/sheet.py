"""A CSV file with the columns uri, type and name."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from libner.errors import LibnerError
from libner.names.authority_files.streams import (
    CUT_OFF,
    BadRecordError,
    Entry,
    Stream,
    UnreadableFileError,
    refuse,
)
from libner.names.authority_files.values import clean, is_web_address, make_record
from libner.names.records import Record
from libner.printing import unguarded
from libner.text_files import Header, find_header

_REQUIRED = {"uri", "type", "name"}
_FIELDS = {
    heading: field
    for field, others in {
        "uri": "",
        "type": "",
        "name": "",
        "variants": "variant variant_names",
        "born": "birth birth_year birth_date",
        "died": "death death_year death_date",
        "latitude": "lat",
        "longitude": "lon lng long",
        "description": "",
        "private": "suppressed suppress",
    }.items()
    for heading in (field, *others.split())
}
_TYPES = {
    word: kind
    for kind, words in {
        "PER": "per pers person persons people personal persname personalname family",
        "ORG": "org organisation organization body corporate corporatebody corporatename corpname",
        "LOC": "loc location place places geographic geogname gpe",
        "MISC": "misc event meeting",
    }.items()
    for word in words.split()
}
_LINES_ABOVE_HEADER = 50
_UNKNOWN = {"", "?", "-", "–", "—", "n/a", "na", "#n/a", "nan", "null", "none", "unknown", "n.d."}
_NO = _UNKNOWN | {"no", "n", "false", "0", "public"}
_WITHOUT_SCHEME = re.compile(r"(?:[a-z\d-]+\.)+[a-z]{2,}/\S+")
_PLAIN_YEAR = re.compile(
    r"(?:ca?\.?|circa|about|approximately|a\.?d\.?|~)? ?(-?\d{1,4}|[12][,.' ’]\d{3})(?:[.,]00?)?\??"
    r" ?(?:a\.?d\.?|ce|(b\.? ?c\.?(?:e\.?)?))?"
)
_YEAR_OF_DATE = re.compile(r"(?<!\d)(?:^-)?\d{4}(?![\ds])")
_DEGREES = re.compile(r"([-+]?\d*[.,]?\d+(?:e[-+]?\d+)?) ?°? ?([nsew]?)")


def read(stream: Stream) -> Iterator[Entry]:
    lines = stream.lines()
    top = list(islice(lines, _LINES_ABOVE_HEADER))
    header = _header(stream, top)
    if not header:
        raise UnreadableFileError("it needs the columns uri, type and name, and lacks one")
    width, are_full = len(header.fields), None
    for number, row, has_end in _rows(chain(top[header.line :], lines), header):
        if not has_end and (row is None or (are_full and 1 < len(row) < width)):
            raise UnreadableFileError(f"its last row is incomplete, so {CUT_OFF}")
        if row is None:
            yield f"line {number}", refuse("its quotes do not pair; double those within a value")
        elif any(map(str.strip, row)):
            are_full = are_full is not False and len(row) >= width
            cells = zip(header.fields, map(str.strip, row), strict=False)
            filled = {field: unguarded(cell) for field, cell in cells if field and cell}
            if any(map(str.strip, row[width:])):
                cause = f"there are more cells than columns; quote values with {header.delimiter!r}"
                yield f"line {number}", refuse(cause)
            elif filled.get("uri", "").lower() != "uri" and not _is_remark(row):
                yield f"line {number}", partial(_record, stream, filled)


def _header(stream: Stream, lines: list[str]) -> Header | None:
    try:
        return find_header(Path(stream.name), lines, _FIELDS, _REQUIRED.issubset)
    except LibnerError as error:
        raise UnreadableFileError(str(error).removeprefix(f"{stream.name}, ")) from error


def _is_remark(row: list[str]) -> bool:
    return row[0].startswith("#") and not any(row[1:])


def _rows(lines: Iterator[str], header: Header) -> Iterator[tuple[int, list[str] | None, bool]]:
    """Each with its line and whether that is ended. A stray quote costs only its own line."""
    number = header.line + 1
    taken: list[str] = []
    put_back: list[str] = []

    def take() -> str:
        taken.append(put_back.pop() if put_back else next(lines, ""))
        return taken[-1]

    while True:
        reader = csv.reader(
            iter(take, ""), delimiter=header.delimiter, skipinitialspace=True, strict=True
        )
        try:
            for row in reader:
                yield number, row, taken[-1].endswith("\n")
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            yield number, None, taken[0].endswith("\n") or taken[-1] != ""
            number += 1
            put_back += reversed(taken[1:])
            taken.clear()


def _record(stream: Stream, cells: dict[str, str]) -> Record | None:
    if cells.get("private", "").lower() not in _NO:
        return None
    for field in ("uri", "type", "name"):
        if field not in cells:
            raise BadRecordError(f"its {field} is empty")
    kind = _TYPES.get(re.sub(r"[\W_]", "", _plain(cells, "type")))
    if not kind:
        raise BadRecordError(f"its type is {cells['type'][:40]!r}; write PER, ORG, LOC or MISC")
    latitude, longitude = _degrees(cells, "latitude"), _degrees(cells, "longitude")
    if (latitude is None) != (longitude is None):
        raise BadRecordError("it has only one of latitude and longitude")
    return make_record(
        kind,
        _ids(stream, clean(cells["uri"])),
        [cells["name"], *re.split(r"[|\n]", cells.get("variants", ""))],
        (_year(cells, "born"), _year(cells, "died")),
        None if latitude is None or longitude is None else (latitude, longitude),
        cells.get("description"),
    )


def _ids(stream: Stream, cell: str) -> list[str]:
    if cell.lower() in _UNKNOWN:
        raise BadRecordError("its uri is empty")
    parts = [part.strip(" <>") for part in cell.split("|") if part.strip()]
    uris = [f"https://{part}" if _WITHOUT_SCHEME.fullmatch(part) else part for part in parts]
    if all(map(is_web_address, uris)):
        return uris
    if "//" in cell or not re.fullmatch(r"\w[\w .:/#()-]{0,200}", cell):
        raise BadRecordError(f"its uri, {cell[:80]!r}, is no web address")
    return [stream.local_id(cell)]


def _plain(cells: dict[str, str], field: str) -> str:
    text = unicodedata.normalize("NFKC", clean(cells.get(field, "")))
    return text.lower().replace("−", "-").lstrip("'")


def _year(cells: dict[str, str], field: str) -> int | None:
    if (text := _plain(cells, field)) in _UNKNOWN:
        return None
    if match := _PLAIN_YEAR.fullmatch(text):
        year = int(re.sub(r"[^\d-]", "", match[1]))
        return -abs(year) if match[2] else year or None
    if len(years := _YEAR_OF_DATE.findall(text)) != 1:
        raise BadRecordError(f"{field} is {cells[field][:40]!r}; write a year, such as 1815")
    return int(years[0])


def _degrees(cells: dict[str, str], field: str) -> float | None:
    if (text := _plain(cells, field)) in _UNKNOWN:
        return None
    if not (match := _DEGREES.fullmatch(text)):
        raise BadRecordError(f"{field} is {cells[field][:40]!r}; write degrees, such as -0.1257")
    degrees = float(match[1].replace(",", "."))
    return -abs(degrees) if match[2] in ("s", "w") else degrees
