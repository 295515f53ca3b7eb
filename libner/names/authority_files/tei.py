"""TEI's lists of persons, places and bodies, wherever in a file they stand."""

import re
from collections.abc import Iterator
from functools import partial
from urllib.parse import urljoin

from libner.names.authority_files.markup import (
    Element,
    elements,
    found,
    is_private,
    is_public,
    local_name,
    text_of,
    texts,
)
from libner.names.authority_files.streams import Entry, Stream, UnreadableFileError
from libner.names.authority_files.values import (
    is_of_known_file,
    is_web_address,
    iso_year,
    make_record,
    uri_in,
)
from libner.names.records import Record

# By element: the type, the elements that name it, and those that do when there are none of these.
_KINDS = {
    "person": ("PER", ("persName", "name"), ()),
    "org": ("ORG", ("orgName", "name"), ()),
    "place": ("LOC", ("placeName", "geogName", "name"), ("settlement", "region", "country")),
}
_PREFERRED = re.compile(r"main|pref|standard|reg|auth|display|full", re.IGNORECASE)
_DATES = ("when", "when-iso", "from", "notBefore", "notAfter", "to")
_DEGREES = re.compile(r"[-+]?\d+(?:[.,]\d+)?")
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"


def read(stream: Stream) -> Iterator[Entry]:
    for element in elements(stream, *_KINDS, "revisionDesc"):
        if local_name(element) in _KINDS:
            yield f"line {element.sourceline}", partial(_record, stream, element)
        elif is_private(element):
            raise UnreadableFileError("its header marks it as not for the public")


def _record(stream: Stream, element: Element) -> Record | None:
    kind, *namers = _KINDS[local_name(element)]
    had_names = bool(texts(element, *namers[0]))
    if not is_public(element) or (had_names and not texts(element, *namers[0])):
        return None
    for aside in found(element, "*//note"):
        aside.clear(keep_tail=True)
    forms = [form for tag in namers[0] for form in found(element, tag)]
    forms.sort(key=lambda form: not _PREFERRED.match(form.get("type", "")))
    names = [name for form in forms for name in _names(form)] or texts(element, *namers[1])[:1]
    key = element.get(_XML_ID) or element.get("id")
    return make_record(
        kind,
        [*_uris(element, forms, key), stream.local_id(key or next(iter(names), ""))],
        names,
        (_year(element, "birth"), _year(element, "death")),
        _position(element) if kind == "LOC" else None,
        "; ".join(texts(element, "occupation", "desc")),  # notes may be the editors' own
    )


def _names(form: Element) -> list[str]:
    """Parts may come in any order, and a maiden name beside a married one."""
    surnames = [part for part in found(form, "surname") if text_of(part)]
    loose = "".join([form.text or "", *(part.tail or "" for part in form)])
    if not surnames or re.search(r"\w", loose):
        return [text_of(form)]
    are_apart = len({part.get("type") for part in surnames}) > 1 and any(
        re.match("birth|maiden|married", part.get("type", "")) for part in surnames
    )
    lasts = list(map(text_of, surnames)) if are_apart else [" ".join(map(text_of, surnames))]
    if not texts(form, "forename"):
        return [" ".join([*texts(form, "roleName", "nameLink"), last]) for last in lasts]
    rest = [" ".join(texts(form, "forename", "nameLink")), *texts(form, "genName")]
    return [", ".join([last, *rest]) for last in lasts]


def _uris(element: Element, forms: list[Element], key: str | None) -> Iterator[str | None]:
    """A mere link, such as that of a source, may be on many records and would join them."""
    if key and is_web_address(element.base or ""):
        yield urljoin(element.base or "", f"#{key}")
    for idno in found(element, "idno"):
        kind, text = idno.get("type", ""), text_of(idno)
        if kind.lower() not in ("url", "") or is_of_known_file(text) or idno.get("subtype"):
            yield uri_in(idno.get("subtype"), text) or uri_in(kind, text)
    pointers = [
        element.get("sameAs", ""),
        element.get("ref", ""),
        *(f.get("ref", "") for f in forms),
    ]
    for pointer in " ".join(pointers).split():
        yield uri_in(None, pointer) or uri_in(*pointer.partition(":")[::2])
    yield from filter(is_of_known_file, element.get("corresp", "").split())


def _year(person: Element, name: str) -> int | None:
    """Of a range, the end that makes the life longest."""
    names = _DATES if name == "birth" else (*_DATES[:2], *reversed(_DATES[2:]))
    for event in found(person, name):
        dates = [one.get(n) for one in (event, *found(event, "date")) for n in names]
        written = re.search(r"\b\d{4}\b", text_of(event))
        return next(filter(None, map(iso_year, [*dates, written and written[0]])), None)
    return None


def _position(place: Element) -> tuple[float, float] | None:
    for text in texts(place, "location/geo", "geo"):
        numbers = _DEGREES.findall(text.replace(",", " ") if "." in text else text)
        if len(numbers) == 2 and not re.search(r"[A-Za-z°]", text):
            return float(numbers[0].replace(",", ".")), float(numbers[1].replace(",", "."))
    return None
