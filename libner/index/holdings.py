"""What the index remembers of its collections, their files and its runs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Table,
    case,
    delete,
    exists,
    insert,
    null,
    select,
    union_all,
    update,
)

from libner.errors import LibnerError
from libner.index.bulk import among, insert_rows, next_id, storable, upsert
from libner.index.database import write_transaction
from libner.index.held import stop_holding
from libner.index.recognised import forget_collection
from libner.index.routes import keep_places
from libner.index.tables import collections, departed_files, documents, files, metadata_sheets, runs
from libner.stamps import digest_of

_ROWS_PER_FETCH = 5000
_SAMPLE = 100

SET_ASIDE = ("copy", "sidecar", "packaging")  # the states of an item's files without documents


@dataclass(frozen=True)
class Collection:
    id: int
    name: str
    root: str
    restricted: bool = False

    @property
    def folder(self) -> str:
        return self.root.rstrip("/") + "/"


def folders_of(path: str) -> Iterator[str]:
    return (path[: at + 1] for at, sign in enumerate(path) if sign == "/")


def all_collections(connection: Connection) -> list[Collection]:
    rows = connection.execute(select(collections).order_by(collections.c.name))
    return [Collection(*row) for row in rows]


def collection_named(connection: Connection, name: str) -> Collection:
    by_name = {collection.name: collection for collection in all_collections(connection)}
    if name not in by_name:
        names = ", ".join(by_name) or "none yet"
        raise LibnerError(f"The index has no collection '{name}': it has {names}.")
    return by_name[name]


def add_collections(connection: Connection, new: Sequence[Collection]) -> None:
    with write_transaction(connection):
        insert_rows(connection, collections, [astuple(collection) for collection in new])


def remove_collection(connection: Connection, collection: Collection) -> None:
    """One that has no files left."""
    with write_transaction(connection):
        connection.execute(delete(collections).where(collections.c.id == collection.id))
        stop_holding(connection, collection.id)
        forget_collection(connection, collection.id)
        keep_places(connection, collection.id, [])
        theirs = departed_files.c.collection_id == collection.id
        connection.execute(delete(departed_files).where(theirs))


def change_collection(connection: Connection, collection: Collection, **columns: Any) -> None:
    with write_transaction(connection):
        connection.execute(update(collections).where(collections.c.id == collection.id), columns)


class KnownFile(NamedTuple):
    """What a run compares a file with."""

    path: str
    stamp: str | None
    state: str
    settings: str | None
    parts: list[str] | None
    model: str | None
    reader_version: int | None
    formats: str | None
    digest: str | None
    size: int
    id: int
    item: str | None
    stands_in: str | None
    message: str | None = None
    routes: str | None = None

    @property
    def format_names(self) -> list[str]:
        return self.formats.split(",") if self.formats else []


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
    formats: str | None = None
    link_target: str | None = None
    part_digests: list[str] | None = None
    item: str = ""
    stands_in: str | None = None
    text_digest: str | None = None
    closed: bool | None = None
    routes: str | None = None
    unread_members: Sequence[tuple[str, int, str]] | None = None


def _under(prefix: str, table: Table = files) -> ColumnElement[bool]:
    return (table.c.path >= prefix) & (table.c.path < prefix + "\U0010ffff")


def known_files(connection: Connection, collection_id: int, prefix: str) -> Iterator[KnownFile]:
    """Those whose path starts with `prefix`, and all that have parts, in order of path."""
    query = select(*files.c[KnownFile._fields]).where(files.c.collection_id == collection_id)
    if prefix:
        query = query.where(_under(prefix) | files.c.parts.is_not(None))
    query = query.order_by(files.c.path).execution_options(yield_per=_ROWS_PER_FETCH)
    with connection.execute(query) as rows:
        for some in rows.partitions():
            yield from map(KnownFile._make, some)


def some_files(
    connection: Connection, collection_id: int, prefix: str = "", of_any_state: bool = False
) -> Sequence[Row[Any]]:
    """A sample of a collection's indexed files."""
    own = files.c.collection_id == collection_id
    query = select(files).where(own, _under(prefix)).limit(_SAMPLE)
    if not of_any_state:
        query = query.where(files.c.state == "indexed").order_by(files.c.path_digest)
    return connection.execute(query).all()


def read_before(versions: dict[str, int]) -> ColumnElement[bool]:
    """A condition on documents; `versions` are by format."""
    return documents.c.reader_version < case(versions, value=documents.c.format, else_=0)


def files_at(connection: Connection, places: Iterable[tuple[int, str]]) -> Sequence[Row[Any]]:
    """The rows, where there are any, for each (collection id, path)."""
    digests = among(connection, files.c.path_digest, (digest_of(*place) for place in places))
    return connection.execute(select(files).where(digests)).all()


def known_files_at(
    connection: Connection, collection_id: int, paths: Iterable[str]
) -> dict[str, KnownFile]:
    rows = files_at(connection, ((collection_id, path) for path in paths))
    return {row.path: KnownFile._make(map(row._mapping.get, KnownFile._fields)) for row in rows}


def change_files(connection: Connection, ids: Iterable[int], **columns: Any) -> None:
    connection.execute(update(files).where(among(connection, files.c.id, ids)), columns)


def sheet_paths(connection: Connection) -> set[str]:
    return set(connection.scalars(select(metadata_sheets.c.path)))


def note_sheets(connection: Connection, paths: Iterable[str]) -> None:
    new = set(paths) - sheet_paths(connection)
    insert_rows(connection, metadata_sheets, [(path,) for path in new])


def _storable_texts(record: FileRecord) -> dict[str, Any]:
    """The columns that may quote the file."""
    unread = record.unread_members and [
        (storable(path), size, storable(cause)) for path, size, cause in record.unread_members
    ]
    return {"message": record.message and storable(record.message), "unread_members": unread}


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
        | _storable_texts(record)
        for place, record in records.items()
    ]
    upsert(connection, files, "id", rows)
    return ids


def keep_departing(connection: Connection, ids: Sequence[int]) -> None:
    """Call it before files and their documents are removed."""
    is_restricted = exists().where(documents.c.file_id == files.c.id, documents.c.restricted)
    which = among(connection, files.c.id, ids) & (files.c.settings.is_not(None) | is_restricted)
    forget_departed(connection, connection.scalars(select(files.c.path_digest).where(which)).all())
    names = departed_files.c.keys()
    kept = select(*files.c[tuple(names)]).where(which)
    connection.execute(insert(departed_files).from_select(names, kept))


def some_departed(connection: Connection, collection_id: int, prefix: str) -> Sequence[Row[Any]]:
    own = (departed_files.c.collection_id == collection_id) & _under(prefix, departed_files)
    return connection.execute(select(departed_files).where(own).limit(_SAMPLE)).all()


_WITH_SETTINGS = union_all(
    select(*files.c[(*departed_files.c.keys(), "parts", "id")]),
    select(departed_files, null(), null()),
).subquery()


def sizes_with_settings(connection: Connection) -> set[int]:
    every = _WITH_SETTINGS.c
    return set(connection.scalars(select(every.size).where(every.settings.is_not(None)).distinct()))


def settings_like(
    connection: Connection, collection_id: int, path: str, digest: str | None
) -> Sequence[Row[Any]]:
    """Files with settings that have or had this content or place, the likeliest first.

    Those that have departed have no `id`.
    """
    every, place = _WITH_SETTINGS.c, digest_of(collection_id, path)
    alike = (every.path_digest == place) | (every.digest == (digest or ""))
    query = select(_WITH_SETTINGS).where(alike, every.settings.is_not(None)).order_by(every.path)

    def likeness(row: Row[Any]) -> tuple[bool, bool, bool]:
        has_its_name = row.path.rpartition("/")[2] == path.rpartition("/")[2]
        return row.digest == digest, row.path_digest == place, has_its_name

    return sorted(connection.execute(query), key=likeness, reverse=True)


def forget_departed(connection: Connection, path_digests: Iterable[str]) -> None:
    these = among(connection, departed_files.c.path_digest, path_digests)
    connection.execute(delete(departed_files).where(these))


def start_run(connection: Connection, paths: list[str], model: str) -> int:
    """The caller holds the run lock, so any other run that seems to be going has died."""
    started = datetime.now(UTC).isoformat(timespec="seconds")
    with write_transaction(connection):
        connection.execute(update(runs).where(runs.c.state == "running").values(state="died"))
        key = next_id(connection, runs)
        row = {"id": key, "started": started, "state": "running", "paths": paths, "model": model}
        connection.execute(insert(runs), row)
    return key


def end_run(
    connection: Connection, key: int, state: str, report: dict[str, Any], message: str | None
) -> None:
    ending = {"state": state, "report": report, "message": message and storable(message)}
    with write_transaction(connection):
        connection.execute(update(runs).where(runs.c.id == key), ending)


def note_progress(connection: Connection, key: int, report: dict[str, Any]) -> None:
    """In the transaction that writes the work, so that a killed run's counts are true too."""
    connection.execute(update(runs).where(runs.c.id == key), {"report": report})
