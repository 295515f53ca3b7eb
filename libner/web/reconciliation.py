"""The index's entities through the Reconciliation API 0.2, which OpenRefine speaks."""

import json
from typing import Any

from sqlalchemy import Connection
from starlette.exceptions import HTTPException

from libner.index.bulk import storable
from libner.index.candidates import Entity, candidates, completions
from libner.index.entities import stored_record
from libner.index.lookup import entities_named, entity_rows
from libner.index.types import entity_types, type_meant
from libner.web import labels
from libner.web.answers import Answer
from libner.web.visit import Visit

_PATH = "api/reconcile"
BATCH_SIZE = 25
_ENDS = ("", "/suggest", "/preview")
_USUAL_LIMIT, _MOST_CANDIDATES, _SUGGESTIONS = 5, 100, 20

# Pages of any origin may read these routes, which take no notice of who is signed in.
OPEN_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Headers": "*",
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; form-action 'none'",
}


def serves(path: str) -> bool:
    """Whether `path` is exactly one of this service's."""
    return path in (f"/{_PATH}{end}" for end in _ENDS)


def _type(kind: str) -> Answer:
    return {"id": kind, "name": labels.type_label(kind)}


def _manifest(visit: Visit, index: Connection) -> Answer:
    site = visit.site_url
    return {
        "versions": ["0.2"],
        "name": visit.site.title,
        "identifierSpace": f"{site}/entity?name=",
        "schemaSpace": f"{site}/entities?type=",
        "defaultTypes": list(map(_type, entity_types(index))),
        "batchSize": BATCH_SIZE,
        "view": {"url": f"{site}/entity?name={{{{id}}}}"},
        "preview": {"url": f"{site}/{_PATH}/preview?id={{{{id}}}}", "width": 400, "height": 140},
        "suggest": {"entity": {"service_url": f"{site}/{_PATH}", "service_path": "/suggest"}},
    }


def _description(entity: Entity) -> str:
    record = stored_record(entity.record)
    counts = (
        labels.counted(entity.mentions, "mention"),
        labels.counted(entity.documents, "document"),
    )
    return "; ".join(filter(None, (record.description if record else None, " in ".join(counts))))


def _described(entity: Entity) -> Answer:
    return {"id": entity.public_id, "name": entity.name, "description": _description(entity)}


def _queries(sent: str) -> dict[str, Answer]:
    try:
        queries = json.loads(sent)
    except (ValueError, RecursionError):
        queries = None
    if not (isinstance(queries, dict) and all(isinstance(one, dict) for one in queries.values())):
        raise HTTPException(400, """'queries' must be JSON such as {"q0": {"query": "Paris"}}.""")
    if len(queries) > BATCH_SIZE:
        raise HTTPException(413, f"A batch has at most {BATCH_SIZE} queries: send fewer.")
    return queries


def _kinds(asked: Any, types: list[str]) -> list[str]:
    """No entity is of a type that the index lacks."""
    listed = asked if isinstance(asked, list) else [asked]
    ids = [one.get("id") if isinstance(one, dict) else one for one in listed if one]
    meant = (type_meant(one, types) for one in ids if isinstance(one, str))
    return list(dict.fromkeys(filter(None, meant))) if ids else types


def _result(index: Connection, query: Answer, types: list[str]) -> list[Answer]:
    name, limit = query.get("query") or "", query.get("limit")
    limit = _USUAL_LIMIT if limit is None else limit
    if not isinstance(name, str) or not isinstance(limit, int | float) or not limit >= 0:
        raise HTTPException(400, "A query's 'query' must be text, and its 'limit' a number.")
    found = candidates(index, name, _kinds(query.get("type"), types))
    return [
        _described(entity) | {"type": [_type(entity.type)], "score": score, "match": is_sure}
        for entity, score, is_sure in found[: int(min(limit or _USUAL_LIMIT, _MOST_CANDIDATES))]
    ]


def reconcile(visit: Visit, index: Connection) -> Answer:
    if visit.request.method != "POST" and not visit.fields.text("queries"):
        return _manifest(visit, index)
    queries, types = _queries(visit.fields.required("queries")), entity_types(index)
    return {storable(key): {"result": _result(index, one, types)} for key, one in queries.items()}


def suggest(visit: Visit, index: Connection) -> Answer:
    prefix, skipped = visit.fields.text("prefix"), visit.fields.number("cursor", least=0) or 0
    kind = type_meant(visit.fields.text("type"), entity_types(index))
    found = completions(index, prefix, kind, skipped, _SUGGESTIONS) if prefix else []
    return {"result": [_described(one) | {"notable": [_type(one.type)]} for one in found]}


def preview(visit: Visit, index: Connection) -> Answer:
    found = entity_rows(index, entities_named(index, visit.fields.required("id")))
    if len(found) != 1:
        raise HTTPException(404, "The index has no name with that id.")
    return _described(found[0]) | {"type": found[0].type, "authority": found[0].authority}
