"""The CSV of `--metadata`, as Excel and people save it."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from libner.dates import parse_dates
from libner.documents import METADATA_FIELDS
from libner.errors import LibnerError
from libner.languages import normalise_languages
from libner.readers.cleaning import clean_line
from libner.readers.ocr.languages import script_in
from libner.readers.spans import is_url
from libner.text_files import decode, find_header, read_lines, read_rows

_SYNONYMS = {"file": "path", "filename": "path", "file_name": "path", "author": "creator"}
_FIELDS = {name: name for name in ("path", *METADATA_FIELDS)} | _SYNONYMS
_NO_DATE = re.compile(r"\[?(n\. ?d\.?|s\. ?d\.?|undated|unknown|no date|n/a|-)\]?", re.IGNORECASE)
_NO_LANGUAGE = ("und", "zxx", "unknown", "n/a", "-")
_BYTES_SAMPLED, _LINES_SAMPLED = 16_000, 20

_Values = dict[str, str | None]


def read_overrides(csv_path: Path, encoding: str | None = None) -> dict[str, _Values]:
    """Metadata values by path, relative to the collection's root. Blank cells are left out."""
    overrides: dict[str, _Values] = {}
    for line, cells in _rows(csv_path, encoding):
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


def is_metadata_sheet(path: Path, root: Path) -> bool:
    """Whether it has a column `path` that names the files of the collection at `root`."""
    if not path.name.lower().endswith((".csv", ".tsv")):
        return False
    with suppress(OSError, ValueError, LibnerError), path.open("rb") as file:
        lines = (decode(file.read(_BYTES_SAMPLED), path, None) or "").splitlines()[:_LINES_SAMPLED]
        header = find_header(path, lines, _FIELDS, lambda known: known > {"path"})
        if header and "path" in header.headings:
            named = (cells.get("path", "") for _, cells in read_rows(path, lines, header))
            return any((root / name.replace("\\", "/")).is_file() for name in named)
    return False


def _rows(csv_path: Path, encoding: str | None) -> Iterator[tuple[int, dict[str, str]]]:
    lines = read_lines(csv_path, encoding)
    header = find_header(csv_path, lines, _FIELDS, lambda known: known > {"path"})
    if not header:
        wanted = f"`path` and any of {', '.join(METADATA_FIELDS)}"
        raise LibnerError(f"{csv_path} has no header row; add one with {wanted}")
    return read_rows(csv_path, lines, header)


def _values(cells: dict[str, str], where: str) -> _Values:
    values: _Values = {name: clean_line(cell) for name, cell in cells.items()}
    if written := values.get("language"):
        values["language"] = normalise_languages([written])
        if not values["language"] and written.lower() not in _NO_LANGUAGE:
            raise LibnerError(f"{where}: {written!r} is no known language; write a code such as en")
        if script := script_in([written]):
            values["script"] = script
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
