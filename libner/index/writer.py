"""A run's writer. It gathers whole documents, and `commit` loads them in one short transaction."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, select, update

from libner.documents import Document, Metadata, Section
from libner.index import fulltext, held, taggings
from libner.index.bulk import among, insert_rows, next_id, storable
from libner.index.catalogue_totals import recount_catalogue
from libner.index.database import write_transaction
from libner.index.holdings import (
    SET_ASIDE,
    Collection,
    FileRecord,
    files_at,
    forget_departed,
    keep_departing,
    read_before,
    record_files,
)
from libner.index.mentions import NewMentions, remove_mentions
from libner.index.restrictions import apply_restrictions, follow_edits, text_digest
from libner.index.routes import Route, stored_for_document
from libner.index.tables import (
    corrections,
    documents,
    files,
    pages,
    rejection_places,
    sections,
    word_boxes,
)
from libner.index.taggings import Tagging
from libner.index.title_order import filing_title
from libner.index.word_boxes import rows_of
from libner.reader_versions import PRIVACY_FIXED_IN
from libner.stamps import digest_of

_DOCUMENTS_PER_REMOVAL = _DOCUMENTS_PER_OPENING = 500
_WHOLE = ("indexed", "no_text", *SET_ASIDE)  # a file that went bad keeps what it gave before


@dataclass(frozen=True)
class Provenance:
    reader_version: int
    model: str | None = None
    backend: str | None = None
    taggings: Mapping[str, Tagging] = field(default_factory=dict)  # by digest
    replaces: Sequence[str] = ()  # the public ids of its other copies, and of its item's record
    routes: Sequence[Route] = ()


class _Waiting(NamedTuple):
    place: tuple[int, str]  # its collection's id and its path
    position: int
    document: Document
    made: Provenance


def public_id_of(collection: str, path: str, record: str | None) -> str:
    """Bookmarks, rejections and other catalogues hold it, so it must never come out otherwise."""
    return digest_of(collection, path, record)


def _clean(text: str | None) -> str | None:
    return text and storable(text)


def _storable(document: Document) -> Document:
    metadata = Metadata(*map(_clean, vars(document.metadata).values()))
    layout = document.layout
    layout.pages = [p._replace(label=_clean(p.label), image=_clean(p.image)) for p in layout.pages]
    layout.sections = [Section(one.start, *map(_clean, one[1:])) for one in layout.sections]
    found = [
        replace(m, authority=_clean(m.authority)) if m.authority else m for m in document.mentions
    ]
    text, record = storable(document.text), _clean(document.record)
    return replace(document, text=text, record=record, metadata=metadata, mentions=found)


def _hand_on_rejections(connection: Connection, made: Mapping[str, Provenance]) -> None:
    """Each is then sought in the document that stays, by the words round it."""
    heirs = [(former, heir) for heir, one in made.items() for former in one.replaces]
    if not heirs:
        return
    found = defaultdict[str, set[tuple[int, str, str]]](set)
    for table, key in ((corrections, "id"), (rejection_places, "correction_id")):
        theirs = among(connection, table.c.document, {name for pair in heirs for name in pair})
        query = select(*table.c["document", key, "made", "fingerprint"]).where(theirs)
        for document, number, when, fingerprint in connection.execute(query):
            found[document].add((number, when, fingerprint or ""))
    rows = {
        (number, when, heir, fingerprint)
        for former, heir in heirs
        for number, when, fingerprint in found[former] - found[heir]
    }
    insert_rows(connection, rejection_places, sorted(rows))


def open_held(connection: Connection, collection: Collection) -> int:
    """Give the number of documents. Those that are restricted for another cause stay so."""
    opened = 0
    with write_transaction(connection):
        held.stop_holding(connection, collection.id)
    while True:
        with write_transaction(connection):
            if not (some := held.take_held(connection, collection.id, _DOCUMENTS_PER_OPENING)):
                return opened
            theirs = among(connection, documents.c.id, some)
            connection.execute(update(documents).where(theirs).values(restricted=False))
            apply_restrictions(connection, [], some)
            named = NewMentions(connection, some, identify=True)
            named.prepare()
            named.write()
        opened += len(some)


class IndexWriter:
    def __init__(self, connection: Connection, run_id: int, identify: bool = True) -> None:
        """Without `identify`, names are counted by their spelling until the next run."""
        self._connection, self._run_id, self._identify = connection, run_id, identify
        self._clear()

    def _clear(self) -> None:
        self._documents: dict[str, _Waiting] = {}  # by public id
        self._files: dict[tuple[int, str], FileRecord] = {}
        self._taggings: dict[str, Tagging] = {}
        self._stamps: list[dict[str, Any]] = []
        self._gone: list[int] = []
        self._returned: set[str] = set()

    def add_document(
        self,
        collection: Collection,
        file: FileRecord,
        position: int,
        document: Document,
        made: Provenance,
    ) -> None:
        """`file` stands until `end_file`, so that the run after a crash reads the file again."""
        place = collection.id, file.path
        self._files[place] = file
        self._taggings.update(made.taggings)
        public_id = public_id_of(collection.name, file.path, document.record)
        self._documents[public_id] = _Waiting(place, position, _storable(document), made)

    def end_file(self, file: FileRecord) -> None:
        """Documents that this run did not find in it go; if it failed, only those that may leak."""
        self._files[file.collection_id, file.path] = file

    def keep_tagging(self, digest: str, tagging: Tagging) -> None:
        """Of a document that is not yet whole, so that a stop in mid-book loses nothing."""
        self._taggings[digest] = tagging

    def restamp_file(self, file_id: int, stamp: str) -> None:
        self._stamps.append({"file": file_id, "stamp": stamp})

    def note_gone(self, file_id: int) -> None:
        self._gone.append(file_id)

    def forget_departed_file(self, path_digest: str) -> None:
        """One that has come back, so that no other file inherits its settings."""
        self._returned.add(path_digest)

    def commit(self) -> int:
        """Give the number of files that left the index for having become part of another."""
        waiting, records, found, stamps = self._documents, self._files, self._taggings, self._stamps
        gone, returned = self._gone, self._returned
        self._clear()
        whole = {place: file for place, file in records.items() if file.state in _WHOLE}
        with write_transaction(self._connection) as connection:
            self.remove_files(gone)
            forget_departed(connection, returned)
            if stamps:
                connection.execute(update(files).where(files.c.id == bindparam("file")), stamps)
            file_ids = record_files(connection, records, self._run_id)
            follow_edits(connection, {key: one.document.own_text for key, one in waiting.items()})
            self._remove_documents(among(connection, documents.c.public_id, waiting))
            ended = among(connection, documents.c.file_id, (file_ids[place] for place in whole))
            failed = (file_ids[place] for place, file in records.items() if file.state == "failed")
            ended |= among(connection, documents.c.file_id, failed) & read_before(PRIVACY_FIXED_IN)
            self._remove_documents(ended & (documents.c.run_id != self._run_id))
            parts = [(key, part) for (key, _), file in whole.items() for part in file.parts or ()]
            absorbed = files_at(connection, parts)
            self.remove_files([file.id for file in absorbed])
            _hand_on_rejections(connection, {key: one.made for key, one in waiting.items()})
            taggings.keep(connection, found, self._insert_documents(waiting, file_ids))
        return sum(file.state == "indexed" for file in absorbed)

    def remove_files(self, ids: Sequence[int]) -> None:
        """At once, without waiting for `commit`."""
        if not ids:
            return
        with write_transaction(self._connection) as connection:
            keep_departing(connection, ids)
            self._remove_documents(among(connection, documents.c.file_id, ids))
            connection.execute(delete(files).where(among(connection, files.c.id, ids)))

    def _insert_documents(
        self, waiting: dict[str, _Waiting], file_ids: dict[tuple[int, str], int]
    ) -> dict[str, int]:
        """Give the document that uses each tagging."""
        connection = self._connection
        numbered = list(enumerate(waiting.items(), next_id(connection, documents)))
        rows, page_rows, section_rows, users = [], [], [], {}
        passage_rows: list[tuple[Any, ...]] = []
        holding = held.holding(connection) if waiting else set()
        withheld = {
            key: one.document
            for key, (_, one) in numbered
            if one.place[0] in holding and one.document.file_kind in held.HELD_KINDS
        }
        for key, (public_id, (place, position, document, made)) in numbered:
            where = place[0], file_ids[place], position, document.record
            what = document.format, *vars(document.metadata).values(), document.words
            how = made.model, made.backend, made.reader_version, self._run_id
            access = text_digest(document.own_text), key in withheld
            routes = stored_for_document(made.routes)
            about, source = document.metadata, (place[1], document.record)
            filed = filing_title(about.title, about.container, *source, about.language)
            rows.append((key, public_id, *where, *what, *how, *access, filed, routes))
            page_rows += [(key, at, *page) for at, page in enumerate(document.layout.pages)]
            section_rows += [(key, at, *one) for at, one in enumerate(document.layout.sections)]
            passage_rows += fulltext.passages_of(key, document)
            users.update(dict.fromkeys(made.taggings, key))
        insert_rows(connection, documents, rows)
        recount_catalogue(connection, among(connection, documents.c.id, (r[0] for r in rows)), 1)
        apply_restrictions(connection, list(file_ids.values()), (key for key, _ in numbered))
        insert_rows(connection, pages, page_rows)
        boxed = [row for key, (_, one) in numbered for row in rows_of(key, one.document.layout)]
        insert_rows(connection, word_boxes, boxed)
        insert_rows(connection, sections, section_rows)
        held.hold(connection, withheld)
        written = {key: item.document for key, (_, item) in numbered if key not in withheld}
        named = NewMentions(connection, written, self._identify)
        fulltext.add_passages(connection, passage_rows, meanwhile=named.prepare)
        named.write()
        return users

    def _remove_documents(self, which: ColumnElement[bool]) -> None:
        connection = self._connection
        recount_catalogue(connection, which, -1)
        every = connection.scalars(delete(documents).where(which).returning(documents.c.id)).all()
        for at in range(0, len(every), _DOCUMENTS_PER_REMOVAL):
            ids = every[at : at + _DOCUMENTS_PER_REMOVAL]
            for table in (pages, word_boxes, sections):
                connection.execute(delete(table).where(among(connection, table.c.document_id, ids)))
            held.forget_held(connection, ids)
            fulltext.remove_passages(connection, ids)
            remove_mentions(connection, ids)
            taggings.release(connection, ids)
