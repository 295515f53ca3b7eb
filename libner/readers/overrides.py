"""The CSV of `--metadata`, as Excel and people save it."""

import csv
import io
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from libner.documents import METADATA_FIELDS
from libner.errors import LibnerError
from libner.readers.cleaning import clean_line
from libner.readers.dates import parse_dates
from libner.readers.languages import normalise_languages
from libner.readers.metadata import is_url
from libner.text_files import decode

_DELIMITERS = ",;\t|"
_SYNONYMS = {"file": "path", "filename": "path", "file_name": "path", "author": "creator"}
_NO_DATE = re.compile(r"\[?(n\. ?d\.?|s\. ?d\.?|undated|unknown|no date|n/a|-)\]?", re.IGNORECASE)
_NO_LANGUAGE = ("und", "zxx", "unknown", "n/a", "-")

_Values = dict[str, str | None]


def read_overrides(csv_path: Path) -> dict[str, _Values]:
    """Metadata values by path, relative to the collection's root. Blank cells are left out."""
    overrides: dict[str, _Values] = {}
    for line, cells in _rows(csv_path):
        where = f"{csv_path}, line {line}"
        written = cells.pop("path", "")
        if not written:
            raise LibnerError(f"{where}: the path is blank; fill it in or remove the row")
        if not cells:
            continue
        path = posixpath.normpath(written.replace("\\", "/"))
        if re.match(r"/|[A-Za-z]:/|\.\./", path):
            raise LibnerError(f"{where}: make the path {written!r} relative to the collection")
        values, known = _values(cells, where), overrides.setdefault(path, {})
        if any(known.get(name, value) != value for name, value in values.items()):
            raise LibnerError(
                f"{where}: {path!r} has other values on an earlier line; keep one row"
            )
        known.update(values)
    return overrides


def _rows(csv_path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number and the filled cells of each row below the header."""
    lines = _lines(csv_path)
    above, delimiter, columns = _header(csv_path, lines)
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            line = above + reader.line_num
            if any(cell.strip() for cell in row[len(columns) :]):
                raise LibnerError(
                    f"{csv_path}, line {line}: there are more cells than columns; "
                    f"put quotes around values that hold {delimiter!r}"
                )
            cells = {c: cell.strip() for c, cell in zip(columns, row, strict=False) if c}
            if any(cells.values()) and list(map(_column, row)) != columns:
                yield line, {column: cell for column, cell in cells.items() if cell}
    except csv.Error as error:
        where = f"{csv_path}, line {above + reader.line_num}"
        raise LibnerError(f"{where}: {error}; check the quotes in that row") from error


def _lines(csv_path: Path) -> list[str]:
    try:
        data = csv_path.read_bytes()
    except OSError as error:
        raise LibnerError(
            f"{csv_path} cannot be read ({error.strerror}); check the path"
        ) from error
    text = decode(data)
    if text is None or "\0" in text:
        raise LibnerError(f'{csv_path} is not a CSV file; in Excel, save it as "CSV UTF-8"')
    return list(io.StringIO(unicodedata.normalize("NFC", text).rstrip("\x1a"), newline=None))


def _header(csv_path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """How many lines come before the rows, the delimiter, and each column's field or ""."""
    for number, line in enumerate(lines, 1):
        for delimiter in _DELIMITERS:
            columns = [
                _column(name) for name in next(csv.reader([line[:9999]], delimiter=delimiter))
            ]
            known = [column for column in columns if column]
            if "path" in known and len(known) > 1:
                if len(set(known)) < len(known):
                    raise LibnerError(
                        f"{csv_path}, line {number}: a column is named twice; keep one"
                    )
                return number, delimiter, columns
    raise LibnerError(
        f"{csv_path} has no header row; add one with `path` and any of {', '.join(METADATA_FIELDS)}"
    )


def _column(name: str) -> str:
    key = "_".join(re.findall(r"[a-z\d]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    key = _SYNONYMS.get(key, key)
    return key if key == "path" or key in METADATA_FIELDS else ""


def _values(cells: dict[str, str], where: str) -> _Values:
    values: _Values = {name: clean_line(cell) for name, cell in cells.items()}
    if written := values.get("language"):
        values["language"] = normalise_languages([written])
        if not values["language"] and written.lower() not in _NO_LANGUAGE:
            raise LibnerError(f"{where}: {written!r} is no known language; write a code such as en")
    if (url := values.get("url")) and not is_url(url):
        raise LibnerError(f"{where}: the url {url!r} must begin with http:// or https://")
    if written := values.get("date_end"):
        first, last = _dates(written, where)
        values["date_end"] = last or first
    if written := values.get("date"):
        values["date"], last = _dates(written, where)
        values["date_end"] = values.get("date_end") or last
        values.setdefault("date_text", written)
    start, end = values.get("date"), values.get("date_end")
    if start and end and end < start[: len(end)]:
        raise LibnerError(f"{where}: date_end {end!r} is before date {start!r}; swap them")
    return values


def _dates(written: str, where: str) -> tuple[str | None, str | None]:
    dates = parse_dates(written)
    if dates.doubt or not (dates.first or _NO_DATE.fullmatch(written)):
        raise LibnerError(
            f"{where}: the date {written!r} is ambiguous, since "
            f"{dates.doubt or 'no year can be found in it'}; write it as YYYY-MM-DD or YYYY"
        )
    return dates.first, dates.last
