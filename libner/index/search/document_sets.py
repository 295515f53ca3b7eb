"""The documents of a result, as conditions of further queries."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import filterfalse

from sqlalchemy import ColumnElement, Connection, any_, func, select, true

from libner.index.bulk import gathered, is_postgres
from libner.index.catalogue_totals import stored_totals
from libner.index.search.matching import postgres_value
from libner.index.tables import documents

_DOCUMENTS_AT_ONCE = 5000


class DocumentSet:
    """Those with these ids, or all if `ids` is None. The list is written out only once."""

    def __init__(self, connection: Connection, ids: Iterable[int] | None) -> None:
        self._connection, self._ids = connection, None if ids is None else sorted(ids)

    @cached_property
    def _listed(self) -> str:
        return str(self._ids)[1:-1]

    @cached_property
    def _in_index(self) -> int:
        return stored_totals(self._connection, "collection").total()

    def __len__(self) -> int:
        return self._in_index if self._ids is None else len(self._ids)

    @property
    def share(self) -> float:
        """Of the index's documents."""
        return 1 if len(self) == self._in_index else len(self) / self._in_index

    @cached_property
    def rest(self) -> "DocumentSet":
        """All the other documents."""
        if self._ids is None:
            return DocumentSet(self._connection, [])
        (every,) = gathered(self._connection, select(documents.c.id))
        return DocumentSet(self._connection, filterfalse(set(self._ids).__contains__, every))

    def holds(self, column: ColumnElement[int]) -> ColumnElement[bool]:
        if self._ids is None:
            return true()
        if is_postgres(self._connection):
            return column == any_(postgres_value(f"{{{self._listed}}}", "bigint[]"))
        return column.in_(select(func.json_each(f"[{self._listed}]").table_valued("value")))

    def parts(self, column: ColumnElement[int]) -> Iterator[ColumnElement[bool]]:
        """Conditions that each hold for some of them, so that no answer is too long."""
        if self._ids is None:
            yield true()
            return
        for at in range(0, len(self._ids), _DOCUMENTS_AT_ONCE):
            yield DocumentSet(self._connection, self._ids[at : at + _DOCUMENTS_AT_ONCE]).holds(
                column
            )
