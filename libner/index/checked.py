"""Sentences whose names a curator has checked.

Each keeps its own text and context, and the names that the index gave it at the time. So it stays
true, and can be scored and learned from, whatever later becomes of its document.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, delete, exists, func, select

from libner.index.bulk import upsert
from libner.index.held import IS_HELD
from libner.index.restrictions import IS_RESTRICTED
from libner.index.tables import checked_sentences, documents
from libner.stamps import digest_of

_OWN = checked_sentences.c
_CONTENT = ("path", "record", "start", "before", "text", "after", "multilingual_words")
# By its text, which a restriction follows. Of a text that has gone, nobody can tell.
IS_OPEN = exists().where(documents.c.text_digest == _OWN.text_digest, ~IS_RESTRICTED, ~IS_HELD)


class Name(NamedTuple):
    start: int  # in its sentence
    end: int
    type: str


@dataclass(frozen=True)
class Sentence:
    collection: str
    document: str  # its public id
    text_digest: str | None  # of the document
    model: str | None
    path: str
    record: str | None
    start: int
    before: str  # this and `after` are the rest of the passage that the model read
    text: str
    after: str
    multilingual_words: bool
    found: Sequence[Name]  # by the index
    names: Sequence[Name] | None = None  # by a curator; None if it was passed over
    checked: str | None = None  # when

    @property
    def id(self) -> str:
        return digest_of(self.collection, self.text_digest, self.start, self.text)


def _names(stored: str) -> list[Name]:
    return [Name(*one) for one in json.loads(stored)]


def _sentence(row: Row[Any]) -> Sentence:
    own = {key: getattr(row, key) for key in ("collection", "document", "text_digest", "model")}
    names = None if row.names is None else _names(row.names)
    return Sentence(
        **own, **json.loads(row.content), found=_names(row.found), names=names, checked=row.checked
    )


def keep(connection: Connection, sentence: Sentence, names: Sequence[Name] | None) -> None:
    row = {key: getattr(sentence, key) for key in ("id", "collection", "document", "text_digest")}
    row |= {
        "checked": datetime.now(UTC).isoformat(timespec="microseconds"),
        "model": sentence.model,
        "content": json.dumps({key: getattr(sentence, key) for key in _CONTENT}),
        "found": json.dumps(sentence.found),
        "names": None if names is None else json.dumps(names),
    }
    upsert(connection, checked_sentences, "id", [row])


def forget(connection: Connection, key: str) -> None:
    connection.execute(delete(checked_sentences).where(_OWN.id == key))


def _among(collections: Sequence[str], public: bool = False) -> list[ColumnElement[bool]]:
    return [*[_OWN.collection.in_(collections)] * bool(collections), *[IS_OPEN] * public]


def is_kept(connection: Connection, key: str) -> bool:
    return bool(connection.scalar(select(exists().where(_OWN.id == key))))


def open_sentence(connection: Connection, key: str) -> Sentence | None:
    row = connection.execute(select(checked_sentences).where(_OWN.id == key, IS_OPEN)).first()
    return _sentence(row) if row else None


def latest(connection: Connection, collection: str, limit: int, offset: int) -> list[Sentence]:
    """Of open documents only, and with those that were passed over."""
    own = select(checked_sentences).where(*_among([collection], public=True))
    newest = own.order_by(_OWN.checked.desc()).limit(limit).offset(offset)
    return list(map(_sentence, connection.execute(newest)))


def labelled(
    connection: Connection, collections: Sequence[str] = (), public: bool = False
) -> Iterator[Sentence]:
    own = select(checked_sentences).where(_OWN.names.is_not(None), *_among(collections, public))
    return map(_sentence, connection.execute(own.order_by(_OWN.id)))


class Verdict(NamedTuple):
    found: list[Name]
    names: list[Name] | None


def verdicts(connection: Connection, collection: str) -> list[Verdict]:
    rows = connection.execute(select(*_OWN["found", "names"]).filter_by(collection=collection))
    return [
        Verdict(_names(found), None if names is None else _names(names)) for found, names in rows
    ]


def counts(connection: Connection) -> dict[str, int]:
    """By collection, without those that were passed over."""
    counted = select(_OWN.collection, func.count(_OWN.names)).group_by(_OWN.collection)
    return dict(connection.execute(counted).all())
