"""What the index remembers of each file, to tell next time whether it has changed."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, select

from libner.index.bulk import among, next_id, storable, upsert
from libner.index.tables.holdings import files

_ROWS_PER_FETCH = 5000
_SAMPLE = 100
_COMPARED = files.c[
    "path", "stamp", "state", "settings", "parts", "model", "reader_version", "digest", "size", "id"
]


def digest_of(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class FileRecord:
    """A row of `files`; with the defaults, of one that a run is in the middle of."""

    collection_id: int
    path: str
    state: str = "started"
    message: str | None = None
    needs_ocr: bool = False
    parts: list[str] | None = None
    stamp: str | None = None
    size: int = 0
    digest: str | None = None
    settings: str | None = None
    model: str | None = None
    reader_version: int | None = None


def known_files(connection: Connection, collection_id: int, prefix: str) -> Iterator[Row[Any]]:
    """Those whose path starts with `prefix`, and all that have parts, in order of path."""
    query = select(*_COMPARED).where(files.c.collection_id == collection_id)
    if prefix:
        inside = (files.c.path >= prefix) & (files.c.path < prefix + "\U0010ffff")
        query = query.where(inside | files.c.parts.is_not(None))
    query = query.order_by(files.c.path).execution_options(yield_per=_ROWS_PER_FETCH)
    with connection.execute(query) as rows:
        for some in rows.partitions():
            yield from some


def some_files(
    connection: Connection, collection_id: int, of_any_state: bool = False
) -> Sequence[Row[Any]]:
    """A sample of a collection's indexed files."""
    query = select(files).where(files.c.collection_id == collection_id).limit(_SAMPLE)
    if not of_any_state:
        query = query.where(files.c.state == "indexed").order_by(files.c.path_digest)
    return connection.execute(query).all()


def files_at(connection: Connection, places: Iterable[tuple[int, str]]) -> Sequence[Row[Any]]:
    """The rows, where there are any, for each (collection id, path)."""
    digests = among(connection, files.c.path_digest, (digest_of(*place) for place in places))
    return connection.execute(select(files).where(digests)).all()


def record_files(
    connection: Connection, records: dict[tuple[int, str], FileRecord], run_id: int
) -> dict[tuple[int, str], int]:
    """Write the record of each (collection id, path), and give their ids."""
    ids = {(row.collection_id, row.path): row.id for row in files_at(connection, records)}
    new = [place for place in records if place not in ids]
    ids.update((place, key) for key, place in enumerate(new, next_id(connection, files)))
    rows = [
        vars(record)
        | {"id": ids[place], "path_digest": digest_of(*place), "run_id": run_id}
        | {"message": record.message and storable(record.message)}
        for place, record in records.items()
    ]
    upsert(connection, files, "id", rows)
    return ids
