"""One request: its parameters, the index that answers it, and links onward."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlencode

from sqlalchemy import Connection
from starlette.datastructures import ImmutableMultiDict
from starlette.exceptions import HTTPException
from starlette.requests import Request

from libner.errors import IndexBusyError, LibnerError
from libner.index.bulk import storable
from libner.index.database import open_index
from libner.index.search import SearchQuery
from libner.web.site import Site

_LISTS = {
    "entity": "entities",
    "subject": "subjects",
    "any_entity": "any_entities",
    "not_entity": "not_entities",
    "collection": "collections",
    "format": "formats",
    "creator": "creators",
    "language": "languages",
}
_SINGLE = {
    "q": "words",
    "type": "type",
    "from": "date_from",
    "to": "date_to",
    "timeline": "timeline",
}
FILTERS = (*_SINGLE, *_LISTS, "undated", "min_score")
_MANNERS = ("sort", "view")  # of showing a result
_AFTER_ANY_DATE = "~"
_SECONDS_FOR_LOCK = 4
_MOST_ROWS = 200
_LAST_PAGE = 1_000_000
_LARGEST_NUMBER = 2**31 - 1  # what a database column holds

Pairs = list[tuple[str, str]]


class Fields:
    """The fields of an address or a form. A blank one is as good as none."""

    def __init__(self, sent: Iterable[tuple[str, Any]]) -> None:
        clean = ((storable(key), storable(str(value)).strip()) for key, value in sent)
        # Only lists may repeat; of any other field the last counts.
        once = {(k, v if k in _LISTS else None): (k, v) for k, v in clean if v}
        self.pairs: Pairs = list(once.values())
        self._values = ImmutableMultiDict(self.pairs)

    def text(self, key: str, default: str = "") -> str:
        return self._values.get(key, default)

    def all(self, *keys: str) -> list[str]:
        return [value for key in keys for value in self._values.getlist(key)]

    def kept(self, *keys: str) -> Pairs:
        return [pair for pair in self.pairs if pair[0] in keys]

    def required(self, key: str) -> str:
        if not self.text(key):
            raise HTTPException(400, f"The field '{key}' is empty: fill it in.")
        return self.text(key)

    def number(self, key: str, least: int = 1, most: int = _LARGEST_NUMBER) -> int | None:
        if not (written := self.text(key)):
            return None
        if not (re.fullmatch("[0-9]{1,10}", written) and least <= int(written) <= most):
            raise HTTPException(400, f"'{key}' must be a whole number from {least} to {most:,}.")
        return int(written)

    def flag(self, key: str) -> bool:
        written = self.text(key, "0").lower()
        if written not in ("0", "false", "1", "true"):
            raise HTTPException(400, f"'{key}' must be 1 or 0.")
        return written in ("1", "true")

    def query(self) -> SearchQuery:
        filters: dict[str, Any] = {name: self.text(key) for key, name in _SINGLE.items()}
        filters |= {name: tuple(self.all(key)) for key, name in _LISTS.items()}
        filters |= {key: self.flag(key) for key in ("undated", "subjects_only")}
        try:
            score = float(self.text("min_score", "0"))
        except ValueError:
            raise HTTPException(400, "'min_score' must be a number from 0 to 1.") from None
        return SearchQuery(**filters, min_score=score, public=True)

    def without(self, *keys: str) -> "Fields":
        return Fields(pair for pair in self.pairs if pair[0] not in keys)

    def paging(self, usual_limit: int) -> dict[str, int]:
        limit = self.number("limit", most=_MOST_ROWS) or usual_limit
        return {"page": self.number("page", most=_LAST_PAGE) or 1, "limit": limit}


class Visit:
    def __init__(self, site: Site, request: Request, is_curator: bool = False) -> None:
        self.site, self.request, self.is_curator = site, request, is_curator
        self.fields = self.sent = Fields(request.query_params.multi_items())
        self.refusals: dict[str, str] = {}  # why each field that was sent is left out

    def refuse(self, keys: Sequence[str], reason: str) -> None:
        """Go on without these fields."""
        self.fields = self.fields.without(*keys)
        self.refusals[keys[0]] = reason
        vars(self).pop("query", None)

    @contextmanager
    def index(self) -> Iterator[Connection]:
        """What is wrong with a request goes to the visitor; what is wrong with the index, which
        names its place, only to the log."""
        try:
            with open_index(self.site.db, _SECONDS_FOR_LOCK) as connection:
                try:
                    yield connection
                except LibnerError as error:
                    raise HTTPException(400, str(error)) from error
        except IndexBusyError as error:
            logging.getLogger("uvicorn.error").warning("%s", error)
            busy = "The index is busy with another change: try again in a moment."
            raise HTTPException(503, busy, {"Retry-After": "10"}) from error
        except LibnerError as error:
            logging.getLogger("uvicorn.error").error("%s", error)
            raise HTTPException(503, "The index cannot be used just now: try later.") from error

    @cached_property
    def query(self) -> SearchQuery:
        return self.fields.query()

    @property
    def site_url(self) -> str:
        origin = self.site.public_origin or f"http://{self.request.headers['host']}"
        return origin + self.site.prefix

    def filters(self, *without: str) -> Pairs:
        return self.fields.kept(*(key for key in (*FILTERS, *_MANNERS) if key not in without))

    def sought(self) -> Pairs:
        """What a document's page is to mark, after this search."""
        subjects = [("entity", name) for name in self.fields.all("subject")]
        return self.fields.kept("q", "entity", "any_entity") + subjects

    def url(self, path: str = "", pairs: Iterable[tuple[str, Any]] = (), **changes: Any) -> str:
        """Names go in the query, where a slash or `..` is only text. None leaves a field out."""
        wanted = [*(pair for pair in pairs if pair[0] not in changes), *changes.items()]
        query = urlencode([pair for pair in wanted if pair[1] not in (None, "")], safe=":")
        return f"{self.site.prefix}/{path}{query and '?'}{query}"

    def here(self, *without: str, **changes: Any) -> str:
        """This page's address within the site, for a form to come back to."""
        sent = self.request.query_params.multi_items()
        pairs = [pair for pair in sent if pair[0] not in ("done", *without)]
        address = self.url(self.request.scope["path"][1:], pairs, **changes)
        return address.removeprefix(self.site.prefix)

    def page_at(self, address: str) -> tuple[str, Pairs] | None:
        """The path and fields of what `here` gave. They lead nowhere but into this site."""
        path, _, query = address.partition("?")
        is_plain = re.fullmatch(r"/(?:[\w-]+(?:/[\w-]+)*)?", path, re.ASCII)
        return (path[1:], parse_qsl(query)) if is_plain else None

    def narrowed(self, key: str, value: str) -> str:
        return self.url("", dict.fromkeys([*self.filters(), (key, value)]))

    def widened(self, key: str, value: str) -> str:
        return self.url("", (pair for pair in self.filters() if pair != (key, value)))

    def in_years(self, first: int, last: int) -> str:
        """This search, in those of the years that are in its own period."""
        since, until = self.query.period
        start = max(f"{first:04}", since or "")
        end = min(f"{last:04}", until or "9999", key=lambda date: date + _AFTER_ANY_DATE)
        return self.url("", self.filters(), **{"from": start, "to": end})

    def entity_url(self, kind: str, name: str, **more: Any) -> str:
        return self.url("entity", name=f"{kind}:{name}", **more)
