"""The site's queries. The API sends each answer as it is, and a page shows it."""

import re
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection
from starlette.exceptions import HTTPException

from libner.index import search as searching
from libner.index.lookup import ENTITY_SORTS, top_entities
from libner.index.status import index_status
from libner.web.visit import Visit

Answer = dict[str, Any]
FACET_SIZE = 20
NAME_SORTS = (*ENTITY_SORTS, "speakers")
_USUAL_PLACES, _MOST_PLACES = 1000, 10_000
_CREDIT = "Positions from GeoNames (https://www.geonames.org/), under CC BY 4.0."
_MOST_FILES = 100
_RUN_COUNTS = ("added", "updated", "removed", "failed", "documents", "words", "seconds")
_RESTRICTIONS = ("restricted", "restricted_paths", "restricted_documents")
_PLACES = ("root", "restricted_paths", "held_documents")
_ABSOLUTE_PATH = re.compile(r"(?<![\w.<-])/\w")


def _offset(paging: dict[str, int]) -> int:
    return (paging["page"] - 1) * paging["limit"]


def _query(visit: Visit, subjects_only: bool) -> searching.SearchQuery:
    return replace(visit.query, subjects_only=True) if subjects_only else visit.query


def search(visit: Visit, index: Connection, subjects_only: bool = False) -> Answer:
    paging, sort = visit.fields.paging(20), visit.fields.text("sort", "relevance")
    query = _query(visit, subjects_only)
    found = searching.search(index, query, _offset(paging), paging["limit"], sort, FACET_SIZE)
    return paging | vars(found)


def places(visit: Visit, index: Connection, subjects_only: bool = False) -> Answer:
    limit = visit.fields.number("places", most=_MOST_PLACES) or _USUAL_PLACES
    found = searching.places(index, _query(visit, subjects_only), limit + 1)
    return {"has_more": len(found) > limit, "places": found[:limit], "attribution": _CREDIT}


def entities(visit: Visit, index: Connection, usual_sort: str = "mentions") -> Answer:
    paging, given = visit.fields.paging(50), visit.fields.text
    limit, sort = paging["limit"], given("sort", usual_sort)
    if sort not in NAME_SORTS:
        raise HTTPException(400, f"Cannot sort by '{sort}': use one of {', '.join(NAME_SORTS)}.")
    found = top_entities(
        index,
        given("type"),
        limit + 1,
        given("prefix"),
        given("document"),
        _offset(paging),
        sort if sort in ENTITY_SORTS else "mentions",
        visit.fields.all("collection"),
        other_roles=sort == "speakers",
    )
    return paging | {"has_more": len(found) > limit, "entities": found[:limit]}


def entity(visit: Visit, index: Connection, subjects_only: bool = False) -> Answer:
    paging, name = visit.fields.paging(20), visit.fields.required("name")
    subjects_only = subjects_only or visit.fields.flag("subjects_only")
    try:
        found = searching.entity_details(
            index, name, _offset(paging), paging["limit"], public=True, subjects_only=subjects_only
        )
    except searching.UnknownEntityError:
        raise HTTPException(
            404, f"The index has no single name '{name}': look for it under Names."
        ) from None
    return paging | found


def _public_file(file: Answer, collection: Answer) -> Answer:
    """A reason can quote a restricted file, or name a place on the server."""
    reason = (file["reason"] or "").replace(f"{collection['root']}/", "")
    is_private = any(collection[key] for key in _RESTRICTIONS) or _ABSOLUTE_PATH.search(reason)
    return file | {"reason": None if is_private else reason}


def status(visit: Visit, _: Connection) -> Answer:
    found = index_status(visit.site.db, public=True)
    held = {collection["name"]: collection for collection in found["collections"]}
    answer = {
        "collections": [
            {k: v for k, v in row.items() if k not in _PLACES} for row in held.values()
        ],
        "out_of_date": found["out_of_date"],
        "runs": [
            {"started": run["started"], "state": run["state"]}
            | {name: (run["report"] or {}).get(name) for name in _RUN_COUNTS}
            for run in found["runs"]
        ],
    }
    for kind in ("failures", "needs_ocr"):
        files = [_public_file(file, held[file["collection"]]) for file in found[kind][:_MOST_FILES]]
        answer[kind] = {"total": len(found[kind]), "files": files}
    return answer
