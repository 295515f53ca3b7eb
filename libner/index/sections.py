"""Where a place in a text lies: in which component of a finding aid, or in an item's record."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, exists, func, select

from libner.documents import RECORD_SECTION
from libner.index.bulk import among
from libner.index.tables import documents, mentions, sections

_FIELDS = ("series", "title", "location", "date", "date_end")
_SECTION = (
    select(*sections.c[_FIELDS])
    .where(sections.c.document_id == bindparam("document"))
    .where(sections.c.start_offset <= bindparam("at"))
    .order_by(sections.c.position.desc())
    .limit(1)
)
_YEARS = (
    func.substr(documents.c.date, 1, 4).label("first_year"),
    func.substr(func.coalesce(*documents.c["date_end", "date"]), 1, 4).label("last_year"),
)

Place = tuple[int, int]  # a document's row id and an offset


def sections_at(connection: Connection, places: Iterable[Place]) -> dict[Place, dict[str, Any]]:
    """A place that lies in none is left out."""
    wanted = set(places)
    divided = select(documents.c.id).where(
        among(connection, documents.c.id, {document for document, _ in wanted}),
        exists().where(sections.c.document_id == documents.c.id),
    )
    ids, found = set(connection.scalars(divided)), {}
    for document, at in wanted:
        if document in ids:
            row = connection.execute(_SECTION, {"document": document, "at": at}).first()
            if row and any(row):
                found[document, at] = row._asdict()
    return found


def record_starts(connection: Connection, document_ids: Iterable[int]) -> dict[int, int]:
    """Of those that end in their item's record."""
    theirs = among(connection, sections.c.document_id, document_ids)
    query = select(*sections.c["document_id", "start_offset"]).where(theirs)
    return dict(connection.execute(query.where(sections.c.title == RECORD_SECTION)).all())


def _periods_by_component(
    connection: Connection, document_ids: Iterable[int], named: ColumnElement[bool]
) -> dict[int, set[tuple[int, int]]]:
    """For those with dated components: the first and last year of each that has such a mention.

    `named` is a condition on mentions. One outside any dated component has its document's dates.
    """
    is_dated = exists().where(sections.c.document_id == documents.c.id, sections.c.date > "")
    query = select(*documents.c["id", "date", "date_end"])
    aids = query.where(among(connection, documents.c.id, document_ids), is_dated)
    periods: dict[int, set[tuple[int, int]]] = {}
    for key, *whole in connection.execute(aids).all():
        own = select(*sections.c["start_offset", "date", "date_end"]).filter_by(document_id=key)
        parts = connection.execute(own.order_by(sections.c.position)).all()
        starts = select(mentions.c.start_offset).where(mentions.c.document_id == key, named)
        periods[key] = set()
        for start in connection.scalars(starts):
            at = bisect_right(parts, start, key=itemgetter(0))
            first, last = parts[at - 1][1:] if at and parts[at - 1].date else whole
            if first:
                periods[key].add((int(first[:4]), int((last or first)[:4])))
    return periods


def timeline(
    connection: Connection, document_ids: Collection[int], named: ColumnElement[bool]
) -> dict[str, Any]:
    """A name's `years` and `decades`. Each of its documents counts once in any of them."""
    by_component = _periods_by_component(connection, document_ids, named)
    others = among(connection, documents.c.id, set(document_ids).difference(by_component))
    query = select(*_YEARS, func.count()).where(others, documents.c.date > "")
    spans = [
        ({(int(a), int(b))}, number) for a, b, number in connection.execute(query.group_by(*_YEARS))
    ]
    spans += [(periods, 1) for periods in by_component.values() if periods]
    found: dict[str, Any] = {}
    for name, step in (("years", 1), ("decades", 10)):
        counts = Counter[int]()
        for periods, number in spans:
            for year in {y for a, b in periods for y in range(a // step * step, b + 1, step)}:
                counts[year] += number
        found[name] = [{"value": year, "documents": n} for year, n in sorted(counts.items())]
    undated = len(document_ids) - sum(number for _, number in spans)
    return found | {"undated": undated, "dated_by_component": bool(by_component)}


def on_timeline(
    connection: Connection,
    document_ids: Collection[int],
    named: ColumnElement[bool],
    years: tuple[int, int] | None,
) -> list[int]:
    """The documents that `timeline` counts from the first of `years` to the last, or as undated."""
    query = select(documents.c.id, *_YEARS).where(among(connection, documents.c.id, document_ids))
    own = {key: {(int(a), int(b))} if a else set() for key, a, b in connection.execute(query)}
    own |= _periods_by_component(connection, document_ids, named)
    if not years:
        return [key for key, periods in own.items() if not periods]
    first, last = years
    return [
        key for key, periods in own.items() if any(a <= last and first <= b for a, b in periods)
    ]
