"""A search's result as a file, or the reason why that file would hold nothing."""

from collections.abc import Generator
from contextlib import closing
from itertools import chain
from threading import BoundedSemaphore

from sqlalchemy import func, select
from starlette.exceptions import HTTPException
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from libner.exports.formats import STREAM_FORMATS, StreamFormat, empty_export, stream_export
from libner.index.search import matching_documents
from libner.index.search.matching import withheld
from libner.index.tables import documents
from libner.web.rendering import page
from libner.web.visit import Visit

_CHUNK = 64_000  # characters; each crosses between threads
_TURNS = BoundedSemaphore(8)  # each download holds a connection to the database


def _chunks(visit: Visit, form: str) -> Generator[str]:
    if not _TURNS.acquire(blocking=False):
        raise HTTPException(503, "Too many downloads are under way: try again in a minute.")
    try:
        with visit.index() as index:
            chunk = ""
            for piece in stream_export(index, form, visit.query):
                chunk += piece
                if len(chunk) >= _CHUNK:
                    yield chunk
                    chunk = ""
            yield chunk
    finally:
        _TURNS.release()


class _Stream(StreamingResponse):
    def __init__(self, first: str, rest: Generator[str], media_type: str) -> None:
        self._rest = rest
        super().__init__(chain([first], rest), media_type=media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with closing(self._rest):  # frees the index at once if the visitor gives up
            await super().__call__(scope, receive, send)


def _why_empty(visit: Visit, form: StreamFormat) -> str:
    with visit.index() as index:
        found = documents.c.id.in_(matching_documents(index, visit.query))
        counts = select(func.count(), func.count().filter(~withheld(visit.query))).where(found)
        total, readable = index.execute(counts).one()
    if not total:
        return "This search finds no document."
    if form.name == "geojson":
        return "No place in the documents of this search has a position."
    if form.name != "conll":
        return f"{form.label} lists names, and the documents of this search have none."
    state = "without tagged text" if readable else "restricted"
    return f"{form.label} holds tagged text, and the documents of this search are {state}."


def download(visit: Visit) -> Response:
    """A browser is told why there is nothing. A program gets the empty file, and a header."""
    if not (form := STREAM_FORMATS.get(visit.request.path_params["format"])):
        raise HTTPException(404, f"The formats are {', '.join(STREAM_FORMATS)}.")
    rest = _chunks(visit, form.name)
    first = next(rest)  # while a bad query can still get an error page
    is_empty = first == empty_export(form.name)
    if is_empty or visit.request.method == "HEAD":
        rest.close()
    headers = {"Content-Disposition": f'attachment; filename="libner-{form.name}.{form.extension}"'}
    if is_empty:
        headers["Libner-Empty"] = reason = _why_empty(visit, form)
        if "text/html" in visit.request.headers.get("accept", ""):
            return page(visit, "error", {"phrase": "Nothing to download", "message": reason}, 404)
    response = _Stream(first, rest, form.media_type)
    response.headers.update(headers)
    return response
