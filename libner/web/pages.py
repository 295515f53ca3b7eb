"""What the search page and the list of names need besides the API's answers."""

from sqlalchemy import Connection
from starlette.exceptions import HTTPException

from libner.errors import LibnerError
from libner.index.holdings import all_collections
from libner.index.lookup import entity_rows, find_entities, top_entities
from libner.index.search import SORTS, catalogue_facets, matching_documents
from libner.index.types import entity_types
from libner.web import answers
from libner.web.answers import FACET_SIZE, Answer
from libner.web.facsimile import with_clippings
from libner.web.visit import FILTERS, Fields, Visit

_DATES = ("from", "to")
_CATALOGUE_FACETS = ("collection", "creator", "format", "language")
_NAMES_BESIDE_HITS, _NAMES_INSTEAD = 3, 10


def _refuse_bad_filters(visit: Visit, index: Connection) -> None:
    for keys in (_DATES, *((key,) for key in FILTERS if key not in _DATES)):
        try:
            matching_documents(index, Fields(visit.fields.kept(*keys)).query())
        except LibnerError as error:
            visit.refuse(keys, str(error))
        except HTTPException as error:
            visit.refuse(keys, error.detail)


def _facets(visit: Visit, index: Connection, facets: Answer) -> Answer:
    """Each count is what its link gives.

    A link takes the place of the chosen creator, so creators are counted without that filter. A
    year outside the chosen period has no link, though a document's dates may reach into it.
    """
    own = {}
    for key in filter(visit.fields.text, _CATALOGUE_FACETS):
        own[key] = catalogue_facets(index, visit.fields.without(key).query(), FACET_SIZE)[key]
    since, until = visit.query.period
    first, last = int((since or "0")[:4]), int((until or "9999")[:4])
    for key, years in (("year", 1), ("decade", 10)):
        own[key] = [row for row in facets[key] if first - years < row["value"] <= last]
    return facets | own


def _names_offered(index: Connection, words: str, has_hits: bool) -> list[Answer]:
    """Those that the words are or, if they found no document, those that they begin."""
    if not words:
        return []
    if not has_hits:
        return top_entities(index, limit=_NAMES_INSTEAD, prefix=words)
    named = entity_rows(index, find_entities(index, words))
    return [row._asdict() for row in named[:_NAMES_BESIDE_HITS]]


def search(visit: Visit, index: Connection) -> Answer:
    try:
        found = answers.search(visit, index, subjects_only=True)
    except (LibnerError, HTTPException):
        _refuse_bad_filters(visit, index)
        found = answers.search(visit, index, subjects_only=True)
    is_mapped = visit.fields.text("view") == "map" and found["total"]
    return found | {
        "hits": with_clippings(visit, index, found["hits"]),
        "facets": _facets(visit, index, found["facets"]),
        "map": is_mapped and answers.places(visit, index, subjects_only=True),
        "names": _names_offered(index, visit.query.words, found["total"] > 0),
        "sorts": SORTS,
        "types": entity_types(index),
    }


def entities(visit: Visit, index: Connection) -> Answer:
    """Whoever looks for one name, or at one document, is shown speakers and creators too."""
    usual = "mentions" if visit.fields.kept("prefix", "document") else "about"
    return answers.entities(visit, index, usual) | {
        "sort": visit.fields.text("sort", usual),
        "collections": sorted(collection.name for collection in all_collections(index)),
        "types": entity_types(index),
    }
