"""Corrections and lists of names as CSV files."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeVar

from sqlalchemy import Connection

from libner.csv_files import find_header, read_lines, read_rows
from libner.errors import LibnerError
from libner.exports.tables import format_rows, unguarded
from libner.index.bulk import next_id
from libner.index.curation.actions import listed_name, record_listed
from libner.index.curation.correction import (
    COLUMNS,
    Correction,
    checked,
    known_types,
    whole_number,
)
from libner.index.curation.history import Listed, change, held, list_corrections
from libner.index.curation.unmatched import new_targets, unmatched
from libner.index.database import write_transaction
from libner.index.tables.corrections import corrections

_SHEET_FIELDS = {column: column for column in COLUMNS}
_LIST_FIELDS = {
    **dict.fromkeys(["name", "names", "heading", "label", "term"], "name"),
    **dict.fromkeys(["authority", "authority_uri", "uri", "url"], "authority"),
    "type": "type",
}
_LINES_ABOVE_A_LIST = 100
_MOST_FAULTS = 20

_Rows = list[tuple[int | None, Correction]]  # each with its id, if it has one
_Read = TypeVar("_Read")


class Imported(NamedTuple):
    added: list[Listed]
    changed: list[tuple[Listed, Listed]]  # as it was, and as it is
    undone: list[Listed]
    unchanged: int
    unmatched: list[Listed]  # of the added and changed: about nothing that the index has
    new_targets: list[Listed]  # likewise: merges into a name that the index did not have


def export_csv(connection: Connection) -> str:
    return format_rows(list_corrections(connection), COLUMNS, "csv")


def _read_all(
    path: Path, rows: Iterable[tuple[int, dict[str, str]]], read: Callable[[dict[str, str]], _Read]
) -> list[_Read]:
    """Or else name all the bad rows, so that they can be mended in one go."""
    found, faults = [], []
    try:
        for line, cells in rows:
            try:
                found.append(read({field: unguarded(cell) for field, cell in cells.items()}))
            except LibnerError as error:
                faults.append(f"{path}, line {line}: {error}")
    except LibnerError as error:  # the file cannot be read beyond this
        faults.append(str(error))
    if faults:
        more = f"{len(faults) - _MOST_FAULTS:,} more rows are bad. " * (len(faults) > _MOST_FAULTS)
        raise LibnerError("\n".join([*faults[:_MOST_FAULTS], f"{more}Nothing was changed."]))
    return found


def _read_sheet(path: Path, types: list[str]) -> _Rows:
    """In order of id, however the sheet was sorted; then the rows without one."""
    lines = read_lines(path)
    header = find_header(path, lines, _SHEET_FIELDS, lambda found: {"action", "name"} <= found)
    if not header:
        raise LibnerError(
            f"{path} has no header row with `action`, `type` and `name`: start from "
            "`libner curate export`, or for a list of names use `libner curate add --file`."
        )

    def read(cells: dict[str, str]) -> tuple[int | None, Correction]:
        number = whole_number(cells.pop("id"), "id") if "id" in cells else None
        return number, checked(types, **cells)

    # A type and a name alone are a line of `libner entities` that was left as it is.
    filled = (row for row in read_rows(path, lines, header) if row[1].keys() - {"type", "name"})
    return sorted(_read_all(path, filled, read), key=lambda row: (row[0] is None, row[0]))


def _up_to_date(rows: _Rows, there: dict[int, Correction]) -> _Rows:
    """A rejection may have followed its file since the sheet was written, and stays there."""

    def marks(number: int | None, one: Correction) -> list[tuple[object, Correction]]:
        words = one._replace(document=None, fingerprint=None)
        own = (one.document, one.fingerprint, number) if one.document else ()
        return [(mark, words) for mark in own if mark]

    known = set(there.values())
    now = {mark: one for number, one in there.items() for mark in marks(number, one)}
    return [
        (n, one if one in known else next((now[m] for m in marks(n, one) if m in now), one))
        for n, one in rows
    ]


def _is_edit(old: Correction, new: Correction) -> bool:
    """A copied row or another index's sheet has the same ids, so the id alone does not tell."""
    keeps_a_name = old.name == new.name or old.new_name == new.new_name is not None
    return keeps_a_name and (old.action, old.document) == (new.action, new.document)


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
        if number and number in left and _is_edit(left[number], one):
            del left[number]
            edited[number] = one
        else:
            new.append(one)
    return edited, new


def import_csv(connection: Connection, path: Path, replace: bool = False) -> Imported:
    """Add the new rows and take over the edited ones; with `replace`, undo what it lacks."""
    rows = _read_sheet(path, known_types(connection))
    if replace and not rows:
        raise LibnerError(
            f"{path} has no corrections, so --replace would undo them all. If you mean that, "
            "use `libner curate undo FIRST-LAST`."
        )
    with write_transaction(connection):
        before, left = {one["id"]: one for one in list_corrections(connection)}, held(connection)
        edited, new = _sort_out(_up_to_date(rows, left), left)
        undone = left if replace else {}
        added = edited | dict(zip(count(next_id(connection, corrections)), new, strict=False))
        made = change(connection, [*undone, *edited], added)
        return Imported(
            made[len(edited) :],
            [(before[one["id"]], one) for one in made[: len(edited)]],
            [before[number] for number in undone],
            len(rows) - len(made),
            unmatched(connection, made),
            new_targets(connection, made),
        )


def _list_rows(path: Path, types: list[str]) -> Iterator[tuple[int, dict[str, str]]]:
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
    kind = "|".join(map(re.escape, types))
    several_cells = re.compile(rf"\t|://|[,;|] ?(?:{kind})\b|^(?:{kind})[,;|]")
    for line, text in enumerate(lines, 1):
        name = text.strip().rstrip(",;")
        if several_cells.search(name):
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
    types = known_types(connection)

    def read(cells: dict[str, str]) -> Correction:
        name = cells.get("name", "")
        return listed_name(types, name, cells.get("type", kind), cells.get("authority"))

    names = _read_all(path, _list_rows(path, types), read)
    if not names:
        raise LibnerError(f"{path} holds no names: put one on each line.")
    with write_transaction(connection):
        return record_listed(connection, names)
