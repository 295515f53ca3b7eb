"""One Dublin Core record, simple or qualified, also as DSpace exports it."""

import re
from collections import defaultdict

from libner.documents import Metadata
from libner.readers.dates import parse_dates
from libner.readers.formats.fields import Field, Record
from libner.readers.metadata import describe, is_url
from libner.readers.source import Source
from libner.readers.xml_files import Element, attribute, text_of

_SIGNS = ("title", "creator", "description", "subject", "dcvalue")
_TEXTS = (
    *("title", "alternative", "creator", "author", "contributor", "description", "abstract"),
    *("tableofcontents", "subject", "coverage", "spatial", "publisher"),
)
_DSPACE_HOUSEKEEPING = {"accessioned", "available", "provenance", "updated"}
# As catalogues write a person, and nothing else: "Nightingale, Florence, 1820-1910".
_CAPITALISED = r"[^\W\d_a-z][^\W\d]*+\.?"
_INVERTED_NAME = re.compile(
    rf"(?:[a-z]{{1,3}} ){{0,2}}[^\W\d_a-z][\w'’-]+, {_CAPITALISED}(?:[ -]?{_CAPITALISED}){{0,4}}"
    r"(?: [a-z]{2,3}){0,2}(?P<life>, \d{4}\??-(?:\d{4})?)?\.?"
)
_COMPANY = re.compile(r"\b(Inc|Ltd|Co|LLC|Company|University|Department|Dept|Library|Press)\b")


def is_record(element: Element) -> bool:
    return any(len(child) == 0 or child.tag == "title" for child in element.iterchildren(*_SIGNS))


def record_of(source: Source, record: Element) -> Record:
    values = _values(record)
    fields = [
        Field(text, _type(name, text))
        for name in _TEXTS
        for value in values[name]
        for text in (re.split("; ?| ?-- ?", value) if name == "subject" else [value])
        if not is_url(text)
        and (name != "subject" or re.search(r"[^\W\d]{2}\D", text))  # no class marks
    ]
    return Record("dc", describe_dublin_core(source, record), fields)


def describe_dublin_core(source: Source, record: Element) -> Metadata:
    values = _values(record)
    dates = values["created"] or values["issued"] or values["date"]
    # A time of day betrays an upload, and the work is older than anything done to its file.
    dated = [date for date in dates if parse_dates(date).first] or dates
    days = [date for date in dated if not re.search(r"T\d\d:(?!00:00)", date)]
    identifiers = values["identifier"]
    return describe(
        source,
        title=next(iter(values["title"]), None),
        creators=values["creator"] or values["author"] or values["contributor"],
        date=min(days or dated, key=lambda date: (parse_dates(date).first or "")[:4], default=None),
        languages=values["language"],
        identifier=next(iter(identifiers), None),
        url=next(filter(is_url, identifiers), None),
    )


def _values(record: Element) -> defaultdict[str, list[str]]:
    values = defaultdict[str, list[str]](list)
    for child in record.iterchildren("*"):
        name = str(child.tag)
        if name == "dcvalue":
            qualifier = child.get("qualifier", "")
            is_kept = qualifier in _DSPACE_HOUSEKEEPING or qualifier in (
                "author",
                "created",
                "issued",
            )
            name = qualifier if is_kept else child.get("element", "")
        if (text := text_of(child)) and attribute(child, "event") not in (
            "modification",
            "conversion",
        ):
            values[name].append(text)
    return values


def _type(name: str, text: str) -> str | None:
    """Dublin Core does not say what kind of thing a name is, so the tagger decides most."""
    if name == "spatial":
        return "LOC"
    match = _INVERTED_NAME.fullmatch(text) if len(text) < 80 and not _COMPANY.search(text) else None
    is_agent = name in ("creator", "author", "contributor")
    return "PER" if match and (is_agent or (name == "subject" and match["life"])) else None
