"""The site's queries. The API sends each answer as it is, and a page shows it."""

import re
from typing import Any

from sqlalchemy import Connection
from starlette.exceptions import HTTPException

from libner.index import search as searching
from libner.index.lookup import top_entities
from libner.index.status import index_status
from libner.web.visit import Visit

Answer = dict[str, Any]
_FACET_SIZE = 20
_MOST_FILES = 100
_RUN_COUNTS = ("added", "updated", "removed", "failed", "documents", "words", "seconds")
_RESTRICTIONS = ("restricted", "restricted_paths", "restricted_documents")
_PLACES = ("root", "restricted_paths", "held_documents")
_ABSOLUTE_PATH = re.compile(r"(?<![\w.<-])/\w")


def _offset(paging: dict[str, int]) -> int:
    return (paging["page"] - 1) * paging["limit"]


def search(visit: Visit, index: Connection) -> Answer:
    paging, sort = visit.fields.paging(20), visit.fields.text("sort", "relevance")
    found = searching.search(
        index, visit.query, _offset(paging), paging["limit"], sort, _FACET_SIZE
    )
    return paging | vars(found)


def entities(visit: Visit, index: Connection) -> Answer:
    paging, given = visit.fields.paging(50), visit.fields.text
    limit = paging["limit"]
    found = top_entities(
        index, given("type"), limit + 1, given("prefix"), given("document"), _offset(paging)
    )
    return paging | {"has_more": len(found) > limit, "entities": found[:limit]}


def entity(visit: Visit, index: Connection) -> Answer:
    paging, name = visit.fields.paging(20), visit.fields.required("name")
    try:
        found = searching.entity_details(index, name, _offset(paging), paging["limit"], public=True)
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
