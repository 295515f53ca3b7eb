"""Names, years, positions and identifiers, as authority files of any kind write them."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from libner.names.authority_files.streams import BadRecordError
from libner.names.records import Record, same_uri_key

Years = tuple[int | None, int | None]

_LONGEST_NAME = 1000
_LONGEST_DESCRIPTION = 300
_MOST_VARIANTS = 1000
_NO_TEXT = re.compile(
    r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u200e\u200f\ud800-\udfff\ufeff]"
)
_WEB_ADDRESS = re.compile(r'https?://[^\s<>"/][^\s<>"]{0,2000}', re.IGNORECASE)
_QUALIFIER = re.compile(r" \(([^():]+)(?: : [^()]*)?\)$")

_BEFORE_CHRIST = re.compile(r"\bB\.? ?C|v\. ?Chr|\bv(?=\d)|av\. ?J")
_ISO_YEAR = re.compile(r"\s*([-+]?\d{4})(?:\d{4})?(?![\dXxu])")
_NO_LIFE = re.compile(r"active|\bfl\b|flourished|cent|Jh\b|\d(?:st|nd|rd|th)\b")
_DATES_IN_NAME = re.compile(
    r"(?:, | \()((?:[a-z]+\.? )?-?(?:[a-z]+\.? )?\d{1,4}\b[^,()]*)\)?(?:,[^\d]*| \(.*\))?$"
)

# By the codes of MARC's field 024, which other formats borrow.
_SCHEMES = {
    "lcnaf": (r"n[a-z]?\d+", "http://id.loc.gov/authorities/names/{}"),
    "gnd": (r"[\dX-]+", "https://d-nb.info/gnd/{}"),
    "viaf": (r"\d+", "http://viaf.org/viaf/{}"),
    "wikidata": (r"Q\d+", "http://www.wikidata.org/entity/{}"),
    "geonames": (r"\d+", "https://sws.geonames.org/{}/"),
    "isni": (r"[\dX]{16}", "https://isni.org/isni/{}"),
    "orcid": (r"[\dX-]{19}", "https://orcid.org/{}"),
    "gettyulan": (r"\d+", "http://vocab.getty.edu/ulan/{}"),
    "gettytgn": (r"\d+", "http://vocab.getty.edu/tgn/{}"),
    "snac": (r"w\w+", "http://n2t.net/ark:/99166/{}"),
}
_OTHER_CODES = {
    **dict.fromkeys(("lccn", "lc", "loc", "naf", "dlc"), "lcnaf"),
    "de-588": "gnd",
    "ulan": "gettyulan",
    "tgn": "gettytgn",
}


def clean(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _NO_TEXT.sub("", text))
    return " ".join(text.split())


def is_web_address(text: str) -> bool:
    return bool(_WEB_ADDRESS.fullmatch(text))


def uri_in(scheme: str | None, number: str) -> str | None:
    """The address for a number in a scheme that we know; or the number, if it is an address."""
    if is_web_address(number := number.strip()):
        return number
    code, number = (scheme or "").lower(), number.replace(" ", "")
    form = _SCHEMES.get(_OTHER_CODES.get(code, code))
    return form[1].format(number) if form and re.fullmatch(form[0], number) else None


def is_of_known_file(uri: str) -> bool:
    return is_web_address(uri) and bool(re.match(r"[a-z]+:", same_uri_key(uri)))


def iso_year(date: str | None) -> int | None:
    """Of `1809-02-12`, `18090212` or `-0043`."""
    match = _ISO_YEAR.match(date or "")
    return int(match[1]) or None if match else None


def life_years(dates: str) -> Years:
    """Of a heading's `1735-1826`, `b. 1890` or `100 B.C.-44 B.C.`. Years of activity are none."""
    if _NO_LIFE.search(dates):
        return None, None
    first, dash, last = dates.replace("–", "-").partition("-")
    if not dash and re.match(r"\W*(?:d\.|died|gest|†)", first):
        first, last = "", first
    elif not dash and not re.match(r"\W*(?:b\.|born|geb|\*)", first):
        return None, None
    died = _year_in(last, bool(_BEFORE_CHRIST.search(last)))
    return _year_in(first, bool(_BEFORE_CHRIST.search(dates))), died


def _year_in(text: str, is_before_christ: bool) -> int | None:
    match = re.search(r"\d{3,4}", text) or re.search(r"\d+", text)
    if not match or re.search(r"\d[Xxu]|XX", text):
        return None
    return -int(match[0]) if is_before_christ else int(match[0])


def years_in_name(name: str) -> Years:
    match = _DATES_IN_NAME.search(name)
    return life_years(match[1]) if match else (None, None)


def either(years: Years, others: Years) -> Years:
    return years[0] or others[0], years[1] or others[1]


def make_record(
    kind: str,
    ids: Iterable[str | None],
    names: Iterable[str],
    years: Years = (None, None),
    position: tuple[float, float] | None = None,
    description: str | None = None,
    **others: Any,
) -> Record:
    """The first of `ids` and of `names` are the preferred ones."""
    known = [name for name in dict.fromkeys(map(clean, names)) if name]
    if not known:
        raise BadRecordError("it has no name")
    name = known[0]
    if len(name) > _LONGEST_NAME:
        raise BadRecordError(f"its name has over {_LONGEST_NAME:,} characters")
    distinct: dict[str, str] = {}
    for one in filter(None, ids):
        distinct.setdefault(same_uri_key(one), clean(one))
    if not distinct:
        raise BadRecordError("it has no identifier")
    own, *same_as = distinct.values()
    if position and not (abs(position[0]) <= 90 and abs(position[1]) <= 180):
        raise BadRecordError(f"{position[0]}, {position[1]} is no latitude and longitude")
    if kind == "PER" and None in years:
        years = either(years, years_in_name(name))
    if kind == "LOC" and (qualifier := _QUALIFIER.search(name)):
        others.setdefault("qualifiers", (qualifier[1],))
    latitude, longitude = position or (None, None)
    return Record(
        kind,
        own,
        name,
        tuple(filter(_is_usable, known[1:_MOST_VARIANTS])),
        tuple(filter(is_web_address, same_as)),
        *years,
        latitude,
        longitude,
        _shortened(clean(description or "")) or None,
        **others,
    )


def _is_usable(variant: str) -> bool:
    return len(variant) <= _LONGEST_NAME and any(map(str.isalpha, variant))


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST_DESCRIPTION:
        return text
    return text[:_LONGEST_DESCRIPTION].rsplit(" ", 1)[0] + "…"
