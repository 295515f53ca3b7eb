"""One Dublin Core record, simple or qualified, also as DSpace exports it."""

import re
from collections import defaultdict

from libner.dates import date_of_work
from libner.documents import Metadata
from libner.readers.formats.records import (
    Field,
    Record,
    is_inverted_name,
    paragraphs_of,
    without_relator,
)
from libner.readers.markup.trees import Element, attribute
from libner.readers.source import Source
from libner.readers.spans import describe, is_url

_SIGNS = ("title", "creator", "description", "subject", "dcvalue")
_AGENTS = ("creator", "author", "contributor")
_HEADINGS = ("subject", "coverage", "spatial")
_TEXTS = (
    *("title", "alternative", "creator", "author", "contributor", "description", "abstract"),
    *("tableofcontents", "subject", "coverage", "spatial", "publisher"),
)
# DSpace's qualifiers that have a meaning of their own. The first three are housekeeping.
_QUALIFIERS = {
    *("accessioned", "available", "updated"),
    *("author", "created", "issued", "alternative", "spatial"),
}


def is_record(element: Element) -> bool:
    if element.find("field[@mdschema]") is not None:  # DSpace's DIM
        return True
    return any(len(child) == 0 or child.tag == "title" for child in element.iterchildren(*_SIGNS))


def record_of(source: Source, record: Element) -> Record:
    values = _values(source, record)
    fields = [
        _field(name, text)
        for name in _TEXTS
        for value in values[name]
        for text in _items(name, value)
        if not is_url(text)
        and (name != "subject" or re.search(r"[^\W\d]{2}\D", text))  # no class marks
    ]
    return Record("dc", _metadata(source, values), fields, _languages(record))


def _languages(record: Element) -> list[str | None]:
    """Those of its titles and descriptions, if each of them states one."""
    stated = [
        attribute(child, "lang") or child.get("language")
        for child in record.iterchildren("*")
        if child.get("element", child.tag) in ("title", "description", "abstract")
    ]
    return stated if all(stated) else []


def _items(name: str, value: str) -> list[str]:
    """CONTENTdm and others put several names or headings in one field."""
    if name in _HEADINGS or name in _AGENTS:
        return re.split("; ?| ?-- ?" if name in _HEADINGS else "; ?", value)
    return [value]


def describe_dublin_core(source: Source, record: Element) -> Metadata:
    return _metadata(source, _values(source, record))


def _metadata(source: Source, values: defaultdict[str, list[str]]) -> Metadata:
    dates = values["created"] or values["issued"] or values["date"]
    # A time of day betrays an upload, and the work is older than anything done to its file.
    dated = [date for date in dates if date_of_work(date).is_known] or dates
    days = [date for date in dated if not re.search(r"T\d\d:(?!00:00)", date)]
    identifiers = values["identifier"]
    return describe(
        source,
        title=next(iter(values["title"] + values["alternative"]), None),
        creators=values["creator"] or values["author"] or values["contributor"],
        date=min(
            days or dated, key=lambda date: (date_of_work(date).first or "")[:4], default=None
        ),
        languages=values["language"],
        identifier=next(iter(identifiers), None),
        url=next(filter(is_url, identifiers), None),
    )


def _values(source: Source, record: Element) -> defaultdict[str, list[str]]:
    values = defaultdict[str, list[str]](list)
    for child in record.iterchildren("*"):
        name = str(child.tag)
        if name in ("dcvalue", "field"):
            qualifier = child.get("qualifier", "")
            is_own = qualifier in _QUALIFIERS or "embargo" in qualifier.lower()
            name = qualifier if is_own else child.get("element", "")
        texts = paragraphs_of(source, child)
        is_about_the_file = attribute(child, "event") in ("modification", "conversion")
        if texts and not is_about_the_file:
            values[name] += [" ".join(texts)] if name == "title" else texts
    return values


def _field(name: str, text: str) -> Field:
    """Dublin Core does not say what kind of thing a name is, so the tagger decides most."""
    if name in _AGENTS:
        text = without_relator(text)
        return Field(text, "PER" if is_inverted_name(text) else None, role="creator")
    if name == "subject" and is_inverted_name(text, needs_life=True):
        return Field(text, "PER", role="subject")
    return Field(
        text, "LOC" if name == "spatial" else None, role="subject" if name in _HEADINGS else None
    )
