"""Which documents a rejection bears on, as their files are renamed, copied and changed."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, delete, exists, insert, select, update

from libner.index.bulk import among
from libner.index.tables.corrections import corrections, rejection_places
from libner.index.tables.holdings import documents

_OWN = (rejection_places.c.correction_id == corrections.c.id) & (
    rejection_places.c.made == corrections.c.made
)


class Place(NamedTuple):
    document: str  # its public id
    fingerprint: str


def rejections_at(connection: Connection, places: Sequence[Place]) -> list[list[Row[Any]]]:
    """For each, those that were made or have held in that document or on that text."""
    ids: dict[str, set[int]] = {}
    with_places = corrections.join(rejection_places, _OWN)
    for table, source in ((corrections, corrections), (rejection_places, with_places)):
        for at, column in enumerate(table.c[Place._fields]):
            theirs = among(connection, column, (place[at] for place in places))
            query = select(column, corrections.c.id).select_from(source).where(theirs)
            for mark, number in connection.execute(query):
                ids.setdefault(mark, set()).add(number)
    wanted = among(connection, corrections.c.id, set[int]().union(*ids.values()))
    rows = {row.id: row for row in connection.execute(select(corrections).where(wanted))}
    return [[rows[n] for n in {n for mark in place for n in ids.get(mark, ())}] for place in places]


def note_place(connection: Connection, rejection: Row[Any], place: Place) -> None:
    """The rejection has found its mention there."""
    values = {"correction_id": rejection.id, "made": rejection.made, **place._asdict()}
    if not connection.execute(select(rejection_places).filter_by(**values)).first():
        connection.execute(insert(rejection_places).values(values))
    if place != (rejection.document, rejection.fingerprint):
        # An export carries one place: the rejection's own document, or another if that is gone.
        is_gone = ~exists().where(documents.c.public_id == corrections.c.document)
        connection.execute(
            update(corrections)
            .where(corrections.c.id == rejection.id)
            .where((corrections.c.document == place.document) | is_gone)
            .values(place._asdict())
        )


def documents_reached(connection: Connection, ids: Iterable[int]) -> set[str]:
    """The public ids of all in which a rejection with one of these ids has held."""
    theirs = among(connection, rejection_places.c.correction_id, ids)
    return set(connection.scalars(select(rejection_places.c.document).where(theirs)))


def placed(connection: Connection) -> set[int]:
    """The ids of the rejections that have found their mention."""
    return set(connection.scalars(select(corrections.c.id).join(rejection_places, _OWN)))


def forget_places(connection: Connection, undone: Iterable[tuple[int, str]]) -> None:
    """Of each (id, made)."""
    for number, made in undone:
        connection.execute(delete(rejection_places).filter_by(correction_id=number, made=made))
