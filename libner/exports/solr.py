"""A JSON array for Solr's update handler, in the dynamic fields of Blacklight's schema."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from libner.exports.jsonl import json_array
from libner.exports.settings import ExportSettings
from libner.index.exported import WholeDocument

_FIELDS = {
    "id": "id",
    "collection": "collection_ssi",
    "path": "path_ssi",
    "record": "record_ssi",
    "format": "format_ssi",
    "title": "title_tsim",
    "container": "container_ssi",
    "creator": "author_tsim",
    "date": "date_ssi",
    "date_end": "date_end_ssi",
    "identifier": "identifier_ssi",
    "url": "url_fulltext_ssim",
}
_NAME_FIELDS = {"PER": "person_ssim", "LOC": "place_ssim", "ORG": "organization_ssim"}
_LONGEST_STRING = 8000  # Lucene refuses a document that has a term of over 32,766 bytes


def write(documents: Iterable[WholeDocument], settings: ExportSettings) -> Iterator[str]:
    yield from json_array(map(_document, documents))
    yield "\n"


def _document(document: WholeDocument) -> dict[str, Any]:
    about = document.fields
    found = {field: about[key][:_LONGEST_STRING] for key, field in _FIELDS.items() if about[key]}
    if about["language"]:
        found["language_ssim"] = about["language"].split(",")
    if about["date"]:
        year = about["date"][:4]
        found |= {"pub_date_ssim": year, "year_isi": int(year)}
    for name in document.names:
        other = "name_" + re.sub("[^a-z0-9]", "_", name["type"].lower()) + "_ssim"
        values = {_NAME_FIELDS.get(name["type"], other): "name", "authority_ssim": "authority"}
        for field, key in values.items():
            if name[key]:
                found.setdefault(field, []).append(name[key][:_LONGEST_STRING])
    if document.text:
        found["all_text_timv"] = document.text
    # A schema takes one value for a field of many, but code that reads the file expects a list.
    return {
        field: [value] if field.endswith(("m", "mv")) and isinstance(value, str) else value
        for field, value in found.items()
    }
