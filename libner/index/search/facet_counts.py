"""How the documents of a result divide by year, collection and so on."""

from collections import Counter
from typing import Any

from sqlalchemy import Connection

from libner.index.catalogue_totals import stored_totals, tally_catalogue
from libner.index.holdings import all_collections
from libner.index.search.document_sets import DocumentSet
from libner.index.tables import documents

Counts = list[dict[str, Any]]  # of `value` and `documents`
_MOST = 0.6  # of the documents: from this share on, it is quicker to count the rest


def _commonest(counts: Counter[str], size: int) -> Counts:
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return [{"value": value, "documents": number} for value, number in ranked[:size]]


def _in_order(counts: Counter[str]) -> Counts:
    return [{"value": int(year), "documents": counts[year]} for year in sorted(counts, key=int)]


def _tallies(connection: Connection, result: DocumentSet, size: int) -> dict[str, Counter[str]]:
    if result.share < _MOST:
        return tally_catalogue(connection, result.parts(documents.c.id))
    found = {}
    for facet, elsewhere in tally_catalogue(connection, result.rest.parts(documents.c.id)).items():
        # Creators are many, but only those who are also elsewhere can lose their places.
        limit = size + len(elsewhere) if facet == "creator" else None
        found[facet] = stored_totals(connection, facet, limit) - elsewhere
    return found


def catalogue_counts(connection: Connection, result: DocumentSet, size: int) -> dict[str, Any]:
    tallies = _tallies(connection, result, size)
    names = {str(collection.id): collection.name for collection in all_collections(connection)}
    homes = Counter({names[key]: number for key, number in tallies["collection"].items()})
    return {
        "collection": _commonest(homes, size),
        **{facet: _commonest(tallies[facet], size) for facet in ("format", "creator", "language")},
        **{facet: _in_order(tallies[facet]) for facet in ("year", "decade")},
        "undated": tallies["undated"].total(),
    }
