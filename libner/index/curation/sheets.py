"""Corrections and lists of names as CSV files."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from sqlalchemy import Connection, func, select

from libner.csv_files import find_header, read_lines, read_rows
from libner.errors import LibnerError
from libner.index.bulk import among, next_id
from libner.index.curation.actions import listed_name, record_listed
from libner.index.curation.correction import (
    COLUMNS,
    Correction,
    checked,
    known_types,
    whole_number,
)
from libner.index.curation.history import Listed, change, held
from libner.index.database import write_transaction
from libner.index.tables.corrections import corrections
from libner.index.tables.holdings import documents
from libner.index.tables.names import spellings

# One apostrophe more is written before these, and one less read, so that each reads back the same.
_FORMULA = re.compile(r"'*\s*[-=+@＝＋－＠]")
_SHEET_FIELDS = {column: column for column in COLUMNS}
_LIST_FIELDS = {
    **dict.fromkeys(["name", "names", "heading", "label", "term"], "name"),
    **dict.fromkeys(["authority", "authority_uri", "uri", "url"], "authority"),
    "type": "type",
}
_LINES_ABOVE_A_LIST = 100
_SEVERAL_CELLS = re.compile(r"\t|://|[,;|] ?(?:PER|LOC|ORG|MISC)\b|^(?:PER|LOC|ORG|MISC)[,;|]")

_Rows = list[tuple[int | None, Correction]]  # each with its id, if it has one


def export_csv(connection: Connection) -> str:
    """With the mark by which Excel knows UTF-8."""
    output = io.StringIO()
    rows = [(number, *one) for number, one in held(connection).items()]
    csv.writer(output, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in [COLUMNS, *rows]
    )
    return f"\ufeff{output.getvalue()}"


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


@contextmanager
def _naming(path: Path, line: int) -> Iterator[None]:
    try:
        yield
    except LibnerError as error:
        raise LibnerError(f"{path}, line {line}: {error} Nothing was changed.") from None


def _read_sheet(path: Path, types: list[str]) -> _Rows:
    """In order of id, however the sheet was sorted; then the rows without one."""
    lines, rows = read_lines(path), []
    header = find_header(path, lines, _SHEET_FIELDS, lambda found: {"action", "name"} <= found)
    if not header:
        raise LibnerError(
            f"{path} has no header row with `action`, `type` and `name`: start from "
            "`libner curate export`, or for a list of names use `libner curate add --file`."
        )
    for line, cells in read_rows(path, lines, header):
        with _naming(path, line):
            if cells.keys() <= {"type", "name"}:
                continue  # a line of `libner entities` that was left as it is
            number = whole_number(cells.pop("id"), "id") if "id" in cells else None
            values = {field: _unguarded(cell) for field, cell in cells.items()}
            rows.append((number, checked(types, **values)))
    return sorted(rows, key=lambda row: (row[0] is None, row[0]))


def _sort_out(
    rows: _Rows, left: dict[int, Correction]
) -> tuple[dict[int, Correction], list[Correction]]:
    """The edited rows by id, and the new ones. What `rows` have is taken out of `left`."""
    known, numbers, unknown = set(left.values()), defaultdict(list), []
    for own, one in reversed(left.items()):
        numbers[one].append(own)
    for number, one in rows:
        if numbers[one]:
            del left[numbers[one].pop()]
        elif number or one not in known:
            unknown.append((number, one))
        known.add(one)
    edited, new = {}, []
    for number, one in unknown:
        # Another index's sheet has the same numbers, so an edit must also keep one of its names.
        old = left.get(number or 0)
        if number and old and (old.name == one.name or old.new_name == one.new_name is not None):
            del left[number]
            edited[number] = one
        else:
            new.append(one)
    return edited, new


def _unmatched(connection: Connection, made: list[Correction]) -> int:
    """How many are about a name or document that the index does not have."""
    named = [(one.type, one.name_keys()[0]) for one in made if one.action != "reject"]
    keys, found = {key for _, key in named}, set[tuple[str, ...]]()
    made_anew = func.coalesce(corrections.c.new_type, corrections.c.type), corrections.c.new_key
    for kind, key in ((spellings.c.type, spellings.c.name_key), made_anew):
        query = select(kind, key).where(among(connection, key, keys))
        found.update(map(tuple, connection.execute(query)))
    cited = [one.document for one in made if one.action == "reject"]
    query = select(documents.c.public_id).where(among(connection, documents.c.public_id, cited))
    there = set(connection.scalars(query))
    return sum(name not in found for name in named) + sum(name not in there for name in cited)


def import_csv(connection: Connection, path: Path, replace: bool = False) -> dict[str, int]:
    """Add the new rows and take over the edited ones; with `replace`, undo what it lacks."""
    rows = _read_sheet(path, known_types(connection))
    with write_transaction(connection):
        before = held(connection)
        left = dict(before)
        edited, new = _sort_out(rows, left)
        undone = left if replace else {}
        added = edited | dict(zip(count(next_id(connection, corrections)), new, strict=False))
        change(connection, undone | {number: before[number] for number in edited}, added)
        unmatched = _unmatched(connection, list(added.values()))
    counts = {"added": len(new), "changed": len(edited), "undone": len(undone)}
    return counts | {"unchanged": len(rows) - len(added), "unmatched": unmatched}


def _list_rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Of a CSV file with a header, or of a plain list, where a comma is part of the name."""
    lines = read_lines(path)
    header = find_header(
        path,
        lines[:_LINES_ABOVE_A_LIST],
        _LIST_FIELDS,
        lambda found: "name" in found and len(found) > 1,
    )
    header = header or find_header(path, lines[:1], _LIST_FIELDS, lambda found: "name" in found)
    if header and len(header.fields) > 1:
        yield from read_rows(path, lines, header)
        return
    for line, text in enumerate(lines, 1):
        name = text.strip().rstrip(",;")
        if _SEVERAL_CELLS.search(name):
            raise LibnerError(
                f"{path}, line {line}: there is more than a name; add a header row that calls "
                "the columns `name`, `type` and `authority`"
            )
        if quoted := re.fullmatch(r'"((?:[^"]|"")*)"', name):
            name = quoted[1].replace('""', '"')
        if name and not (header and line == header.line):
            yield line, {"name": name}


def add_name_list(connection: Connection, path: Path, kind: str | None = None) -> list[Listed]:
    """`kind` is the type of the names that have none."""
    types, names = known_types(connection), []
    for line, cells in _list_rows(path):
        with _naming(path, line):
            name = _unguarded(cells.get("name", ""))
            names.append(listed_name(types, name, cells.get("type", kind), cells.get("authority")))
    if not names:
        raise LibnerError(f"{path} holds no names: put one on each line.")
    with write_transaction(connection):
        return record_listed(connection, names)
