"""The documents of a result, as conditions of further queries, and their values in bulk."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import Any

from sqlalchemy import JSON, ColumnElement, Connection, Select, any_, func, select, true

from libner.index.bulk import is_postgres
from libner.index.search.matching import postgres_value
from libner.index.tables import documents

_DOCUMENTS_AT_ONCE = 5000
_LARGE_SHARE = 8  # a result is large if it has at least one document in so many
_SMALL_SHARE = 6  # and the rest is small if it has at most one word in so many


def gathered(connection: Connection, query: Select[Any]) -> list[list[Any]]:
    """A list for each column. They come in one row, since a row costs more than all its values."""
    columns = query.selected_columns
    if is_postgres(connection):
        lists = [func.array_to_json(func.array_agg(one), type_=JSON) for one in columns]
    else:
        lists = [func.json_group_array(one, type_=JSON) for one in columns]
    row = connection.execute(query.with_only_columns(*lists, maintain_column_froms=True)).one()
    return [values or [] for values in row]


class DocumentSet:
    """Those with these ids, or all if `ids` is None."""

    def __init__(self, connection: Connection, ids: Sequence[int] | None) -> None:
        self._connection, self.ids = connection, None if ids is None else sorted(ids)

    @cached_property
    def _listed(self) -> str:
        return str(self.ids)[1:-1]

    def holds(self, column: ColumnElement[int]) -> ColumnElement[bool]:
        if self.ids is None:
            return true()
        if is_postgres(self._connection):
            return column == any_(postgres_value(f"{{{self._listed}}}", "bigint[]"))
        return column.in_(select(func.json_each(f"[{self._listed}]").table_valued("value")))

    def parts(self, column: ColumnElement[int]) -> Iterator[ColumnElement[bool]]:
        """Conditions that each hold for some of them, so that no answer is too long."""
        step = _DOCUMENTS_AT_ONCE
        if self.ids is not None:
            for at in range(0, len(self.ids), step):
                yield DocumentSet(self._connection, self.ids[at : at + step]).holds(column)
            return
        for first in range(0, self._connection.scalar(select(func.max(documents.c.id))) or 0, step):
            yield column.between(first + 1, first + step)

    def _has_one_in(self, share: int) -> bool:
        beyond = select(documents.c.id).offset(len(self.ids or ()) * share).limit(1)
        return self.ids is None or self._connection.scalar(beyond) is None

    @cached_property
    def is_large(self) -> bool:
        return self._has_one_in(_LARGE_SHARE)

    @cached_property
    def small_rest(self) -> "DocumentSet | None":
        """All the other documents, if they have little of the text."""
        if self.ids is None:
            return DocumentSet(self._connection, [])
        if not self._has_one_in(3):
            return None
        ids, words = gathered(self._connection, select(*documents.c["id", "words"]))
        own = set(self.ids)
        is_other = [key not in own for key in ids]
        if sum(compress(words, is_other)) * _SMALL_SHARE > sum(words):
            return None
        return DocumentSet(self._connection, list(compress(ids, is_other)))
