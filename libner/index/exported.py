"""Whole documents with their mentions, as exports need them: a batch at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, func, select

from libner.documents import METADATA_FIELDS, Page
from libner.index.bulk import among
from libner.index.fulltext import passages_in
from libner.index.held import IS_HELD
from libner.index.restrictions import IS_RESTRICTED
from libner.index.search import SearchQuery, matching_documents
from libner.index.subjects import BACKGROUND, Background, Subject, own_creators, subjects_of
from libner.index.tables import (
    collections,
    documents,
    entities,
    files,
    mentions,
    occurrences,
    pages,
    passages,
    referents,
    spellings,
)

_Row = Row[*tuple[Any, ...]]

_DOCUMENTS_PER_BATCH, _WORDS_PER_BATCH = 500, 100_000
_ROLES = ("subject", "creator", "speaker")  # a name has the first that any of its mentions has
_FIELDS = ("id", "collection", "path", "record", "format", *METADATA_FIELDS)
_DOCUMENTS = (
    select(
        documents.c.public_id,
        collections.c.name,
        files.c.path,
        *documents.c["record", "format", *METADATA_FIELDS, "id", "file_id", "words", "model"],
        documents.c.routes,
        IS_RESTRICTED.label("restricted"),
    )
    .join_from(documents, files, files.c.id == documents.c.file_id)
    .join(collections, collections.c.id == documents.c.collection_id)
    .order_by(collections.c.name, files.c.path, documents.c.position)
    .execution_options(yield_per=_DOCUMENTS_PER_BATCH)
)
# A mention's referent, unless a curator has put it under another record.
LINKED_BY_RULE = (
    (referents.c.document_id == mentions.c.document_id)
    & (referents.c.number == mentions.c.referent)
    & (spellings.c.identity == entities.c.identity)
)
_MENTIONS = (
    select(
        mentions.c.document_id,
        mentions.c.start_offset.label("start"),
        mentions.c.end_offset.label("end"),
        mentions.c.text,
        *entities.c["type", "name"],
        *mentions.c["score", "source"],
        func.coalesce(mentions.c.authority, entities.c.authority).label("authority"),
        *mentions.c["page", "page_label", "boxes"],
        entities.c.public_id.label("entity"),
        func.coalesce(mentions.c.role, "subject").label("role"),
        *entities.c["latitude", "longitude"],
        referents.c.confidence.label("link_confidence"),
        referents.c.reason.label("link_reason"),
    )
    .join_from(mentions, spellings, spellings.c.id == mentions.c.spelling_id)
    .join(entities, entities.c.id == spellings.c.entity_id)
    .outerjoin(referents, LINKED_BY_RULE)
    .where(~mentions.c.hidden)
    .order_by(mentions.c.document_id, mentions.c.start_offset)
)
_MENTION_FIELDS = _MENTIONS.selected_columns.keys()[1:]
_WITH_BACKGROUND = _MENTIONS.add_columns(*BACKGROUND).join(
    occurrences,
    (occurrences.c.document_id == mentions.c.document_id)
    & (occurrences.c.entity_id == entities.c.id),
)
_PASSAGES = (
    select(documents.c.id, passages.c.text)
    .join_from(documents, passages, passages_in(documents.c.id))
    .where(passages.c.start_offset.is_not(None))
    .order_by(documents.c.id, passages.c.id)
)
_PAGES = select(*pages.c["document_id", "start_offset", "number", "label"]).order_by(
    pages.c.document_id, pages.c.position
)


@dataclass
class WholeDocument:
    fields: dict[str, Any]  # a line of the JSON Lines export
    pages: list[Page]
    file_id: int
    model: str | None  # None if it was not tagged
    creators: Set[tuple[str, str]] = frozenset()  # (type, name): its record gives them only as that
    subjects: Sequence[Subject] = ()  # only `with_subjects`
    routes: str | None = None  # as stored

    @property
    def text(self) -> str:
        return str(self.fields["text"])

    @property
    def mentions(self) -> list[dict[str, Any]]:
        """In order, never overlapping."""
        return list(self.fields["mentions"])

    @property
    def restricted(self) -> bool:
        """If so, it has `names` but no text, pages or mentions."""
        return "restricted" in self.fields

    @cached_property
    def names(self) -> list[dict[str, Any]]:
        """One for each entity, with its count of mentions; the commonest first."""
        return self.fields["names"] if self.restricted else _names(self.mentions, self.creators)

    def around(self, mention: dict[str, Any], reach: int) -> tuple[str, str]:
        start, end = mention["start"], mention["end"]
        return self.text[max(0, start - reach) : start], self.text[end : end + reach]


def _names(found: list[dict[str, Any]], creators: Set[tuple[str, str]]) -> list[dict[str, Any]]:
    by_name = defaultdict(list)
    for mention in found:
        by_name[mention["type"], mention["name"]].append(mention)
    names = []
    for name, own in sorted(by_name.items(), key=lambda pair: (-len(pair[1]), pair[0])):
        roles = {"creator"} if name in creators else {mention["role"] for mention in own}
        uri = next(filter(None, (mention["authority"] for mention in own)), None)
        names.append(
            {"type": name[0], "name": name[1], "authority": uri, "mentions": len(own)}
            | {"entity": own[0]["entity"], "role": min(roles, key=_ROLES.index)}
            | {key: own[0][key] for key in ("latitude", "longitude")}
        )
    return names


def _batches(rows: Iterable[_Row]) -> Iterator[list[_Row]]:
    batch, words = [], 0
    for row in rows:
        batch.append(row)
        words += row.words
        if len(batch) == _DOCUMENTS_PER_BATCH or words >= _WORDS_PER_BATCH:
            yield batch
            batch, words = [], 0
    if batch:
        yield batch


def _by_document(
    connection: Connection, query: Select[Any], ids: Sequence[int]
) -> dict[int, list[Sequence[Any]]]:
    """The first column of `query` is a document's id, and is its order."""
    found: dict[int, list[Sequence[Any]]] = defaultdict(list)
    if ids:
        rows = connection.execute(query.where(among(connection, query.selected_columns[0], ids)))
        for key, own in groupby(rows.all(), lambda row: row[0]):
            found[key] = [row[1:] for row in own]
    return found


def _whole(
    connection: Connection,
    batch: list[_Row],
    query: SearchQuery,
    with_text: bool,
    with_subjects: bool,
) -> Iterator[WholeDocument]:
    every = _WITH_BACKGROUND if with_subjects else _MENTIONS
    sure = every.where(mentions.c.score >= query.min_score) if query.min_score else every
    closed = {row.id for row in batch if query.public and row.restricted}
    shown = [row.id for row in batch if with_text and row.id not in closed]
    found = _by_document(connection, sure, [row.id for row in batch])
    texts, turns = (_by_document(connection, part, shown) for part in (_PASSAGES, _PAGES))
    for row in batch:
        own = [dict(zip(_MENTION_FIELDS, values, strict=False)) for values in found[row.id]]
        for mention in own:
            mention["boxes"] = mention["boxes"] or []
        fields = dict(zip(_FIELDS, row, strict=False))
        fields |= {"text": "".join(piece for (piece,) in texts[row.id]), "mentions": own}
        creators, subjects = own_creators(fields, own), []
        if with_subjects:
            known = (Background(*values[len(_MENTION_FIELDS) :]) for values in found[row.id])
            subjects = subjects_of(row.format, zip(own, known, strict=True), creators)
        if row.id in closed:
            fields |= {"mentions": [], "restricted": True, "names": _names(own, creators)}
        own_pages = [Page(*page) for page in turns[row.id]]
        yield WholeDocument(
            fields, own_pages, row.file_id, row.model, creators, subjects, row.routes
        )


def whole_documents(
    connection: Connection,
    query: SearchQuery | None = None,
    *conditions: ColumnElement[bool],
    with_text: bool = True,
    with_held: bool = False,
    with_subjects: bool = False,
) -> Iterator[WholeDocument]:
    """In order of collection, path and place in the file. A bad query is refused at the call."""
    asked = query or SearchQuery()
    wanted = _DOCUMENTS.where(*conditions)
    if asked.public or not with_held:
        wanted = wanted.where(~IS_HELD)
    if not asked.is_everything:
        wanted = wanted.where(documents.c.id.in_(matching_documents(connection, asked)))

    def stream() -> Iterator[WholeDocument]:
        with connection.execute(wanted) as rows:
            for batch in _batches(rows):
                yield from _whole(connection, batch, asked, with_text, with_subjects)

    return stream()
