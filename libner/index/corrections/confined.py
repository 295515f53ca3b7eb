"""Corrections that hold for some mentions only: of a collection, a document, a spelling, or one.

Each sets its mentions apart under an identity of its own, its `part`, and acts on that.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from sqlalchemy import Connection, Row, select

from libner.index.corrections.rules import Rules
from libner.index.entities import Spelling, record_json
from libner.index.tables import corrections
from libner.names.finding import Span
from libner.names.records import Record
from libner.names.spellings import name_of

Confine = Callable[[Spelling, Span], tuple[Spelling, bool]]  # and whether it overrules the file
_OVERRULING = ("split", "move", "unlink", "authority")


class Confinements:
    """One lasts for a batch of documents."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        unanchored = corrections.c.part.is_not(None) & corrections.c.document.is_(None)
        self._everywhere = connection.execute(select(corrections).where(unanchored)).all()
        self._rules: dict[int, Rules] = {}

    def _covers(self, row: Row[Any], name: Spelling) -> bool:
        if row.spelling and name_of(row.spelling, name.type).key != (
            name.short_key or name.name_key
        ):
            return False
        if row.id not in self._rules:
            rules = Rules(self._connection, [row.part])
            self._rules.update(dict.fromkeys(rules.rows, rules))
        return self._rules[row.id].was_meant(row.id, name)

    def within(
        self, collection: str, anchored: Sequence[Row[Any]], spans: Sequence[tuple[Row[Any], Span]]
    ) -> Confine | None:
        """What becomes of a document's mentions, if any of them may be concerned."""
        rows = [row for row in self._everywhere if row.collection in (None, collection)]
        rows = sorted([*rows, *(row for row in anchored if row.part)], key=lambda row: row.id)
        places = {row.id: span for row, span in spans}

        @cache
        def confine_at(name: Spelling, here: tuple[int, ...]) -> tuple[Spelling, bool]:
            overrules_file = False
            for row in () if name.hidden else rows:
                if row.id in here or (row.id not in places and self._covers(row, name)):
                    name = _set_apart(name, row)
                    overrules_file |= row.action in _OVERRULING
            return name, overrules_file

        def confine(name: Spelling, span: Span) -> tuple[Spelling, bool]:
            here = (n for n, (start, end) in places.items() if span[0] < end and start < span[1])
            return confine_at(name, tuple(here))

        return confine if rows else None


def _set_apart(name: Spelling, row: Row[Any]) -> Spelling:
    """What is split off is someone else, so the record does not go with it."""
    if row.action != "split":
        return name._replace(identity=row.part)
    qualifiers = (row.collection,) if row.collection else ()
    record = record_json(Record(name.type, row.part, "", qualifiers=qualifiers))
    return name._replace(identity=row.part, record=record)
