"""The index's one writer. Nothing is kept until `commit`, which follows whole documents only."""

import hashlib
import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, select, update
from sqlalchemy.dialects.sqlite import insert

from libner.documents import Document, Mention
from libner.index import facets
from libner.index.names import spelling_of
from libner.index.tables import collections, documents, files, mentions, pages

_MENTIONS_OF = select(mentions).where(mentions.c.document_id == bindparam("id"))
_TAGGED_ALIKE = (
    select(documents.c.id, documents.c.backend)
    .where(documents.c.tagging_digest == bindparam("digest"))
    .limit(1)
)


@dataclass(frozen=True)
class Collection:
    id: int
    name: str
    root: str


@dataclass(frozen=True)
class Provenance:
    reader_version: int
    model: str | None = None
    backend: str | None = None
    tagging_digest: str | None = None


def digest_of(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:24]


def mention_row(document: Document, mention: Mention) -> dict[str, Any]:
    text = document.text[mention.start : mention.end]
    page = document.layout.page_at(mention.start)
    boxes = document.layout.boxes(mention.start, mention.end)
    return {
        "start_offset": mention.start,
        "end_offset": mention.end,
        "text": text,
        "type": mention.type,
        "spelling": spelling_of(text, mention.type),
        "score": mention.score,
        "source": mention.source,
        "authority": mention.authority,
        "page": page and page.number,
        "page_label": page and page.label,
        "boxes": [box._asdict() for box in boxes] or None,
    }


class IndexWriter:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._run = uuid.uuid4().hex[:12]

    def commit(self) -> None:
        self._connection.commit()

    def collections(self) -> list[Collection]:
        return [Collection(*row) for row in self._connection.execute(select(collections))]

    def add_collection(self, root: str, name: str) -> Collection:
        added = insert(collections).values(name=name, root=root).returning(collections.c.id)
        return Collection(self._connection.execute(added).scalar_one(), name, root)

    def files(self, collection: Collection) -> Iterator[Row[Any]]:
        yield from self._connection.execute(
            select(files).where(files.c.collection_id == collection.id)
        )

    def record_file(self, collection: Collection, path: str, **columns: Any) -> int:
        statement = insert(files).values(collection_id=collection.id, path=path, **columns)
        statement = statement.on_conflict_do_update(["collection_id", "path"], set_=columns)
        file_id: int = self._connection.execute(statement.returning(files.c.id)).scalar_one()
        return file_id

    def restamp_file(self, file_id: int, stamp: str) -> None:
        self._connection.execute(update(files).where(files.c.id == file_id).values(stamp=stamp))

    def remove_file(self, file_id: int) -> None:
        self._remove_documents(documents.c.file_id == file_id)
        self._connection.execute(delete(files).where(files.c.id == file_id))

    def remove_earlier_documents(self, file_id: int) -> None:
        """Those that the file held once, and that this run did not find in it."""
        self._remove_documents((documents.c.file_id == file_id) & (documents.c.run != self._run))

    def earlier_tagging(self, digest: str) -> tuple[list[Mention], str] | None:
        """The mentions and back end of a document that was tagged from the same input."""
        twin = self._connection.execute(_TAGGED_ALIKE, {"digest": digest}).first()
        if twin is None:
            return None
        rows = self._connection.execute(_MENTIONS_OF, {"id": twin.id})
        found = [
            Mention(row.start_offset, row.end_offset, row.type, row.score)
            for row in rows
            if row.source == "model"
        ]
        return found, twin.backend

    def write_document(
        self, file_id: int, public_id: str, position: int, document: Document, made: Provenance
    ) -> None:
        self._remove_documents(documents.c.public_id == public_id)
        row = {
            "public_id": public_id,
            "file_id": file_id,
            "position": position,
            "record": document.record,
            "format": document.format,
            "words": document.words,
            "run": self._run,
            "text": document.text,
            **vars(document.metadata),
            **vars(made),
        }
        document_id = self._connection.scalar(documents.insert().returning(documents.c.id), row)
        if document.layout.pages:
            page_rows = [
                dict(zip(pages.c.keys(), (document_id, at, *page), strict=True))
                for at, page in enumerate(document.layout.pages)
            ]
            self._connection.execute(pages.insert(), page_rows)
        if document.mentions:
            self._write_mentions(document_id, document)

    def _write_mentions(self, document_id: int | None, document: Document) -> None:
        rows = [mention_row(document, mention) for mention in document.mentions]
        ids = facets.entity_ids(self._connection, [(row["type"], row["spelling"]) for row in rows])
        for row, entity_id in zip(rows, ids, strict=True):
            row.update(document_id=document_id, entity_id=entity_id)
        self._connection.execute(mentions.insert(), rows)
        facets.count(self._connection, ((row["entity_id"], row["spelling"]) for row in rows), 1)

    def _remove_documents(self, which: ColumnElement[bool]) -> None:
        for document_id in self._connection.scalars(select(documents.c.id).where(which)).all():
            rows = self._connection.execute(_MENTIONS_OF, {"id": document_id})
            mentioned = [(row.entity_id, row.spelling) for row in rows]
            self._connection.execute(delete(documents).where(documents.c.id == document_id))
            facets.count(self._connection, mentioned, -1)
