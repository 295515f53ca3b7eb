"""Rows as an aligned table, JSON or CSV."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

TABLE_FORMATS = ("table", "json", "csv")
# One apostrophe more is written before these, and one less read, so that each reads back the same.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@－＝＋＠])")
_TIME = re.compile(r"\d{2,}:\d\d:\d\d")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(cell: Any) -> str:
    """On one line, and with nothing that a terminal would obey."""
    return "" if cell is None else _CONTROL.sub(" ", str(cell))


def is_time(label: str | None) -> bool:
    """A transcript's pages are its cues, each labelled with the time at which it begins."""
    return bool(label and _TIME.fullmatch(label))


def _aligned(cells: list[list[Any]]) -> str:
    columns = []
    for column in zip(*cells, strict=True):
        texts = list(map(printable, column))
        pad = str.rjust if any(isinstance(cell, int | float) for cell in column) else str.ljust
        width = max(map(len, texts))
        columns.append([pad(text, width) for text in texts])
    return "".join("  ".join(row).rstrip() + "\n" for row in zip(*columns, strict=True))


def never_a_formula(cell: Any) -> Any:
    """A leading apostrophe has a spreadsheet show the cell as text."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    """As it was before `never_a_formula`."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _csv_line(row: Sequence[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(never_a_formula, row))  # ending in CR LF, it quotes either
    return line.getvalue()[:-2] + "\n"


def format_rows(rows: Sequence[Mapping[str, Any]], columns: Sequence[str], form: str) -> str:
    if form == "json":
        return json.dumps(rows, ensure_ascii=False, indent=2) + "\n"
    cells = [list(columns), *([row[column] for column in columns] for row in rows)]
    return _aligned(cells) if form == "table" else "".join(map(_csv_line, cells))
