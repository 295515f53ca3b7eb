"""Which corrections name something that the index lacks: for later files, or mistyped."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, func, select

from libner.index.bulk import among
from libner.index.corrections.places import placed
from libner.index.corrections.rules import Key
from libner.index.curation.history import Listed, as_correction
from libner.index.tables.corrections import corrections
from libner.index.tables.names import spellings


def _lacking(
    connection: Connection, named: Sequence[tuple[Listed, Key]], making: ColumnElement[bool]
) -> list[Listed]:
    """Those whose name is in no document, nor made by one of the corrections `making`."""
    made = select(
        func.coalesce(corrections.c.new_type, corrections.c.type),
        func.coalesce(corrections.c.new_key, corrections.c.name_key),
    )
    found = set(map(tuple, connection.execute(made.where(making))))
    spelt = among(connection, spellings.c.name_key, {key for _, (_, key) in named})
    found.update(
        map(tuple, connection.execute(select(*spellings.c["type", "name_key"]).where(spelt)))
    )
    return [one for one, key in named if key not in found]


def unmatched(connection: Connection, made: Sequence[Listed]) -> list[Listed]:
    named = [
        (one, (one["type"], key)) for one in made if (key := as_correction(one).name_keys()[0])
    ]
    holding = placed(connection)
    lost = [one for one in made if one["action"] == "reject" and one["id"] not in holding]
    return _lacking(connection, named, corrections.c.new_key.is_not(None)) + lost


def new_targets(connection: Connection, made: Sequence[Listed]) -> list[Listed]:
    """The merges that bring their target into being."""
    named = [
        (one, (one["new_type"], key))
        for one in made
        if one["action"] == "merge" and (key := as_correction(one).name_keys()[1])
    ]
    return _lacking(connection, named, corrections.c.action.in_(["rename", "retype", "add"]))
