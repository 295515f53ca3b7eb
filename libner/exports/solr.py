"""A JSON array for Solr's update handler, in the fields of Blacklight's schema."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from libner.exports.formats import ExportSettings
from libner.exports.jsonl import json_array
from libner.index.exported import WholeDocument
from libner.languages import may_be_english
from libner.names.words import search_words

_FIELDS = {
    "id": "id",
    "collection_ssi": "collection",
    "path_ssi": "path",
    "record_ssi": "record",
    "format_ssi": "format",
    "format": "format",
    "container_ssi": "container",
    "author_tsim": "creator",
    "date_ssi": "date",
    "date_end_ssi": "date_end",
    "identifier_ssi": "identifier",
    "url_fulltext_ssim": "url",
}
_NAME_FIELDS = {"PER": "person_ssim", "LOC": "place_ssim", "ORG": "organization_ssim"}
_LONGEST_STRING = 8000  # Lucene refuses a document that has a term of over 32,766 bytes
_APOSTROPHE = re.compile("['’]")
_ARTICLE = re.compile(r"^\W*(?:the|an?) (?=\W*\w)", re.IGNORECASE)


def write(documents: Iterable[WholeDocument], settings: ExportSettings) -> Iterator[str]:
    yield from json_array(map(_document, documents))
    yield "\n"


def _document(document: WholeDocument) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for field, value in (*_description(document.fields), *_names(document)):
        if not value:
            continue
        # A schema takes one value for a field of many, but code that reads the file expects a list.
        if field.endswith("m") or field == "format":
            found.setdefault(field, []).append(value[:_LONGEST_STRING])
        else:
            found[field] = value[:_LONGEST_STRING]
    if year := found.get("pub_date_si"):
        found["year_isi"] = int(year)
    if document.text:
        found["all_text_timv"] = [document.text]
    return found


def _description(about: dict[str, Any]) -> Iterator[tuple[str, str | None]]:
    yield from ((field, about[key]) for field, key in _FIELDS.items())
    yield from (("language_ssim", code) for code in (about["language"] or "").split(","))
    # Blacklight would head a document without a title with its id.
    source = about["container"] or about["path"].rpartition("/")[2]
    title = about["title"] or _listed(source, about["record"])
    yield "title_tsim", title
    is_english = may_be_english(about["language"])
    yield "title_si", _sort_key(_ARTICLE.sub("", title) if is_english else title)
    yield "author_si", _sort_key(about["creator"] or "")
    yield "published_ssim", _listed(about["container"], about["date_text"] or about["date"])
    yield from ((field, (about["date"] or "")[:4]) for field in ("pub_date_ssim", "pub_date_si"))


def _names(document: WholeDocument) -> Iterator[tuple[str, str | None]]:
    for name in document.names:
        other = "name_" + re.sub("[^a-z0-9]", "_", name["type"].lower()) + "_ssim"
        yield _NAME_FIELDS.get(name["type"], other), name["name"]
        yield "authority_ssim", name["authority"]
        yield "entity_ssim", name["entity"]
        if name["latitude"] is not None:
            yield "position_ssim", f"{name['latitude']},{name['longitude']}"
        if name["role"] != "subject":
            yield f"{name['role']}_ssim", name["name"]
        else:
            yield "subject_geo_ssim" if name["type"] == "LOC" else "subject_ssim", name["name"]
            yield "subject_tsim", name["name"]


def _listed(*parts: str | None) -> str:
    return ", ".join(filter(None, parts))


def _sort_key(text: str) -> str:
    """Solr sorts these fields by their bytes, which would put `Zoo` before `apple` and `Été`."""
    return " ".join(search_words(_APOSTROPHE.sub("", text)))
