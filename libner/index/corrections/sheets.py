"""Corrections and lists of names as CSV files, and which of their rows match nothing yet."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeVar

from sqlalchemy import ColumnElement, Connection, func, select

from libner.errors import LibnerError
from libner.index.bulk import among
from libner.index.corrections.actions import listed_name, one_document, record_listed
from libner.index.corrections.addresses import addressed, held, refuse_if_ambiguous
from libner.index.corrections.correction import (
    COLUMNS,
    Correction,
    Listed,
    as_correction,
    checked,
    identity_in,
    whole_number,
)
from libner.index.corrections.history import (
    change,
    known_types,
    list_corrections,
    list_undone,
    unused_id,
)
from libner.index.corrections.rules import Key, fingerprint_of, placed
from libner.index.database import write_transaction
from libner.index.fulltext import text_of
from libner.index.tables import corrections, spellings
from libner.index.types import type_among, type_meant
from libner.printing import format_rows, unguarded
from libner.text_files import find_header, read_lines, read_rows

_SHEET_FIELDS = {column: column for column in COLUMNS}
_LIST_FIELDS = {
    **dict.fromkeys(["name", "names", "heading", "label", "term"], "name"),
    **dict.fromkeys(["authority", "authority_uri", "uri", "url"], "authority"),
    "type": "type",
}
_LINES_ABOVE_A_LIST = 100
_MOST_FAULTS = 20
_LONGEST_LINE = 9999  # characters; what is longer is refused as a name
# What parts cells and is in no name. A name's own commas have a space or a number after them.
_OF_A_TABLE = re.compile(r'[\t;|]|://|,(?![\s\d])|^".*",|,\s"[^"]*"$')
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_REMEDY = (
    "put quotes round the name, or add a header row that calls the columns `name`, `type` and "
    "`authority`."
)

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


def _with_moved_rejections(rows: _Rows, there: dict[int, Correction]) -> _Rows:
    """A rejection may have followed its file since the sheet was written, and stays there."""

    def marks(number: int | None, one: Correction) -> list[tuple[object, Correction]]:
        words = one.as_typed()._replace(document=None, fingerprint=None)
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


def _edited_and_new(
    rows: _Rows, left: dict[int, Correction]
) -> tuple[dict[int, Correction], _Rows]:
    """The edited rows by id, and the new ones. What `rows` have is taken out of `left`."""
    known, numbers, unknown = {one.as_typed() for one in left.values()}, defaultdict(list), []
    for own, one in reversed(left.items()):
        numbers[one.as_typed()].append(own)
    for number, one in rows:
        typed = one.as_typed()
        if numbers[typed]:
            del left[numbers[typed].pop()]
        elif number or typed not in known:
            unknown.append((number, one))
        known.add(typed)
    edited, new = {}, []
    for number, one in unknown:
        if number and number in left and _is_edit(left[number], one):
            del left[number]
            edited[number] = one
        else:
            new.append((number, one))
    return edited, new


def _numbered(connection: Connection, new: _Rows, highest: int) -> dict[int, Correction]:
    """In order, after the `highest` id in force. One that was undone here gets its own id back."""
    undone = list_undone(connection, [number for number, _ in new if number] or [0])
    own = {one["id"]: as_correction(one).as_typed() for one in undone}
    numbered, unused = {}, count(unused_id(connection))
    for number, one in new:
        is_back = number and number > highest and own.get(number) == one.as_typed()
        highest = number if number and is_back else next(unused)
        numbered[highest] = one
    return numbered


def _in_its_document(connection: Connection, one: Correction) -> Correction:
    """Someone who types a row gives a path, and no fingerprint."""
    if not one.document or one.fingerprint or one.action == "reject":
        return one
    try:
        key, public_id = one_document(connection, one.document)
    except LibnerError:
        return one  # it is reported among those that match nothing
    return one._replace(document=public_id, fingerprint=fingerprint_of(text_of(connection, key)))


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
        rows = [(number, _in_its_document(connection, one)) for number, one in rows]
        edited, new = _edited_and_new(_with_moved_rejections(rows, left), left)
        # A row with an id was made before its name had several bearers, and is bound as then.
        refuse_if_ambiguous(connection, [one for number, one in new if not number])
        undone = left if replace else {}
        added = edited | _numbered(connection, new, max(before, default=0))
        added = dict(zip(added, addressed(connection, list(added.values())), strict=True))
        made = change(connection, [*undone, *edited], added)
        return Imported(
            made[len(edited) :],
            [(before[one["id"]], one) for one in made[: len(edited)]],
            [before[number] for number in undone],
            len(rows) - len(made),
            _unmatched(connection, made),
            _new_targets(connection, made),
        )


def _cells(line: str, types: list[str]) -> dict[str, list[str]]:
    """By what each can be: a `type`, an `authority` or else a `name`."""
    unquoted = _QUOTED.sub("", line)
    delimiter = next((one for one in "\t;|" if one in unquoted), ",")
    found = defaultdict(list)
    for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)):
        cell = cell.strip()
        is_forename = cell in ("Per", "Loc") and not _OF_A_TABLE.search(line)
        if type_meant(cell, types) and not is_forename:
            found["type"].append(cell)
        elif cell:
            found["authority" if re.match(r"\w+://", cell) else "name"].append(cell)
    return found


def _headerless_row(
    line: str, types: list[str], kind: str | None, all_have_types: bool
) -> dict[str, str]:
    """`Mary Seacole,Person` is a name and its type, and `Seacole, Mary` is one name."""
    if quoted := _QUOTED.fullmatch(line):
        return {"name": quoted[1].replace('""', '"')}
    cells = _cells(line, types)
    stated = cells.get("type", [""])[-1]
    if not _OF_A_TABLE.search(line):
        is_type_last = bool(stated) and line.endswith(stated)
        if "," not in line or not (is_type_last or all_have_types):
            return {"name": line}
        if not all_have_types or (kind and not is_type_last):  # as in `Place, Francis`
            raise LibnerError(f"{stated!r} may be a type or part of the name: {_REMEDY}")
    row = {field: found[0] for field, found in cells.items()}
    name = row.get("name", "")
    if len(row) < sum(map(len, cells.values())) or "://" in name or name.lower() in _LIST_FIELDS:
        raise LibnerError(f"{line!r} is more than a name, a known type and a URI: {_REMEDY}")
    if all_have_types and kind and type_among(stated, types) != type_among(kind, types):
        raise LibnerError(
            f"The line says {stated!r} and --type says {kind!r}: leave out --type, or add a "
            "header row."
        )
    return row


def _read_list(path: Path, types: list[str], kind: str | None) -> list[Correction]:
    def read(cells: dict[str, str]) -> Correction:
        name = cells.get("name", "")
        return listed_name(types, name, cells.get("type", kind), cells.get("authority"))

    lines = read_lines(path)
    header = find_header(
        path,
        lines[:_LINES_ABOVE_A_LIST],
        _LIST_FIELDS,
        lambda found: "name" in found and len(found) > 1,
    )
    header = header or find_header(path, lines[:1], _LIST_FIELDS, lambda found: "name" in found)
    if header and len(header.fields) > 1:
        return _read_all(path, read_rows(path, lines, header), read)
    bare = enumerate((line.strip().strip(",;|\t ")[:_LONGEST_LINE] for line in lines), 1)
    filled = {n: line for n, line in bare if line not in ("", "sep=") and not (header and n == 1)}
    have_types = all("type" in _cells(line, types) for line in filled.values())
    return _read_all(
        path,
        ((number, {"line": line}) for number, line in filled.items()),
        lambda row: read(_headerless_row(row["line"], types, kind, have_types)),
    )


def add_name_list(connection: Connection, path: Path, kind: str | None = None) -> list[Listed]:
    """`kind` is the type of the names that have none."""
    names = _read_list(path, known_types(connection), kind)
    if not names:
        raise LibnerError(f"{path} holds no names: put one on each line.")
    with write_transaction(connection):
        return record_listed(connection, names)


def _lacking(
    connection: Connection, named: Sequence[tuple[Listed, Key]], making: ColumnElement[bool]
) -> list[Listed]:
    """Those whose name is in no document, nor made by one of the corrections `making`."""
    made = select(
        func.coalesce(corrections.c.new_type, corrections.c.type),
        func.coalesce(corrections.c.new_key, corrections.c.name_key),
    )
    found = set(map(tuple, connection.execute(made.where(making))))
    for column in spellings.c["name_key", "identity"]:
        spelt = column.is_not(None) & among(connection, column, {key for _, (_, key) in named})
        found.update(map(tuple, connection.execute(select(spellings.c.type, column).where(spelt))))
    return [one for one, key in named if key not in found]


def _unmatched(connection: Connection, made: Sequence[Listed]) -> list[Listed]:
    named = [
        (one, (one["type"], key))
        for one in made
        if (key := identity_in(one["entity"]) or as_correction(one).name_keys()[0])
    ]
    holding = placed(connection)
    lost = [one for one in made if one["action"] == "reject" and one["id"] not in holding]
    parts = {one["id"]: as_correction(one).part for one in made}
    apart = spellings.c.identity.is_not(None) & among(
        connection, spellings.c.identity, filter(None, parts.values())
    )
    filled = set(connection.scalars(select(spellings.c.identity).where(apart)))
    lost += [one for one in made if parts[one["id"]] and parts[one["id"]] not in filled]
    lacking = _lacking(connection, named, corrections.c.new_key.is_not(None))
    return list({one["id"]: one for one in lacking + lost}.values())


def _new_targets(connection: Connection, made: Sequence[Listed]) -> list[Listed]:
    """The merges that bring their target into being."""
    named = [
        (one, (one["new_type"], key))
        for one in made
        if one["action"] == "merge"
        and (key := identity_in(one["new_entity"]) or as_correction(one).name_keys()[1])
    ]
    return _lacking(connection, named, corrections.c.action.in_(["rename", "retype", "add"]))
