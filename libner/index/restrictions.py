"""Which documents are restricted. A restriction begins at a place, and then follows the content.

A file in a restricted collection or folder, or linked to one, leaves marks: digests of its bytes
and of its documents' text. Any document with such a mark is restricted too. Marks and places
outlive their files and name the collection that they began in, so only a librarian lifts them.
A document that stands for other files of its item shares their restrictions, and they share its.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, product
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Join,
    Row,
    delete,
    exists,
    func,
    or_,
    select,
    update,
)

from libner.index.bulk import among, insert_rows
from libner.index.database import write_transaction
from libner.index.fulltext import text_of
from libner.index.held import IS_HELD
from libner.index.holdings import Collection, all_collections, change_collection, folders_of
from libner.index.tables import collections, documents, files, restricted_marks, restricted_places
from libner.stamps import digest_of

IS_RESTRICTED = documents.c.restricted | documents.c.collection_id.in_(
    select(collections.c.id).where(collections.c.restricted).correlate(None)
)

_ROWS_AT_A_TIME = 5000
_CHARACTERS_COMPARED = 1_000_000
_SHARED_BY_EDITIONS = 1 / 3  # of the shorter one's pairs of words
_FILED = documents.join(files, files.c.id == documents.c.file_id)
_STOOD_IN_FOR = documents.join(files, files.c.stands_in == documents.c.public_id)

_Marks = set[tuple[str, str]]  # each with its origin


def text_digest(text: str) -> str:
    """The same in any format, case or wrapping. A change needs a migration."""
    return hashlib.sha256(re.sub(r"\W+", "", text.casefold()).encode()).hexdigest()[:24]


def has_restrictions(connection: Connection) -> bool:
    others = (select(table).exists() for table in (restricted_places, restricted_marks))
    flagged = (exists().where(it) for it in (collections.c.restricted, files.c.closed.is_not(None)))
    return bool(connection.scalar(select(or_(*flagged, *others))))


class Places:
    """The restricted collections, folders and files, by absolute path; a folder's ends in /."""

    def __init__(self, connection: Connection) -> None:
        self.collections = {held.id: held for held in all_collections(connection)}
        self._by_folder = {held.folder: held for held in self.collections.values()}
        listed = connection.execute(select(restricted_places.c.path, restricted_places.c.origin))
        self.origin_by_path: dict[str, str] = dict(listed.all())

    def collection_at(self, path: str) -> Collection | None:
        holders = [self._by_folder[up] for up in folders_of(path) if up in self._by_folder]
        return holders[-1] if holders else None

    def origins(self, path: str) -> set[str]:
        listed, home = self.origin_by_path, self.collection_at(path)
        found = {listed[place] for place in (*folders_of(path), path) if place in listed}
        return found | {home.name} if home and home.restricted else found

    def origins_of_file(self, file: Row[Any]) -> set[str]:
        home = self.collections[file.collection_id]
        paths = [home.folder + name for name in (file.path, *(file.parts or ()))]
        own = {home.name} if file.closed else set()
        return own.union(*map(self.origins, filter(None, [*paths, file.link_target])))


def apply_restrictions(
    connection: Connection, file_ids: Sequence[int], document_ids: Iterable[int]
) -> None:
    """To these, and through them to their copies. Call it as they are written."""
    if not has_restrictions(connection):
        return
    places, waiting = Places(connection), set(document_ids)
    for at in range(0, len(file_ids), _ROWS_AT_A_TIME):
        waiting |= _mark_files(connection, places, file_ids[at : at + _ROWS_AT_A_TIME])
    while some := [waiting.pop() for _ in range(min(len(waiting), _ROWS_AT_A_TIME))]:
        waiting |= _restrict_matching(connection, places, some)


def _origins_by_mark(connection: Connection, marks: Iterable[str]) -> dict[str, set[str]]:
    known = defaultdict[str, set[str]](set)
    query = select(restricted_marks).where(among(connection, restricted_marks.c.mark, set(marks)))
    for mark, origin in connection.execute(query):
        known[mark].add(origin)
    return known


def _document_ids(
    connection: Connection, which: ColumnElement[bool], joined: Join = _FILED
) -> list[int]:
    return list(connection.scalars(select(documents.c.id).select_from(joined).where(which)))


def _add_marks(connection: Connection, marks: _Marks) -> set[int]:
    """Give the documents that the new ones among `marks` may close."""
    known = _origins_by_mark(connection, (mark for mark, _ in marks))
    new = sorted((mark, origin) for mark, origin in marks if origin not in known[mark])
    insert_rows(connection, restricted_marks, new)
    sought = {mark for mark, _ in new}
    holders = [(column, _FILED) for column in (documents.c.text_digest, files.c.digest)]
    holders += [(column, _STOOD_IN_FOR) for column in files.c["text_digest", "digest"]]
    return {
        key
        for column, joined in (holders if new else ())
        for key in _document_ids(connection, among(connection, column, sought), joined)
    }


def _digests(file: Row[*tuple[Any, ...]]) -> list[str]:
    return list(filter(None, [file.digest, file.text_digest, *(file.part_digests or ())]))


def _mark_files(connection: Connection, places: Places, ids: Sequence[int]) -> set[int]:
    """Those that failed too, since a copy may be read where the original could not."""
    found = connection.execute(select(files).where(among(connection, files.c.id, ids)))
    marks = {pair for f in found for pair in product(_digests(f), places.origins_of_file(f))}
    return _add_marks(connection, marks)


def _restrict_matching(connection: Connection, places: Places, ids: Sequence[int]) -> set[int]:
    """Restrict those of the documents that should be, and give their copies."""
    query = select(*documents.c["id", "public_id", "file_id", "text_digest"])
    rows = connection.execute(query.where(among(connection, documents.c.id, ids))).all()
    theirs = among(connection, files.c.id, {row.file_id for row in rows})
    theirs |= among(connection, files.c.stands_in, (row.public_id for row in rows))
    sources = connection.execute(select(files).where(theirs)).all()
    marks = [*(row.text_digest for row in rows), *(m for f in sources for m in _digests(f))]
    known, by_file = _origins_by_mark(connection, marks), {}
    for file in sources:
        parts = set(file.part_digests or ())
        copied = Counter(origin for part in parts for origin in known[part])
        mostly = {origin for origin, n in copied.items() if 2 * n > len(parts)}  # not a blank page
        by_file[file.id] = places.origins_of_file(file) | known[file.digest] | mostly
    absorbed = defaultdict[str, list[Row[Any]]](list)
    for file in sources:
        absorbed[file.stands_in].append(file)
    closed, left = [], set()
    for row in rows:
        others = absorbed[row.public_id]
        origins = by_file[row.file_id].union(
            *(by_file[f.id] | known[f.text_digest] for f in others)
        )
        left |= {(row.text_digest, origin) for origin in origins}
        if origins := origins | known[row.text_digest]:
            closed.append(row.id)
            left.update(product((f.text_digest for f in others if f.text_digest), origins))
    these = among(connection, documents.c.id, closed) & ~documents.c.restricted
    connection.execute(update(documents).where(these).values(restricted=True))
    return _add_marks(connection, left).difference(closed)


def _is_edition(one: str, other: str) -> bool:
    pairs = [set(pairwise(text[:_CHARACTERS_COMPARED].lower().split())) for text in (one, other)]
    return len(pairs[0] & pairs[1]) >= _SHARED_BY_EDITIONS * min(map(len, pairs))


def follow_edits(connection: Connection, texts: Mapping[str, str]) -> None:
    """Call it before documents are replaced by these, which are by public id."""
    replaced = among(connection, documents.c.public_id, texts) & documents.c.restricted
    query = select(*documents.c["id", "public_id", "text_digest"]).where(replaced)
    edits = [
        (old, new)
        for key, public_id, old in connection.execute(query).all()
        if (new := text_digest(texts[public_id])) != old
        and _is_edition(text_of(connection, key), texts[public_id])
    ]
    if edits:
        known = _origins_by_mark(connection, (old for old, _ in edits))
        marks = {(new, origin) for old, new in edits for origin in known[old]}
        apply_restrictions(connection, [], _add_marks(connection, marks))


def _apply_to(connection: Connection, which_files: ColumnElement[bool]) -> None:
    file_ids = connection.scalars(select(files.c.id).where(which_files)).all()
    apply_restrictions(connection, file_ids, _document_ids(connection, which_files))


def set_places(connection: Connection, origin_by_path: Mapping[str, str | None]) -> None:
    """A path without an origin is no longer restricted. Documents stay as they are."""
    with write_transaction(connection):
        these = among(connection, restricted_places.c.path_digest, map(digest_of, origin_by_path))
        connection.execute(delete(restricted_places).where(these))
        rows = [(digest_of(place[0]), *place) for place in origin_by_path.items() if place[1]]
        insert_rows(connection, restricted_places, rows)


def restrict(
    connection: Connection, collection: Collection, names: Iterable[str], origin: str | None = None
) -> None:
    """`names` are of files and folders in the collection; the empty one is the whole."""
    with write_transaction(connection):
        places = Places(connection)
        paths = {collection.folder + name for name in names}
        if collection.folder in paths and not origin:
            if places.collections[collection.id].restricted:
                return
            change_collection(connection, collection, restricted=True)
        else:
            wanted = dict.fromkeys(paths, origin or collection.name)
            if wanted.items() <= places.origin_by_path.items():
                return
            set_places(connection, wanted)
        own = files.c.collection_id == collection.id
        _apply_to(connection, own | files.c.link_target.is_not(None) | files.c.parts.is_not(None))


def lift(connection: Connection, collection: Collection) -> None:
    """Open its documents and their copies, but for text that lies in another's restricted place."""
    with write_transaction(connection):
        change_collection(connection, collection, restricted=False)
        places = Places(connection)
        others = {held.name for held in places.collections.values()} - {collection.name}
        own_places = [  # with those in it whose collection has been removed
            path
            for path, origin in places.origin_by_path.items()
            if origin == collection.name
            or (origin not in others and path.startswith(collection.folder))
        ]
        set_places(connection, dict.fromkeys(own_places))
        own = files.c.collection_id == collection.id
        sources = connection.execute(select(files).where(own))
        marks = [mark for file in sources for mark in _digests(file)]
        marks += connection.scalars(select(documents.c.text_digest).select_from(_FILED).where(own))
        lifted = among(connection, restricted_marks.c.mark, marks)
        began_here = restricted_marks.c.origin == collection.name
        connection.execute(delete(restricted_marks).where(lifted | began_here))
        closed = _document_ids(connection, IS_RESTRICTED)
        connection.execute(
            update(documents).where(documents.c.restricted).values(restricted=IS_HELD)
        )
        apply_restrictions(connection, connection.scalars(select(files.c.id)).all(), closed)


def restricted_counts(connection: Connection) -> dict[int, int]:
    """How many documents are restricted, by their collection's id."""
    home = documents.c.collection_id
    counted = select(home, func.count()).where(IS_RESTRICTED).group_by(home)
    return dict(connection.execute(counted).all())
