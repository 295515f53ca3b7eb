"""GeoNames' dumps: its features, its first-level divisions and its countries."""

import re
from collections.abc import Iterator
from functools import partial

from libner.names.authority_files.streams import (
    CUT_OFF,
    BadRecordError,
    Entry,
    Stream,
    UnreadableFileError,
)
from libner.names.authority_files.values import make_record, uri_in
from libner.names.records import Record

_COLUMNS, _COLUMNS_USED = 19, 11
_CODE = re.compile(r"[A-Z\d]{1,4}$|[a-z]")  # an airport's, or a machine's transliteration


def read(stream: Stream) -> Iterator[Entry]:
    for number, line in enumerate(stream.lines(), 1):
        cells = line.rstrip("\n").split("\t")  # quotes mean nothing here
        if line.strip() and not line.lower().startswith(("#", "geonameid\t")):
            is_whole = len(cells) in (4, _COLUMNS) or re.fullmatch(r"\d{4}-\d\d-\d\d", cells[-1])
            if not (line.endswith("\n") or is_whole):
                raise UnreadableFileError(CUT_OFF)
            yield f"line {number}", partial(_record, cells)


def _record(cells: list[str]) -> Record:
    if len(cells) == 4 and re.match(r"[A-Z]{2}\.", cells[0]):
        return make_record("LOC", [uri_in("geonames", cells[3])], cells[1:3])
    if len(cells) > 16 and re.fullmatch("[A-Z]{2}", cells[0]):
        return make_record("LOC", [uri_in("geonames", cells[16])], [cells[4]])
    if len(cells) < _COLUMNS_USED:
        raise BadRecordError(f"it has {len(cells)} columns, and should have {_COLUMNS}")
    number, name, plain, others, latitude, longitude, _, feature, country, _, division, *_ = cells
    try:
        position = float(latitude), float(longitude)
    except ValueError:
        raise BadRecordError(f"{latitude!r}, {longitude!r} is no latitude and longitude") from None
    where = ".".join(filter(None, (country, division if division != "00" else "")))
    return make_record(
        "LOC",
        [uri_in("geonames", number)],
        [name, plain, *(other for other in others.split(",") if not _CODE.match(other))],
        position=position,
        description=" in ".join(filter(None, (feature, where))),
    )
