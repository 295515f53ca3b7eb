"""Faceted search. Words are cut, ranked and highlighted here, so both databases answer alike."""

from libner.index.search.matching import matching_documents, matching_passages
from libner.index.search.query import SearchQuery
from libner.index.search.results import (
    SORTS,
    Results,
    UnknownEntityError,
    catalogue_facets,
    entity_details,
    highlights,
    places,
    search,
)

__all__ = [
    "SORTS",
    "Results",
    "SearchQuery",
    "UnknownEntityError",
    "catalogue_facets",
    "entity_details",
    "highlights",
    "matching_documents",
    "matching_passages",
    "places",
    "search",
]
