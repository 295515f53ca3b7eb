"""The list of corrections, and the one way in which it changes."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, select, true

from libner.errors import LibnerError
from libner.index import facets
from libner.index.bulk import among, insert_rows, next_id
from libner.index.corrections.places import forget_places
from libner.index.corrections.rules import Rules
from libner.index.curation.correction import COLUMNS, Correction
from libner.index.curation.revisit import revisit
from libner.index.database import write_transaction
from libner.index.lookup import typed_keys
from libner.index.names import name_of
from libner.index.tables.corrections import corrections, replaced_corrections

Listed = dict[str, Any]  # COLUMNS, and when it was `made`

_CONTENT = list(corrections.c)[: len(COLUMNS)]


def held(connection: Connection, which: ColumnElement[bool] | None = None) -> dict[int, Correction]:
    query = select(*_CONTENT).where(true() if which is None else which).order_by(corrections.c.id)
    return {row[0]: Correction(*row[1:]) for row in connection.execute(query)}


def as_correction(listed: Listed) -> Correction:
    return Correction(*(listed[field] for field in Correction._fields))


def _apply(connection: Connection, removed: Sequence[Listed], added: Sequence[Listed]) -> None:
    """Within a write transaction, this brings the whole index in line."""
    old, new = ([(one["id"], as_correction(one)) for one in some] for some in (removed, added))
    connection.execute(delete(corrections).where(among(connection, corrections.c.id, dict(old))))
    rows = [
        (number, *one, *one.name_keys(), listed["made"])
        for (number, one), listed in zip(new, added, strict=True)
    ]
    insert_rows(connection, corrections, rows)
    keys = [*(one.name_keys() for _, one in old), *(row[-3:-1] for row in rows)]
    facets.regroup(connection, {key for pair in keys for key in pair if isinstance(key, str)})
    revisit(connection, old + new)


def _last_step(connection: Connection) -> str:
    """When the newest of the commands that are not undone ran; blank if there is none."""
    columns = corrections.c.made, replaced_corrections.c.replaced
    return max(connection.scalar(select(func.max(column))) or "" for column in columns)


def change(
    connection: Connection, removed: Iterable[int], added: Mapping[int, Correction]
) -> list[Listed]:
    """Both are by id. It is one step for `undo`, which puts back what was removed."""
    now = datetime.now(UTC)
    if last := _last_step(connection):  # steps keep their order, whichever machine's clock is slow
        now = max(now, datetime.fromisoformat(last) + timedelta(microseconds=1))
    made = now.isoformat(timespec="microseconds")
    old = _listed(connection, among(connection, corrections.c.id, removed))
    kept = [(made, one["id"], one["made"], json.dumps(as_correction(one)._asdict())) for one in old]
    insert_rows(connection, replaced_corrections, kept)
    new = [{"id": number, **one._asdict(), "made": made} for number, one in added.items()]
    _apply(connection, old, new)
    return new


def record(connection: Connection, new: Iterable[Correction]) -> list[Listed]:
    return change(connection, (), dict(enumerate(new, next_id(connection, corrections))))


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


def _take_replaced(connection: Connection, step: str) -> list[Listed]:
    own = replaced_corrections.c.replaced == step
    query = select(replaced_corrections).where(own).order_by(replaced_corrections.c.correction_id)
    rows = connection.execute(query).all()
    connection.execute(delete(replaced_corrections).where(own))
    return [{"id": r.correction_id, **r.content, "made": r.made, "restored": True} for r in rows]


def undo(connection: Connection, ids: Sequence[int] = (), made: str = "") -> list[Listed]:
    """Without ids, the last step: what it made, then what it replaced, marked as `restored`.

    An undone id is used again; `made` is not.
    """
    with write_transaction(connection):
        if ids:
            which = among(connection, corrections.c.id, (n for n in ids if 0 < n < 2**62))
            which = which & (corrections.c.made == made) if made else which
            undone, restored = _listed(connection, which), []
        else:
            step = _last_step(connection)
            undone = _listed(connection, corrections.c.made == step)
            restored = _take_replaced(connection, step)
        if missing := set(ids) - {one["id"] for one in undone}:
            raise LibnerError(f"There is no correction {min(missing)}: see `libner curate list`.")
        if not undone and not restored:
            raise LibnerError("There is no correction to undo.")
        _apply(connection, undone, restored)
        forget_places(connection, ((one["id"], one["made"]) for one in undone if one["document"]))
    return undone + restored
