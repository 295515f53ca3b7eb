"""Who or where one entity is, and why its mentions were taken for that one."""

from typing import Any

from sqlalchemy import Connection, distinct, func, select

from libner.index.entities import stored_record
from libner.index.search.matching import withheld
from libner.index.search.query import SearchQuery
from libner.index.tables import corrections, documents, entities, mentions, referents, spellings
from libner.names.records import same_uri_key

HAS_CURATED_URI = entities.c.authority.in_(
    select(corrections.c.authority).where(corrections.c.action != "dismiss")
).label("has_curated_uri")

_MOST_REASONS = 5
_ITS_REFERENT = (referents.c.document_id == mentions.c.document_id) & (
    referents.c.number == mentions.c.referent
)


def identity_of_entity(connection: Connection, key: int, query: SearchQuery) -> dict[str, Any]:
    """A reason may quote its document, so those that the query withholds give none."""
    entity = connection.execute(select(entities, HAS_CURATED_URI).where(entities.c.id == key)).one()
    record = stored_record(entity.record)
    theirs = (
        select(mentions.c.authority)
        .join_from(spellings, mentions, mentions.c.spelling_id == spellings.c.id)
        .where(spellings.c.entity_id == key, ~mentions.c.hidden)
    )
    given = sorted(connection.scalars(theirs.where(mentions.c.authority > "").distinct()))
    uris: dict[str, str] = {}
    for uri in filter(None, (entity.authority, *(record.uris if record else ()), *given)):
        uris.setdefault(same_uri_key(uri), uri)
    links = []
    if entity.identity:
        holders = func.count(distinct(mentions.c.document_id)).label("documents")
        least = func.min(referents.c.confidence).label("confidence")
        reasons = (
            theirs.with_only_columns(referents.c.reason, least, holders)
            .join(referents, _ITS_REFERENT)
            .join(documents, documents.c.id == mentions.c.document_id)
            .where(spellings.c.identity == entity.identity, referents.c.reason > "")
            .where(~withheld(query))
            .group_by(referents.c.reason)
        )
        links = [dict(row) for row in connection.execute(reasons).mappings()]
        links.sort(key=lambda link: (-link["documents"], link["reason"]))
    if entity.has_curated_uri:
        links.insert(
            0, {"reason": "by a curator", "confidence": None, "documents": entity.documents}
        )
    return {
        "id": entity.public_id,
        "uris": list(uris.values()),
        "description": record and record.description,
        "latitude": entity.latitude,
        "longitude": entity.longitude,
        "links": links[:_MOST_REASONS],
    }
