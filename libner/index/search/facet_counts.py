"""How the documents of a result divide by name, year, collection and so on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    func,
    select,
)

from libner.index.bulk import among
from libner.index.collections import all_collections
from libner.index.lookup import entity_types
from libner.index.search.dialects import DocumentSet
from libner.index.search.matching import CREATOR_SEPARATOR, LANGUAGE_SEPARATOR
from libner.index.tables.holdings import documents
from libner.index.tables.names import entities, occurrences

Counts = list[dict[str, Any]]  # of `value` and `documents`
_LARGE_SHARE = 8  # a result is large if it has more than one document in so many


def _commonest(counts: Counter[str], size: int | None) -> Counts:
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return [{"value": value, "documents": number} for value, number in ranked[:size]]


def catalogue_counts(connection: Connection, result: DocumentSet, size: int) -> dict[str, Counts]:
    """A document counts once for each of its creators and languages, and each year of its range."""
    counts: dict[str, Counter[Any]] = {
        name: Counter()
        for name in ("collection", "format", "creator", "language", "year", "decade")
    }
    names = {collection.id: collection.name for collection in all_collections(connection)}
    first = func.substr(documents.c.date, 1, 4).label("first_year")
    last = func.substr(documents.c.date_end, 1, 4).label("last_year")
    kinds = (*documents.c["collection_id", "format", "language"], first, last)
    grouped = select(func.count()).where(result.holds(documents.c.id))
    periods: Counter[tuple[int, int]] = Counter()
    for number, home, form, languages, start, end in connection.execute(
        grouped.add_columns(*kinds).group_by(*kinds)
    ):
        counts["collection"][names[home]] += number
        counts["format"][form] += number
        for language in set(languages.split(LANGUAGE_SEPARATOR)) if languages else ():
            counts["language"][language] += number
        if start:
            periods[int(start), int(end or start)] += number
    for (start, end), number in periods.items():
        counts["year"].update(dict.fromkeys(range(start, end + 1), number))
        counts["decade"].update(dict.fromkeys(range(start // 10 * 10, end + 1, 10), number))
    creator = documents.c.creator
    for number, creators in connection.execute(grouped.add_columns(creator).group_by(creator)):
        for one in set(creators.split(CREATOR_SEPARATOR)) if creators else ():
            counts["creator"][one] += number
    in_time = {
        name: [{"value": year, "documents": n} for year, n in sorted(counts.pop(name).items())]
        for name in ("year", "decade")
    }
    return {name: _commonest(found, size) for name, found in counts.items()} | in_time


def _count_by_document(
    connection: Connection, result: DocumentSet, sure: Sequence[ColumnElement[bool]], size: int
) -> dict[str, Counts]:
    """Go through all the names of the result's documents."""
    summed = (
        select(occurrences.c.entity_id, func.count().label("documents"))
        .where(result.holds(occurrences.c.document_id), *sure)
        .group_by(occurrences.c.entity_id)
        .subquery()
    )
    order = summed.c.documents.desc(), entities.c.name
    place = func.row_number().over(partition_by=entities.c.type, order_by=order).label("place")
    ranked = (
        select(*entities.c["type", "name"], summed.c.documents, place)
        .join_from(summed, entities, entities.c.id == summed.c.entity_id)
        .subquery()
    )
    found: dict[str, Counts] = {}
    top = select(ranked).where(ranked.c.place <= size).order_by(ranked.c.type, ranked.c.place)
    for kind, name, number, _ in connection.execute(top):
        found.setdefault(kind, []).append({"value": name, "documents": number})
    return found


def _count_by_name(
    connection: Connection,
    result: DocumentSet,
    sure: Sequence[ColumnElement[bool]],
    size: int,
) -> dict[str, Counts]:
    """Count the commonest names of each type, then only those common enough to beat them."""
    counted: dict[str, Counter[str]] = {kind: Counter() for kind in entity_types(connection)}
    seen: set[int] = set()

    def count(candidates: Iterable[Select[Any]]) -> None:
        new = {
            row.id: row
            for query in candidates
            for row in connection.execute(query)
            if row.id not in seen
        }
        seen.update(new)
        numbers: Iterable[Sequence[int]] = [(key, row.documents) for key, row in new.items()]
        if new and (result.ids is not None or sure):
            numbers = connection.execute(
                select(occurrences.c.entity_id, func.count())
                .where(among(connection, occurrences.c.entity_id, new), *sure)
                .where(result.holds(occurrences.c.document_id + 0))  # a test, not a look-up
                .group_by(occurrences.c.entity_id)
            )
        for key, number in numbers:
            counted[new[key].type][new[key].name] = number

    def able_to_place(kind: str) -> ColumnElement[bool]:
        least = sorted([*counted[kind].values(), *[1] * size])[-size]
        # No name has more documents than mentions, and mentions are what is indexed.
        return (entities.c.mentions >= least) & (entities.c.documents >= least)

    columns = entities.c["id", "type", "name", "documents"]
    names = {kind: select(*columns).where(entities.c.type == kind) for kind in counted}
    count(own.order_by(entities.c.mentions.desc()).limit(size) for own in names.values())
    count(own.where(able_to_place(kind)) for kind, own in names.items())
    return {kind: _commonest(found, size) for kind, found in counted.items() if found}


def entity_counts(
    connection: Connection, result: DocumentSet, sure: Sequence[ColumnElement[bool]], size: int
) -> dict[str, Counts]:
    """By type, the names that are in most of the result's documents."""
    every = connection.scalar(select(func.count()).select_from(documents)) or 0
    is_large = result.ids is None or len(result.ids) * _LARGE_SHARE > every
    return (_count_by_name if is_large else _count_by_document)(connection, result, sure, size)
