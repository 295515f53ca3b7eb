"""Which entities a typed name means."""

from sqlalchemy import Connection, select

from libner.index.names import key_of, spelling_of
from libner.index.tables.names import entities


def find_entities(connection: Connection, typed: str) -> list[int]:
    """For `TYPE:NAME` or `NAME`, most mentioned first."""
    kind, _, name = typed.partition(":")
    found = []
    for row in connection.execute(select(entities).order_by(entities.c.mentions.desc())):
        text = name if kind.upper() == row.type.upper() else typed
        if key_of(spelling_of(text, row.type)) == row.name_key:
            found.append(row.id)
    return found
