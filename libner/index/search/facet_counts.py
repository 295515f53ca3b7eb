"""How the documents of a result divide by year, collection and so on."""

from collections import Counter
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select

from libner.index.holdings import all_collections
from libner.index.search.document_sets import DocumentSet, gathered
from libner.index.search.matching import CREATOR_SEPARATOR, LANGUAGE_SEPARATOR
from libner.index.tables import documents

Counts = list[dict[str, Any]]  # of `value` and `documents`


def _commonest(counts: Counter[str], size: int) -> Counts:
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return [{"value": value, "documents": number} for value, number in ranked[:size]]


def _split(lists: Counter[str | None], separator: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for listed, number in lists.items():
        for value in set(listed.split(separator)) if listed else ():
            counts[value] += number
    return counts


def _in_time(periods: Counter[str | None], step: int) -> Counts:
    """A period is its first date, then a slash and its last if it has one."""
    years: Counter[tuple[int, int]] = Counter()
    for period, number in periods.items():
        if period:
            years[int(period[:4]), int(period.rpartition("/")[2][:4])] += number
    counts: Counter[int] = Counter()
    for (first, last), number in years.items():
        for year in range(first // step * step, last + 1, step):
            counts[year] += number
    return [{"value": year, "documents": number} for year, number in sorted(counts.items())]


def catalogue_counts(
    connection: Connection, result: DocumentSet, shown: ColumnElement[bool], size: int
) -> dict[str, Counts]:
    """A document counts once for each of its creators and languages, and each year of its range."""
    period = func.coalesce(documents.c.date + "/" + documents.c.date_end, documents.c.date)
    query = select(*documents.c["collection_id", "format", "creator", "language"], period)
    tallies: list[Counter[Any]] = [Counter() for _ in query.selected_columns]
    # Counted here in one pass, since SQLite would sort the documents anew for each facet.
    for part in result.parts(documents.c.id):
        columns = gathered(connection, query.where(part, shown))
        for tally, values in zip(tallies, columns, strict=True):
            tally.update(values)
    homes, formats, creators, languages, periods = tallies
    names = {collection.id: collection.name for collection in all_collections(connection)}
    return {
        "collection": _commonest(Counter({names[key]: n for key, n in homes.items()}), size),
        "format": _commonest(formats, size),
        "creator": _commonest(_split(creators, CREATOR_SEPARATOR), size),
        "language": _commonest(_split(languages, LANGUAGE_SEPARATOR), size),
        "year": _in_time(periods, 1),
        "decade": _in_time(periods, 10),
    }
