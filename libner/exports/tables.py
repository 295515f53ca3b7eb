"""Rows as an aligned table, JSON or CSV."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from typing import Any

TABLE_FORMATS = ("table", "json", "csv")
_FORMULA_OPENERS = ("=", "+", "-", "@", "\t", "\r")


def _aligned(cells: list[list[Any]]) -> str:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*cells, strict=True)]
    sides = ["<" if isinstance(cell, str) else ">" for cell in cells[-1]]
    return "".join(
        "  ".join(f"{c!s:{s}{w}}" for c, s, w in zip(row, sides, widths, strict=True)).rstrip()
        + "\n"
        for row in cells
    )


def _never_a_formula(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_OPENERS) else cell


def format_rows(rows: Sequence[Mapping[str, Any]], columns: Sequence[str], form: str) -> str:
    if form == "json":
        return json.dumps(rows, ensure_ascii=False, indent=2) + "\n"
    cells = [list(columns), *([row[column] for column in columns] for row in rows)]
    if form == "table":
        return _aligned(cells)
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(map(_never_a_formula, row) for row in cells)
    return output.getvalue()
