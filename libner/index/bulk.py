"""Many rows at a time, each database in its own fastest way."""

import json
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from typing import Any

from sqlalchemy import (
    ARRAY,
    JSON,
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    Table,
    TableClause,
    Text,
    any_,
    cast,
    func,
    literal,
    select,
)


def is_postgres(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"


def storable(text: str) -> str:
    """Without NULs and lone surrogates, which a database refuses; offsets stay as they were."""
    return text.encode("utf-8", "replace").decode().replace("\0", "\ufffd")


def next_id(connection: Connection, table: Table) -> int:
    """Free for as long as the write transaction lasts."""
    return int(connection.scalar(select(func.max(table.c.id))) or 0) + 1


def among(
    connection: Connection, column: ColumnElement[Any], values: Iterable[Any]
) -> ColumnElement[bool]:
    """`column IN values`, for any number of values."""
    listed = list(values)
    if is_postgres(connection):
        kind = Text() if column.type.python_type is str else BigInteger()
        return column == any_(cast(literal(listed, ARRAY(kind)), ARRAY(kind)))
    return column.in_(select(func.json_each(json.dumps(listed)).table_valued("value")))


def gathered(connection: Connection, query: Select[Any]) -> list[list[Any]]:
    """A list for each column. They come in one row, since a row costs more than all its values."""
    columns = query.selected_columns
    if is_postgres(connection):
        lists = [func.array_to_json(func.array_agg(one), type_=JSON) for one in columns]
    else:
        lists = [func.json_group_array(one, type_=JSON) for one in columns]
    row = connection.execute(query.with_only_columns(*lists, maintain_column_froms=True)).one()
    return [values or [] for values in row]


def insert_rows(
    connection: Connection,
    table: TableClause,
    rows: Sequence[Sequence[Any]],
    meanwhile: Callable[[], object] = lambda: None,
) -> None:
    """Each row has all of the table's columns in order, with JSON already as text.

    `meanwhile` runs while a server takes the rows in, and must not use the connection.
    """
    names = ", ".join(table.c.keys())
    if rows and is_postgres(connection):
        driver: Any = connection.connection.driver_connection
        with driver.cursor().copy(f"COPY {table.name} ({names}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
            meanwhile()
        return
    if rows:
        marks = ", ".join("?" * len(table.c))
        statement = f"INSERT INTO {table.name} ({names}) VALUES ({marks})"
        connection.exec_driver_sql(statement, list(map(tuple, rows)))
    meanwhile()


def add_to(
    connection: Connection, table: Table, columns: Sequence[str], rows: Sequence[Sequence[int]]
) -> None:
    """Each row has a number to add to each of `columns`, and last the id of the row to change."""
    if not rows:
        return
    if not is_postgres(connection):
        sums = ", ".join(f"{name} = {name} + ?" for name in columns)
        connection.exec_driver_sql(f"UPDATE {table.name} SET {sums} WHERE id = ?", list(rows))
        return
    sums = ", ".join(f"{name} = old.{name} + more.{name}" for name in columns)
    arrays = ", ".join(["%s::bigint[]"] * (len(columns) + 1))
    # As literals: psycopg takes far longer to adapt a list.
    values = ["{" + ",".join(map(str, column)) + "}" for column in zip(*rows, strict=True)]
    connection.exec_driver_sql(
        f"UPDATE {table.name} old SET {sums} FROM unnest({arrays}) more({', '.join(columns)}, id) "
        "WHERE old.id = more.id",
        tuple(values),
    )


def upsert(connection: Connection, table: Table, key: str, rows: Sequence[dict[str, Any]]) -> None:
    """Insert rows, or overwrite the given columns of those whose `key` is taken."""
    if rows:
        statement = import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert(table)
        changes = {name: statement.excluded[name] for name in rows[0] if name != key}
        overwriting = statement.on_conflict_do_update(index_elements=[key], set_=changes)
        connection.execute(overwriting, rows)
