"""Wikidata's items, from a JSON dump or from Special:EntityData."""

import math
import re
from collections.abc import Iterator
from typing import Any

from libner.names.authority_files.json_lines import entries
from libner.names.authority_files.streams import Entry, Stream
from libner.names.authority_files.values import iso_year, make_record, uri_in
from libner.names.records import Record

_Item = dict[str, Any]

_LANGUAGES = ("en", "mul", "de", "fr", "es", "it", "nl", "pt")  # of aliases; the preferred first
_SCHEMES = {
    "P244": "lcnaf",
    "P227": "gnd",
    "P214": "viaf",
    "P1566": "geonames",
    "P213": "isni",
    "P496": "orcid",
    "P245": "gettyulan",
    "P1667": "gettytgn",
    "P3430": "snac",
}
_CODE = re.compile(r"[a-zA-Z]{2}|[a-z]{3}")  # of a country, among its aliases
_HUMAN, _EARTH, _YEAR_PRECISION = 5, "Q2", 9
# A dump cannot be asked for subclasses, so these are the commonest kinds of body themselves.
_BODIES = {
    *(43229, 4830453, 783794, 891723, 6881511, 2085381, 22687, 46970),  # organisations and firms
    *(3918, 875538, 902104, 189004, 2385804, 3914, 9826, 31855),  # of teaching and research
    *(33506, 207694, 7075, 166118, 16917),  # museums, libraries, archives, hospitals
    *(7188, 327333, 192350, 11204, 7278, 178790, 176799, 484652, 245065),  # of state and politics
    *(163740, 79913, 48204, 157031, 955824, 748019, 1530022),  # societies
    *(215380, 42998, 847017, 476028, 12973014),  # of music and sport
}
_OF_BODIES = ("P159", "P1454", "P452", "P6782", "P2427")  # seat, legal form, industry, ROR, GRID
_OF_TERRITORIES = ("P1082", "P36", "P297", "P300")  # population, capital, ISO 3166
_OF_EVENTS = ("P585", "P580")


def read(stream: Stream) -> Iterator[Entry]:
    return entries(stream, _record, _items)


def _items(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return list(value["entities"].values()) if "entities" in value else [value]


def _values(item: _Item, prop: str) -> list[Any]:
    """The preferred come first. Old dumps write an empty map as a list."""
    claims = sorted(
        (item.get("claims") or {}).get(prop, ()), key=lambda c: c.get("rank") != "preferred"
    )
    return [
        claim["mainsnak"]["datavalue"]["value"]
        for claim in claims
        if claim.get("rank") != "deprecated" and "datavalue" in claim["mainsnak"]
    ]


def _has(item: _Item, props: tuple[str, ...]) -> bool:
    return any(_values(item, prop) for prop in props)


def _type(item: _Item, position: tuple[float, float] | None) -> str | None:
    classes = {value.get("numeric-id") or int(value["id"][1:]) for value in _values(item, "P31")}
    if _HUMAN in classes:
        return "PER"
    is_placed = position or _values(item, "P1566")
    if not classes & _BODIES and is_placed and _has(item, _OF_TERRITORIES):
        return "LOC"
    if classes & _BODIES or _has(item, _OF_BODIES):
        return "ORG"
    return "LOC" if _values(item, "P1566") or (position and not _has(item, _OF_EVENTS)) else None


def _year(item: _Item, prop: str) -> int | None:
    times = (value for value in _values(item, prop) if value["precision"] >= _YEAR_PRECISION)
    return next(
        (iso_year(re.sub(r"0+(?=\d{4}-)", "", time["time"], count=1)) for time in times), None
    )


def _position(item: _Item) -> tuple[float, float] | None:
    for value in _values(item, "P625"):
        if (value.get("globe") or _EARTH).rpartition("/")[2] == _EARTH:
            return value["latitude"], math.remainder(value["longitude"], 360)
    return None


def _record(item: _Item) -> Record | None:
    position, labels = _position(item), item.get("labels") or {}
    kind = item["id"].startswith("Q") and _type(item, position)
    if not (kind and labels):
        return None
    aliases, descriptions = item.get("aliases") or {}, item.get("descriptions") or {}
    names = [
        *(labels[language] for language in _LANGUAGES if language in labels),
        *(alias for language in _LANGUAGES for alias in aliases.get(language, ())),
        *labels.values(),
    ]
    # A place has no years here, since its name is usually older than its present state.
    start, end = ("P569", "P570") if kind == "PER" else ("P571", "P576")
    # The first number of each file alone: a second may be that of a pen name, or of a namesake.
    numbers = {scheme: _values(item, prop) for prop, scheme in _SCHEMES.items()}
    others = [uri_in(scheme, own[0]) for scheme, own in numbers.items() if own]
    return make_record(
        kind,
        [uri_in("wikidata", item["id"]), *others],
        [name["value"] for name in names if not (kind == "LOC" and _CODE.fullmatch(name["value"]))],
        (None, None) if kind == "LOC" else (_year(item, start), _year(item, end)),
        position if kind == "LOC" else None,
        next((descriptions[code]["value"] for code in _LANGUAGES if code in descriptions), None),
    )
