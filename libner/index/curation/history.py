"""The list of corrections, and the one way in which it changes."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, select, true

from libner.errors import LibnerError
from libner.index import facets
from libner.index.bulk import among, insert_rows, next_id
from libner.index.corrections.rules import Rules
from libner.index.curation.correction import COLUMNS, Correction
from libner.index.curation.revisit import revisit
from libner.index.database import write_transaction
from libner.index.lookup import typed_keys
from libner.index.names import name_of
from libner.index.tables.corrections import corrections

Listed = dict[str, Any]  # COLUMNS, and when it was `made`

_CONTENT = list(corrections.c)[: len(COLUMNS)]


def held(connection: Connection, which: ColumnElement[bool] | None = None) -> dict[int, Correction]:
    query = select(*_CONTENT).where(true() if which is None else which).order_by(corrections.c.id)
    return {row[0]: Correction(*row[1:]) for row in connection.execute(query)}


def change(
    connection: Connection, removed: Mapping[int, Correction], added: Mapping[int, Correction]
) -> list[Listed]:
    """Both are by id. Within a write transaction, this brings the whole index in line."""
    made = datetime.now(UTC).isoformat(timespec="microseconds")
    connection.execute(delete(corrections).where(among(connection, corrections.c.id, removed)))
    rows = [(number, *one, *one.name_keys(), made) for number, one in added.items()]
    insert_rows(connection, corrections, rows)
    keys = [*(one.name_keys() for one in removed.values()), *(row[-3:-1] for row in rows)]
    facets.regroup(connection, {key for pair in keys for key in pair if isinstance(key, str)})
    revisit(connection, [*removed.values(), *added.values()])
    return [{"id": number, **one._asdict(), "made": made} for number, one in added.items()]


def record(connection: Connection, new: Iterable[Correction]) -> list[Listed]:
    return change(connection, {}, dict(enumerate(new, next_id(connection, corrections))))


def _listed(
    connection: Connection, which: ColumnElement[bool], limit: int | None = None
) -> list[Listed]:
    query = select(*_CONTENT, corrections.c.made).where(which).order_by(corrections.c.id.desc())
    rows = connection.execute(query.limit(limit)).all()
    return [dict(zip((*COLUMNS, "made"), row, strict=True)) for row in reversed(rows)]


def list_corrections(
    connection: Connection, name: str | None = None, limit: int | None = None
) -> list[Listed]:
    """Oldest first: all, or those that bear on one name; with a limit, the newest."""
    if name is None:
        return _listed(connection, true(), limit)
    keys = typed_keys(connection, name)
    rules = Rules(connection, {key for _, key in keys})
    members = {member for key in keys for member in rules.outcome(key).members}
    ids = [row.id for row in rules.rows.values() if (row.type, row.name_key) in members]
    for number, one in held(connection, corrections.c.action == "reject").items():
        if (one.type, name_of(one.name, one.type).key) in members:
            ids.append(number)
    return _listed(connection, among(connection, corrections.c.id, ids), limit)


def undo(connection: Connection, ids: Sequence[int] = (), made: str = "") -> list[Listed]:
    """Without ids, those that the last step made. An undone id is used again; `made` is not."""
    with write_transaction(connection):
        if ids:
            which = among(connection, corrections.c.id, (n for n in ids if 0 < n < 2**62))
            which = which & (corrections.c.made == made) if made else which
        else:
            which = corrections.c.made == select(func.max(corrections.c.made)).scalar_subquery()
        found, undone = held(connection, which), _listed(connection, which)
        if missing := [number for number in ids if number not in found]:
            raise LibnerError(f"There is no correction {missing[0]}: see `libner curate list`.")
        if not found:
            raise LibnerError("There is no correction to undo.")
        change(connection, found, {})
    return undone
