"""Documents that an upgrade would otherwise have published, such as a donor's mail.

They are restricted, and the public is not even shown that they exist. Their mentions wait outside
the tables of names, so that no list, count or outside request can hold them.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, Row, delete, exists, func, select

from libner.documents import METADATA_FIELDS, Box, Document, Mention, Metadata, Page, Section
from libner.index.bulk import among, insert_rows
from libner.index.fulltext import text_of
from libner.index.tables import documents, held_documents, holding_collections, pages, sections

# Modules of `libner.readers.formats` that the first release did not have.
HELD_KINDS = frozenset({"mail", "archives", "marc21", "transcripts", "sheets", "office"})

IS_HELD = documents.c.id.in_(select(held_documents.c.document_id).correlate(None))

_FLAGS = ("is_description", "text_language", "file_kind")


def has_held(connection: Connection) -> bool:
    return bool(connection.scalar(select(exists().select_from(held_documents))))


def held_among(connection: Connection, ids: Iterable[int]) -> set[int]:
    own = held_documents.c.document_id
    return set(connection.scalars(select(own).where(among(connection, own, ids))))


def holding(connection: Connection) -> set[int]:
    """The ids of the collections that hold such documents back."""
    return set(connection.scalars(select(holding_collections.c.collection_id)))


def stop_holding(connection: Connection, collection_id: int) -> None:
    connection.execute(delete(holding_collections).filter_by(collection_id=collection_id))


def held_counts(connection: Connection, run_id: int | None = None) -> dict[int, int]:
    """By their collection's id: all, or those that one run wrote."""
    home = documents.c.collection_id
    counted = select(home, func.count()).where(IS_HELD).group_by(home)
    if run_id is not None:
        counted = counted.where(documents.c.run_id == run_id)
    return dict(connection.execute(counted).all())


def _content(document: Document) -> str:
    layout = document.layout
    named = [(asdict(m), layout.boxes(m.start, m.end)) for m in document.mentions]
    return json.dumps([{flag: getattr(document, flag) for flag in _FLAGS}, named])


def hold(connection: Connection, by_id: Mapping[int, Document]) -> None:
    insert_rows(connection, held_documents, [(key, _content(one)) for key, one in by_id.items()])


def forget_held(connection: Connection, ids: Iterable[int]) -> None:
    theirs = among(connection, held_documents.c.document_id, ids)
    connection.execute(delete(held_documents).where(theirs))


def _restored(connection: Connection, row: Row[Any]) -> Document:
    flags, named = json.loads(row.content)
    metadata = Metadata(*(getattr(row, name) for name in METADATA_FIELDS))
    document = Document(row.format, text_of(connection, row.id), row.record, metadata, **flags)
    layout = document.layout

    def parts(table: Any) -> list[Any]:
        own = select(table).filter_by(document_id=row.id).order_by(table.c.position)
        return [part[2:] for part in connection.execute(own)]

    layout.pages = [Page(*page) for page in parts(pages)]
    layout.sections = [Section(*section) for section in parts(sections)]
    for fields, boxes in named:
        document.mentions.append(mention := Mention(**fields))
        for line, box in enumerate(boxes):
            layout.add_word(mention.start, mention.end, line, Box(*box))
    return document


def take_held(connection: Connection, collection_id: int, limit: int) -> dict[int, Document]:
    """Some of a collection's, by id and with their mentions. They are then held no longer."""
    query = (
        select(documents, held_documents.c.content)
        .join_from(held_documents, documents, documents.c.id == held_documents.c.document_id)
        .where(documents.c.collection_id == collection_id)
        .order_by(held_documents.c.document_id)
        .limit(limit)
    )
    taken = {row.id: _restored(connection, row) for row in connection.execute(query).all()}
    forget_held(connection, taken)
    return taken
