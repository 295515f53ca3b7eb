"""What a curator sees of an entity before correcting it, or some of its mentions."""

from collections import Counter, defaultdict
from typing import Any

from sqlalchemy import Connection, Row, Select, distinct, func, select

from libner.index.bulk import among
from libner.index.corrections.actions import Within
from libner.index.fulltext import text_between
from libner.index.restrictions import IS_RESTRICTED
from libner.index.tables import (
    collections,
    documents,
    entities,
    files,
    mentions,
    occurrences,
    spellings,
)
from libner.names.shown import best_spelling
from libner.names.spellings import name_of
from libner.stamps import digest_of

_MOST_CHOICES = 100
_AROUND = 100  # characters on each side of a mention
_OWN_KEY = func.coalesce(spellings.c.short_key, spellings.c.name_key)

Rows = list[dict[str, Any]]


def state_of(entity: Row[Any]) -> str:
    """It changes with anything on which a curator's judgement rests."""
    seen = "public_id", "type", "name", "mentions", "authority", "record"
    return digest_of(*(entity._mapping[column] for column in seen))


def _holders(entity: Row[Any], *columns: Any) -> Select[Any]:
    return (
        select(*columns)
        .join_from(occurrences, documents, documents.c.id == occurrences.c.document_id)
        .join(collections, collections.c.id == documents.c.collection_id)
        .where(occurrences.c.entity_id == entity.id)
    )


def _spellings(connection: Connection, entity: Row[Any]) -> Rows:
    """One for each key, since a correction does not tell `Holmes` from `Mr. Holmes`."""
    spelt: dict[str, Counter[str]] = defaultdict(Counter)
    query = select(_OWN_KEY, *spellings.c["spelling", "mentions"])
    for key, spelling, number in connection.execute(query.filter_by(entity_id=entity.id)):
        spelt[key][spelling] += number
    commonest = sorted(spelt.values(), key=lambda own: (-own.total(), min(own)))[:_MOST_CHOICES]
    return [{"name": best_spelling(own), "mentions": own.total()} for own in commonest]


def ways_to_confine(connection: Connection, entity: Row[Any]) -> dict[str, Rows]:
    """Its collections, documents and spellings, each with its mentions there."""
    total = func.sum(occurrences.c.mentions).label("mentions")
    homes = _holders(entity, collections.c.name, total).group_by(collections.c.name)
    described = documents.c["title", "container", "record", "date", "date_end", "date_text"]
    holders = (
        _holders(entity, documents.c.public_id.label("id"), *described, occurrences.c.mentions)
        .add_columns(files.c.path)
        .join(files, files.c.id == documents.c.file_id)
        .order_by(occurrences.c.mentions.desc(), documents.c.public_id)
        .limit(_MOST_CHOICES)
    )
    queries = {"collections": homes.order_by(collections.c.name), "documents": holders}
    found = {k: list(map(dict, connection.execute(q).mappings())) for k, q in queries.items()}
    return found | {"spellings": _spellings(connection, entity)}


def extent(connection: Connection, entity: Row[Any], within: Within) -> tuple[int, int]:
    """How many of its mentions that is, and in how many documents. Those are given by id."""
    if not any(within):
        return entity.mentions, entity.documents
    query = (
        select(func.count(), func.count(distinct(mentions.c.document_id)))
        .join_from(spellings, mentions, mentions.c.spelling_id == spellings.c.id)
        .join(documents, documents.c.id == mentions.c.document_id)
        .where(spellings.c.entity_id == entity.id)
    )
    if within.collection:
        home = select(collections.c.id).where(collections.c.name == within.collection)
        query = query.where(documents.c.collection_id.in_(home))
    if within.documents:
        query = query.where(among(connection, documents.c.public_id, within.documents))
    if within.start is not None:
        query = query.where(mentions.c.start_offset == within.start)
    elif within.spelling:
        query = query.where(_OWN_KEY.in_([name_of(within.spelling, entity.type).key]))
    found, holders = connection.execute(query).one()
    return found, holders


def quoted(text: str, first: int, last: int) -> dict[str, Any]:
    """A mention with the whole words round it."""
    before, after = text[:first], text[last:]
    if len(before) > _AROUND:
        before = f"…{before[-_AROUND:].partition(' ')[2]}"
    if len(after) > _AROUND:
        after = f"{after[:_AROUND].rpartition(' ')[0]}…"
    marked = len(before), len(before) + last - first
    return {"snippet": before + text[first:last] + after, "highlights": [marked]}


def sample(connection: Connection, entity: Row[Any]) -> dict[str, Any] | None:
    """One mention in its context, from a text that is not restricted."""
    holders = _holders(entity, documents.c.id).where(~IS_RESTRICTED)
    document = connection.scalar(holders.order_by(occurrences.c.document_id).limit(1))
    if document is None:
        return None
    own = select(spellings.c.id).where(spellings.c.entity_id == entity.id)
    first, last = connection.execute(
        select(*mentions.c["start_offset", "end_offset"])
        .where(mentions.c.document_id == document, (mentions.c.spelling_id + 0).in_(own))
        .order_by(mentions.c.start_offset)
        .limit(1)
    ).one()
    start = max(0, first - _AROUND - 1)
    text = text_between(connection, document, start, last + _AROUND + 1)
    return quoted(text, first - start, last - start)


def namesakes(connection: Connection, entity: Row[Any]) -> Rows:
    """Of any type, the most mentioned first."""
    query = (
        select(*entities.c["type", "name", "mentions"])
        .where(entities.c.family_key == entity.family_key, entities.c.id != entity.id)
        .order_by(entities.c.mentions.desc(), *entities.c["name", "type"])
    )
    return list(map(dict, connection.execute(query.limit(_MOST_CHOICES)).mappings()))
