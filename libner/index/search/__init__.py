"""Faceted search. Words are cut, ranked and highlighted here, so both databases answer alike."""

from libner.index.search.entity import UnknownEntityError, entity_details
from libner.index.search.matching import matching_documents
from libner.index.search.query import SearchQuery
from libner.index.search.results import SORTS, Results, search
from libner.index.search.snippets import highlights
from libner.index.search.words import matching_passages

__all__ = [
    "SORTS",
    "Results",
    "SearchQuery",
    "UnknownEntityError",
    "entity_details",
    "highlights",
    "matching_documents",
    "matching_passages",
    "search",
]
