"""How documents divide by collection, format, creator, language and date.

The totals of the whole index are stored, so that a search that finds most of it counts only the
rest. Whatever adds or removes a document calls `recount_catalogue`.
"""

from collections import Counter
from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, select

from libner.index.bulk import among, gathered, insert_rows, next_id
from libner.index.tables import catalogue_totals, documents

CREATOR_SEPARATOR, LANGUAGE_SEPARATOR = "; ", ","
_DOCUMENTS_AT_ONCE = 50_000

_PERIOD = func.coalesce(documents.c.date + "/" + documents.c.date_end, documents.c.date)
_VALUES = select(*documents.c["collection_id", "format", "creator", "language"], _PERIOD)


def _split(lists: Counter[str | None], separator: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for listed, number in lists.items():
        for value in set(listed.split(separator)) if listed else ():
            counts[value] += number
    return counts


def _as_text(counts: Counter[int]) -> Counter[str]:
    return Counter({str(value): number for value, number in counts.items()})


def _in_time(periods: Counter[str | None], step: int) -> Counter[str]:
    years: Counter[tuple[int, int]] = Counter()
    for period, number in periods.items():
        if period:
            years[int(period[:4]), int(period.rpartition("/")[2][:4])] += number
    counts: Counter[int] = Counter()
    for (first, last), number in years.items():
        for year in range(first // step * step, last + 1, step):
            counts[year] += number
    return _as_text(counts)


def tally_catalogue(
    connection: Connection, parts: Iterable[ColumnElement[bool]]
) -> dict[str, Counter[str]]:
    """By facet, the documents that meet one of `parts`. A collection stands as its id.

    A document counts once for each of its creators and languages, and each year of its range.
    """
    tallies: list[Counter[Any]] = [Counter() for _ in _VALUES.selected_columns]
    for part in parts:
        for tally, values in zip(tallies, gathered(connection, _VALUES.where(part)), strict=True):
            tally.update(values)
    homes, formats, creators, languages, periods = tallies
    return {
        "collection": _as_text(homes),
        "format": formats,
        "creator": _split(creators, CREATOR_SEPARATOR),
        "language": _split(languages, LANGUAGE_SEPARATOR),
        "year": _in_time(periods, 1),
        "decade": _in_time(periods, 10),
        "undated": +Counter({"": periods[None] + periods[""]}),
    }


def recount_catalogue(connection: Connection, which: ColumnElement[bool], sign: int) -> None:
    """Add (1) documents that have just been written, or take away (-1) those about to go."""
    changes = {
        sha256(f"{facet} {value}".encode()).hexdigest()[:24]: (facet, value, sign * number)
        for facet, counts in tally_catalogue(connection, [which]).items()
        for value, number in counts.items()
    }
    if not changes:
        return
    changed = delete(catalogue_totals).where(among(connection, catalogue_totals.c.digest, changes))
    removed = connection.execute(changed.returning(*catalogue_totals.c["digest", "documents"]))
    before: dict[str, int] = dict(removed.all())
    rows = [
        (digest, facet, value, total)
        for digest, (facet, value, more) in changes.items()
        if (total := before.get(digest, 0) + more)
    ]
    insert_rows(connection, catalogue_totals, rows)


def count_whole_catalogue(connection: Connection) -> None:
    """Fill an empty `catalogue_totals`."""
    for first in range(1, next_id(connection, documents), _DOCUMENTS_AT_ONCE):
        recount_catalogue(
            connection, documents.c.id.between(first, first + _DOCUMENTS_AT_ONCE - 1), 1
        )


def stored_totals(connection: Connection, facet: str, limit: int | None = None) -> Counter[str]:
    """Of its commonest values, with ties in the order of their text."""
    value, number = catalogue_totals.c["value", "documents"]
    own = select(value, number).where(catalogue_totals.c.facet == facet)
    return Counter(dict(connection.execute(own.order_by(number.desc(), value).limit(limit)).all()))
